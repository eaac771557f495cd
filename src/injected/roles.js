// Roles and states, by WAI-ARIA and HTML-AAM.

/** @param {string} list */
function wordSet(list) {
  return new Set(list.trim().split(/\s+/));
}

/** Roles that a user operates. */
const WIDGET_ROLES = wordSet(`button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio
  option radio searchbox slider spinbutton switch tab textbox treeitem`);

const OTHER_ROLES = wordSet(`alert alertdialog application article banner blockquote caption cell code
  columnheader complementary contentinfo definition deletion dialog document emphasis feed figure form generic
  grid gridcell group heading img insertion list listitem log main mark marquee math menu menubar meter navigation
  none note paragraph progressbar radiogroup region row rowgroup rowheader scrollbar search separator status strong
  subscript superscript table tablist tabpanel term time timer toolbar tooltip tree treegrid`);

const CHECKABLE_ROLES = wordSet("checkbox menuitemcheckbox menuitemradio radio switch");

const ROLE_SYNONYMS = new Map(Object.entries({ image: "img", presentation: "none", directory: "list" }));

const TAG_ROLES = new Map(
  Object.entries({
    address: "group",
    article: "article",
    aside: "complementary",
    blockquote: "blockquote",
    button: "button",
    caption: "caption",
    code: "code",
    datalist: "listbox",
    dd: "definition",
    del: "deletion",
    details: "group",
    dfn: "term",
    dialog: "dialog",
    dt: "term",
    em: "emphasis",
    fieldset: "group",
    figure: "figure",
    form: "form",
    h1: "heading",
    h2: "heading",
    h3: "heading",
    h4: "heading",
    h5: "heading",
    h6: "heading",
    hgroup: "group",
    hr: "separator",
    ins: "insertion",
    li: "listitem",
    main: "main",
    mark: "mark",
    math: "math",
    menu: "list",
    meter: "meter",
    nav: "navigation",
    ol: "list",
    optgroup: "group",
    option: "option",
    output: "status",
    p: "paragraph",
    progress: "progressbar",
    s: "deletion",
    search: "search",
    strong: "strong",
    sub: "subscript",
    summary: "button",
    sup: "superscript",
    table: "table",
    tbody: "rowgroup",
    textarea: "textbox",
    tfoot: "rowgroup",
    thead: "rowgroup",
    time: "time",
    tr: "row",
    ul: "list",
  }),
);

const INPUT_ROLES = new Map(
  Object.entries({
    button: "button",
    checkbox: "checkbox",
    file: "button",
    hidden: "none",
    image: "button",
    number: "spinbutton",
    radio: "radio",
    range: "slider",
    reset: "button",
    search: "searchbox",
    submit: "button",
  }),
);

/** @param {string} role */
function canonicalRole(role) {
  const lower = role.toLowerCase();
  return ROLE_SYNONYMS.get(lower) ?? lower;
}

/** @param {Element} element */
function roleOf(element) {
  const written = element.getAttribute("role");
  if (!written) return implicitRole(element);
  const role = written
    .split(/\s+/)
    .map(canonicalRole)
    .find((each) => WIDGET_ROLES.has(each) || OTHER_ROLES.has(each) || /^(doc|graphics)-/.test(each));
  // What can be focused or has a label cannot be mere presentation.
  const overruled =
    role === "none" && isMatch(element, "a[href], button, input, select, [tabindex], [aria-label]");
  return role && !overruled ? role : implicitRole(element);
}

/**
 * @param {Element} element
 * @returns {string}
 */
function implicitRole(element) {
  const tag = tagOf(element);
  switch (tag) {
    case "a":
    case "area":
      return element.hasAttribute("href") ? "link" : "generic";
    case "input": {
      const input = /** @type {HTMLInputElement} */ (element);
      const role = INPUT_ROLES.get(input.type) ?? "textbox";
      return (role === "textbox" || role === "searchbox") && input.list ? "combobox" : role;
    }
    case "select": {
      const select = /** @type {HTMLSelectElement} */ (element);
      return select.multiple || select.size > 1 ? "listbox" : "combobox";
    }
    case "img":
      return isMatch(element, '[alt=""]:not([title], [aria-label], [aria-labelledby])') ? "none" : "img";
    case "header":
    case "footer":
      if (closestOf(element, "article, aside, main, nav, section")) return "generic";
      return tag === "header" ? "banner" : "contentinfo";
    case "section":
      return isMatch(element, "[aria-label], [aria-labelledby], [title]") ? "region" : "generic";
    case "td":
      return closestOf(element, "table")?.matches("[role=grid], [role=treegrid]") ? "gridcell" : "cell";
    case "th": {
      const scope = element.getAttribute("scope");
      const ofRow = scope ? scope.startsWith("row") : isMatch(element, "tbody > tr:has(> td) > th");
      return ofRow ? "rowheader" : "columnheader";
    }
    default:
      return isEditor(element) ? "textbox" : (TAG_ROLES.get(tag) ?? "generic");
  }
}

