// Accessible names, by the W3C's accname and HTML-AAM.

const NAMED_BY_CONTENT = wordSet(`button cell checkbox columnheader gridcell heading link menuitem
  menuitemcheckbox menuitemradio option radio row rowheader switch tab tooltip treeitem`);

/** Controls that stand for their value when they sit inside another's label. */
const NAMED_BY_VALUE = wordSet("combobox listbox searchbox slider spinbutton textbox");

const LABELABLE = wordSet("button input meter output progress select textarea");

const CAPTION_TAGS = new Map(
  Object.entries({ fieldset: "legend", figure: "figcaption", table: "caption", svg: "title" }),
);

/** @type {Map<Root, Map<Element, HTMLLabelElement[]>>} */
const labelIndex = new Map();

/**
 * `element.labels` searches the whole document each time, which would make a map quadratic. The
 * index lasts until the running script returns, so the page cannot change under it.
 * @param {Element} element
 */
function labelsOf(element) {
  if (!LABELABLE.has(tagOf(element)) && !tagOf(element).includes("-")) return [];
  const root = rootOf(element);
  let index = labelIndex.get(root);
  if (!index) {
    if (labelIndex.size === 0) queueMicrotask(() => labelIndex.clear());
    labelIndex.set(root, (index = new Map()));
    for (const label of root.querySelectorAll("label")) {
      if (label.control) index.set(label.control, [...(index.get(label.control) ?? []), label]);
    }
  }
  return index.get(element) ?? [];
}

/**
 * Whether assistive technology is kept from `element` or one of its ancestors.
 * @param {Element} element
 */
function isConcealed(element) {
  if (getComputedStyle(element).visibility !== "visible") return true;
  if (flatClosest(element, (each) => each.getAttribute("aria-hidden") === "true")) return true;
  const boxed = flatClosest(element, (each) => {
    return getComputedStyle(each).display !== "contents" && !isMatch(each, "select *");
  });
  return !boxed?.checkVisibility();
}

/**
 * @typedef {object} Naming
 * @property {Set<Element>} visited
 * @property {boolean} [referred] Inside an `aria-labelledby` target, where no further one is followed.
 * @property {boolean} [hidden] The label itself is hidden, so its hidden parts count.
 */

/**
 * @param {Element} element
 * @param {string} role
 */
function nameOf(element, role = roleOf(element)) {
  const naming = { visited: new Set([element]) };
  return squeeze(
    givenName(element, naming) ||
      (NAMED_BY_CONTENT.has(role) && contentName(element, naming).trim()) ||
      element.getAttribute("title") ||
      (NAMED_BY_VALUE.has(role) && placeholderOf(element)) ||
      "",
  );
}

/** @param {Element} element */
function placeholderOf(element) {
  const written = element.getAttribute("placeholder") ?? element.getAttribute("aria-placeholder");
  return written ?? element.getAttribute("data-placeholder") ?? "";
}

/**
 * The name that the author gave through ARIA or HTML's own means.
 * @param {Element} element
 * @param {Naming} naming
 */
function givenName(element, naming) {
  return (
    referredName(element, naming) || element.getAttribute("aria-label")?.trim() || nativeName(element, naming)
  );
}

/**
 * @param {Element} element
 * @param {Naming} naming
 */
function referredName(element, naming) {
  if (naming.referred || !element.hasAttribute("aria-labelledby")) return "";
  const parts = referenced(element, "aria-labelledby").map((label) => {
    const visited = new Set(label === element ? [] : [element]);
    return partName(label, { visited, referred: true, hidden: isConcealed(label) });
  });
  return parts.join(" ").trim();
}

/**
 * @param {Element} element
 * @param {Naming} naming
 * @returns {string}
 */
function nativeName(element, naming) {
  const labels = labelsOf(element).map((label) => partName(label, { ...naming, hidden: isConcealed(label) }));
  const labelled = labels.join(" ").trim();
  if (labelled) return labelled;
  const tag = tagOf(element);
  if (tag === "input") {
    const { type, value, alt, title } = /** @type {HTMLInputElement} */ (element);
    if (type === "image") return alt || value || title || "Submit";
    if (type === "submit" || type === "reset") return value || (type === "submit" ? "Submit" : "Reset");
    return type === "button" ? value : "";
  }
  if (tag === "img" || tag === "area") return element.getAttribute("alt") ?? "";
  if (tag === "option" || tag === "optgroup") return element.getAttribute("label") ?? "";
  const captionTag = CAPTION_TAGS.get(tag);
  const caption = captionTag && element.querySelector(`:scope > ${captionTag}`);
  if (!caption) return "";
  return tag === "svg" ? caption.textContent : partName(caption, naming);
}

/**
 * What `element` adds to the name of another.
 * @param {Element} element
 * @param {Naming} naming
 * @returns {string}
 */
function partName(element, naming) {
  if (naming.visited.has(element)) return "";
  naming.visited.add(element);
  const role = roleOf(element);
  const referred = referredName(element, naming);
  if (referred) return referred;
  if (NAMED_BY_VALUE.has(role)) return shownValue(element, role);
  if (TEXTLESS.has(tagOf(element))) return "";
  const given =
    role === "none" ? "" : element.getAttribute("aria-label")?.trim() || nativeName(element, naming);
  if (given) return given;
  const content = contentName(element, naming);
  return content.trim() ? content : (element.getAttribute("title") ?? content);
}

/**
 * @param {Element} element
 * @param {Naming} naming
 */
function contentName(element, naming) {
  let text = generatedText(element, "::before");
  for (const child of flatChildren(element)) {
    if (!isElement(child)) {
      if (child.nodeType === Node.TEXT_NODE) text += child.nodeValue;
      continue;
    }
    const { display, visibility } = getComputedStyle(child);
    const hidden =
      display === "none" || visibility !== "visible" || child.getAttribute("aria-hidden") === "true";
    if (hidden && !naming.hidden) continue;
    const part = partName(child, naming);
    const inline = (display === "inline" || display === "contents") && !isMatch(child, "br, img, svg");
    text += inline ? part : ` ${part} `;
  }
  return text + generatedText(element, "::after");
}

/**
 * @param {Element} element
 * @param {string} pseudo
 */
function generatedText(element, pseudo) {
  const { content } = getComputedStyle(element, pseudo);
  if (!content.includes('"')) return "";
  const tokens = [...content.matchAll(/url\("(?:[^"\\]|\\.)*"\)|"((?:[^"\\]|\\.)*)"|\//g)];
  // What follows a slash is the text alternative of what precedes it.
  const spoken = tokens.slice(tokens.findIndex(([token]) => token === "/") + 1);
  const text = spoken.map(([, string]) => string ?? "").join("");
  // Icon fonts draw private-use characters, which say nothing.
  return text.replace(/\\[0-9a-f]{1,6} ?/g, " ").replace(/\\(.)|\p{Co}/gu, "$1");
}
