// An element's role, by WAI-ARIA and HTML-AAM.

import { attributeOf, hasAttribute, native } from "../dom/native.js";
import { closestOf, matchesSelector, referencedElements, tagOf } from "../dom/traversal.js";
import { wordSet } from "../strings.js";

/** Roles that a user operates. */
export const WIDGET_ROLES =
  wordSet(`button checkbox combobox link listbox menuitem menuitemcheckbox menuitemradio
  option radio searchbox slider spinbutton switch tab textbox treeitem`);

const OTHER_ROLES = wordSet(`alert alertdialog application article banner blockquote caption cell code
  columnheader complementary contentinfo definition deletion dialog document emphasis feed figure form generic
  grid gridcell group heading img insertion list listitem log main mark marquee math menu menubar meter navigation
  none note paragraph progressbar radiogroup region row rowgroup rowheader scrollbar search separator status strong
  subscript suggestion superscript table tablist tabpanel term time timer toolbar tooltip tree treegrid`);

const ROLE_SYNONYMS = new Map(Object.entries({ image: "img", presentation: "none", directory: "list" }));

const TAG_ROLES = new Map(
  Object.entries({
    address: "group",
    article: "article",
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
export function canonicalRole(role) {
  const lower = role.toLowerCase();
  return ROLE_SYNONYMS.get(lower) ?? lower;
}

/**
 * Whether the author has named `element`. Some landmarks have their role only then.
 * @param {Element} element
 */
function isNamed(element, attributes = ["aria-label", "title"]) {
  return (
    attributes.some((name) => attributeOf(element, name)?.trim()) ||
    referencedElements(element, "aria-labelledby").length > 0
  );
}

/** @param {Element} element */
export function roleOf(element) {
  const written = attributeOf(element, "role");
  if (!written) return implicitRole(element);
  const role = written
    .split(/\s+/)
    .map(canonicalRole)
    .filter((each) => (each !== "form" && each !== "region") || isNamed(element))
    .find((each) => WIDGET_ROLES.has(each) || OTHER_ROLES.has(each) || /^(doc|graphics)-/.test(each));
  // ARIA ignores a presentational role on an element that is focusable or labelled.
  const overruled =
    role === "none" && matchesSelector(element, "a[href], button, input, select, [tabindex], [aria-label]");
  return role && !overruled ? role : implicitRole(element);
}

/**
 * @param {Element} element
 * @returns {string}
 */
export function implicitRole(element) {
  const tag = tagOf(element);
  switch (tag) {
    case "a":
    case "area":
      return hasAttribute(element, "href") ? "link" : "generic";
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
      return attributeOf(element, "alt") === "" && !isNamed(element, ["aria-label"]) ? "none" : "img";
    case "aside":
      return matchesSelector(element, ":is(article, aside, nav, section) *") && !isNamed(element)
        ? "generic"
        : "complementary";
    case "form":
      return isNamed(element) ? "form" : "generic";
    case "header":
    case "footer":
      if (closestOf(element, "article, aside, main, nav, section")) return "generic";
      return tag === "header" ? "banner" : "contentinfo";
    case "section":
      return isNamed(element) ? "region" : "generic";
    case "td":
      return closestOf(element, "table")?.matches("[role=grid], [role=treegrid]") ? "gridcell" : "cell";
    case "th": {
      const scope = attributeOf(element, "scope");
      const ofRow = scope ? scope.startsWith("row") : matchesSelector(element, "tbody > tr:has(> td) > th");
      return ofRow ? "rowheader" : "columnheader";
    }
    default:
      return isEditingHost(element) ? "textbox" : (TAG_ROLES.get(tag) ?? "generic");
  }
}

/**
 * Whether `element` is the outermost element of rich text.
 * @param {Element} element
 */
export function isEditingHost(element) {
  if (!hasAttribute(element, "contenteditable") || !(element instanceof HTMLElement)) return false;
  const { isContentEditable, parentElement } = native(element);
  return isContentEditable && !(parentElement && native(parentElement).isContentEditable);
}