/**
 * Whether `element` is the outermost element of rich text.
 * @param {Element} element
 */
function isEditor(element) {
  return (
    element.hasAttribute("contenteditable") &&
    element instanceof HTMLElement &&
    element.isContentEditable &&
    !element.parentElement?.isContentEditable
  );
}

/** @param {Element} element */
function isTickBox(element) {
  return element instanceof HTMLInputElement && (element.type === "checkbox" || element.type === "radio");
}

/** @type {WeakSet<Element>} */
const secretFields = new WeakSet();

/**
 * Whether the value of `element` must not be shown. A "show password" button changes only the type.
 * @param {Element} element
 */
function isSecret(element) {
  const marked = "input[type=password i], input[autocomplete*=password i], input[name*=password i]";
  if (isMatch(element, marked)) secretFields.add(element);
  return secretFields.has(element);
}

/**
 * `undefined` for an element that has no such state.
 * @param {Element} element
 * @returns {boolean | "mixed" | undefined}
 */
function checkedState(element) {
  if (element instanceof HTMLInputElement && isTickBox(element))
    return element.indeterminate && element.type === "checkbox" ? "mixed" : element.checked;
  const state = ariaState(element, "aria-checked");
  return state ?? (element.hasAttribute("role") && CHECKABLE_ROLES.has(roleOf(element)) ? false : undefined);
}

/**
 * @param {Element} element
 * @param {string} attribute
 */
function ariaState(element, attribute) {
  const value = element.getAttribute(attribute);
  if (value === "mixed") return value;
  return value === "true" || value === "false" ? value === "true" : undefined;
}

/**
 * Why `element` is disabled, or "" if it is not.
 * @param {Element} element
 */
function whyDisabled(element) {
  if (isMatch(element, ":disabled")) return "disabled attribute";
  const marked = deepClosest(element, "[aria-disabled=true], [disabled]:not(fieldset)");
  if (marked?.getAttribute("aria-disabled") === "true") return "aria-disabled attribute";
  // The attribute means something on a web component too, and nothing on other elements.
  return marked && (tagOf(marked) === "button" || tagOf(marked).includes("-")) ? "disabled attribute" : "";
}

/**
 * What a field holds, as a user reads it; "" for other elements.
 * @param {Element} element
 * @param {string} role
 */
function shownValue(element, role) {
  if (element instanceof HTMLSelectElement)
    return [...element.selectedOptions].map((each) => each.label).join(", ");
  if (element instanceof HTMLTextAreaElement) return element.value;
  if (element instanceof HTMLInputElement) {
    if (element.type === "file") return [...(element.files ?? [])].map((file) => file.name).join(", ");
    return isSecret(element) || isTickBox(element) || role === "button" ? "" : element.value;
  }
  if (role === "textbox" || role === "combobox") return renderedText(element).trim();
  return element.getAttribute("aria-valuetext") ?? element.getAttribute("aria-valuenow") ?? "";
}

/**
 * The states that `element` has; one that does not apply to it is `undefined`.
 * @param {Element} element
 */
function statesOf(element) {
  const details = tagOf(element) === "summary" ? element.parentElement : null;
  return {
    checked: checkedState(element),
    pressed: ariaState(element, "aria-pressed"),
    selected: element instanceof HTMLOptionElement ? element.selected : ariaState(element, "aria-selected"),
    expanded: details ? details.hasAttribute("open") : ariaState(element, "aria-expanded"),
    disabled: whyDisabled(element) !== "" || undefined,
    readonly: isMatch(element, "input[readonly], textarea[readonly], [aria-readonly=true]") || undefined,
    required: isMatch(element, ":required, [aria-required=true]") || undefined,
    invalid: element.getAttribute("aria-invalid") === "true" || undefined,
  };
}
