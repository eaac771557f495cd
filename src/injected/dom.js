// The document as it is drawn: through open shadow roots and slots.

/** @typedef {Document | ShadowRoot} Root */

/** Elements whose text is never shown as part of the page. */
const TEXTLESS = new Set(["script", "style", "template", "noscript", "head", "iframe", "textarea"]);

/**
 * `element.matches`, which on a form may be a field of that name.
 * @param {Element} element
 * @param {string} selector
 */
function isMatch(element, selector) {
  return Element.prototype.matches.call(element, selector);
}

/**
 * @param {Element} element
 * @param {string} selector
 */
function closestOf(element, selector) {
  return Element.prototype.closest.call(element, selector);
}

/**
 * @param {Node} outer
 * @param {Node | null} inner
 */
function contains(outer, inner) {
  return Node.prototype.contains.call(outer, inner);
}

/**
 * Reads a property as the DOM defines it. On a form, a field named `parentNode` takes the place of
 * the real one, and would send a walk in circles.
 * @template T
 * @template {keyof T} K
 * @param {T} prototype
 * @param {K} name
 * @returns {(node: T) => T[K]}
 */
function genuine(prototype, name) {
  return Function.prototype.call.bind(
    /** @type {() => T[K]} */ (Object.getOwnPropertyDescriptor(prototype, name)?.get),
  );
}

const parentOf = genuine(Node.prototype, "parentNode");
const typeOf = genuine(Node.prototype, "nodeType");
const tagOf = genuine(Element.prototype, "localName");
const firstChildOf = genuine(Node.prototype, "firstChild");
const nextOf = genuine(Node.prototype, "nextSibling");
const firstElementOf = genuine(Element.prototype, "firstElementChild");
const nextElementOf = genuine(Element.prototype, "nextElementSibling");
const shadowOf = genuine(Element.prototype, "shadowRoot");
const slotOf = genuine(Element.prototype, "assignedSlot");

/**
 * @param {Node} node
 * @returns {node is Element}
 */
function isElement(node) {
  return typeOf(node) === Node.ELEMENT_NODE;
}

/** @param {Node} node */
function rootOf(node) {
  return /** @type {Root} */ (node.getRootNode());
}

/**
 * @param {Element} element
 * @returns {Node[]}
 */
function flatChildren(element) {
  if (tagOf(element) === "slot" && element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length > 0) return assigned;
  }
  const children = [];
  for (let node = firstChildOf(shadowOf(element) ?? element); node; node = nextOf(node)) children.push(node);
  return children;
}

/**
 * Visits the elements among `flatChildren`, without the cost of touching text nodes.
 * @param {Element} element
 * @param {(child: Element) => void} visit
 */
function forEachFlatChild(element, visit) {
  if (tagOf(element) === "slot") return flatChildren(element).filter(isElement).forEach(visit);
  const shadow = shadowOf(element);
  const first = shadow ? shadow.firstElementChild : firstElementOf(element);
  for (let child = first; child; child = nextElementOf(child)) visit(child);
}

/**
 * @param {Element} element
 * @returns {Element | null}
 */
function flatParent(element) {
  const parent = slotOf(element) ?? parentOf(element);
  if (!parent || isElement(parent)) return parent;
  return parent instanceof ShadowRoot ? parent.host : null;
}

/**
 * The nearest of `element` and its ancestors that passes `test`.
 * @param {Element | null} element
 * @param {(element: Element) => boolean} test
 */
function flatClosest(element, test) {
  while (element && !test(element)) element = flatParent(element);
  return element;
}

/**
 * `closest`, also through the hosts of shadow roots.
 * @param {Element} element
 * @param {string} selector
 * @returns {Element | null}
 */
function deepClosest(element, selector) {
  const { host } = /** @type {ShadowRoot} */ (rootOf(element));
  return closestOf(element, selector) ?? (host instanceof Element ? deepClosest(host, selector) : null);
}

/**
 * @param {Element} outer
 * @param {Element | null} inner
 */
function flatContains(outer, inner) {
  return flatClosest(inner, (each) => each === outer) !== null;
}

/**
 * The elements drawn inside `scope` that pass `test`, in order.
 * @param {Element} scope
 * @param {(element: Element) => boolean} test
 * @param {Element[]} found
 */
function flatDescendants(scope, test, found = []) {
  forEachFlatChild(scope, (child) => {
    if (test(child)) found.push(child);
    flatDescendants(child, test, found);
  });
  return found;
}

/**
 * The open shadow roots at and below `scope`.
 * @param {Root | Element} scope
 * @param {ShadowRoot[]} found
 */
function shadowRootsIn(scope, found = []) {
  const walker = document.createTreeWalker(scope, NodeFilter.SHOW_ELEMENT);
  for (let node = /** @type {Node | null} */ (scope); node; node = walker.nextNode()) {
    const shadow = isElement(node) && shadowOf(node);
    if (!shadow) continue;
    found.push(shadow);
    shadowRootsIn(shadow, found);
  }
  return found;
}

function focusedElement() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

/**
 * The element that a pointer at this point of the viewport would reach.
 * @param {number} x
 * @param {number} y
 */
function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  while (element) {
    const inner = shadowOf(element)?.elementFromPoint(x, y);
    if (!inner || inner === element) break;
    element = inner;
  }
  return element;
}

/**
 * The elements that an attribute such as `aria-labelledby` names.
 * @param {Element} element
 * @param {string} attribute
 */
function referenced(element, attribute) {
  const ids = element.getAttribute(attribute);
  if (!ids || !element.isConnected) return [];
  return ids.split(/\s+/).flatMap((id) => rootOf(element).getElementById(id) ?? []);
}

/**
 * The boxes that `element` takes up. One with `display: contents` has those of what it holds.
 * @param {Element} element
 * @returns {DOMRect[]}
 */
function boxesOf(element) {
  const own = [...element.getClientRects()];
  const sized = own.filter((box) => box.width > 0 && box.height > 0);
  if (sized.length > 0) return sized;
  const { display } = getComputedStyle(element);
  // A link around a floated or positioned picture has no size of its own.
  if (display !== "contents" && !(display === "inline" && own.length > 0)) return [];
  return flatChildren(element).flatMap((child) => {
    if (isElement(child)) return boxesOf(child);
    const range = document.createRange();
    range.selectNode(child);
    return [...range.getClientRects()].filter((box) => box.width > 0);
  });
}

/**
 * Why `element` cannot be seen, or "" if it can. A transparent element still takes clicks, so it
 * counts as visible.
 * @param {Element} element
 * @returns {string}
 */
function whyHidden(element) {
  if (element.checkVisibility({ visibilityProperty: true }))
    return boxesOf(element).length > 0 ? "" : "zero size";
  const style = getComputedStyle(element);
  if (style.visibility !== "visible") return `visibility: ${style.visibility}`;
  if (style.display === "contents" && boxesOf(element).length > 0) return "";
  const undrawn = flatClosest(element, (each) => getComputedStyle(each).display === "none");
  if (!undrawn) return "zero size, inside something collapsed";
  return undrawn === element ? "zero size, display: none" : `zero size, inside hidden ${sketch(undrawn)}`;
}

/** @param {Element} element */
function isVisible(element) {
  if (element.checkVisibility({ visibilityProperty: true })) {
    const { width, height } = element.getBoundingClientRect();
    return (width > 0 && height > 0) || boxesOf(element).length > 0;
  }
  const style = getComputedStyle(element);
  return style.display === "contents" && style.visibility === "visible" && boxesOf(element).length > 0;
}

/**
 * For questions and waits: what has faded out takes clicks, but nobody sees it.
 * @param {Element} element
 */
function isSeen(element) {
  return isVisible(element) && getComputedStyle(element).opacity !== "0";
}

/** @param {string} text */
function squeeze(text) {
  return text.replace(/\s+/g, " ").trim();
}

/**
 * @param {string} text
 * @param {number} length
 */
function clip(text, length) {
  return text.length > length ? `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…` : text;
}

/**
 * Page text for a message: short, on one line and in quotes that it cannot close.
 * @param {string} text
 */
function quoted(text) {
  return JSON.stringify(clip(text, 60).replace(/[\u007f-\u009f\u2028\u2029]/g, " "));
}

/**
 * A few words by which a person finds `element` again, such as `<div id="banner"> "We use cookies"`.
 * @param {Element} element
 */
function sketch(element) {
  const attribute = ["id", "class", "role"].find((each) => element.getAttribute(each));
  const mark = attribute ? ` ${attribute}=${quoted(element.getAttribute(attribute) ?? "")}` : "";
  const text = squeeze(element instanceof HTMLElement ? element.innerText : "");
  return `<${tagOf(element).replace(/[^\w-]/g, "?")}${mark}>${text && ` ${quoted(text)}`}`;
}

/**
 * The text that a reader sees in `scope`. `innerText` alone leaves out shadow roots.
 * @param {Element} scope
 */
function renderedText(scope) {
  /** @type {Set<Element>} */
  const composed = new Set();
  const roots = shadowRootsIn(scope);
  const outer = rootOf(scope);
  const slots = (outer === document ? roots : [outer, ...roots]).flatMap((root) => [
    ...root.querySelectorAll("slot"),
  ]);
  for (const start of [...roots.map((root) => root.host), ...slots]) {
    for (
      let each = /** @type {Element | null} */ (start);
      each && !composed.has(each);
      each = flatParent(each)
    ) {
      composed.add(each);
    }
  }
  /** @type {(element: Element) => string} */
  const inside = (element) => {
    if (!composed.has(element))
      return element instanceof HTMLElement ? element.innerText : element.textContent;
    const shown = getComputedStyle(element).visibility === "visible";
    /** @param {Node} node */
    const part = (node) => {
      if (!isElement(node)) return shown && node instanceof Text ? node.data.replace(/\s+/g, " ") : "";
      if (tagOf(node) === "br") return "\n";
      const { display } = getComputedStyle(node);
      if (TEXTLESS.has(tagOf(node)) || (display !== "contents" && !node.checkVisibility())) return "";
      if (display === "table-cell") return `${inside(node)}\t`;
      return display === "contents" || display.startsWith("inline") ? inside(node) : `\n${inside(node)}\n`;
    };
    return flatChildren(element).map(part).join("");
  };
  if (!composed.has(scope)) return inside(scope);
  const lines = inside(scope).split("\n");
  return lines.flatMap((line) => line.trim() || []).join("\n");
}
