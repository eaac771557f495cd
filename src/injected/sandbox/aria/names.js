// An element's accessible name, by the W3C's accname and HTML-AAM.

import { attributeOf, hasAttribute, native } from "../dom/native.js";
import { cachedPerTask } from "../dom/per-task.js";
import { TEXTLESS_TAGS } from "../dom/text.js";
import { isElement, matchesSelector, referencedElements, rootOf, tagOf } from "../dom/traversal.js";
import { normalizeSpace, wordSet } from "../strings.js";
import { generatedText } from "./generated-text.js";
import { ariaChildren, isHiddenFromAria } from "./ownership.js";
import { roleOf } from "./roles.js";
import { shownValue } from "./states.js";

/** @import { Root } from "../dom/traversal.js" */

export const NAMED_BY_CONTENT = wordSet(`button cell checkbox columnheader gridcell heading link menuitem
  menuitemcheckbox menuitemradio option radio row rowheader switch tab tooltip treeitem`);

/** Controls that stand for their value when they sit inside another's label. */
export const NAMED_BY_VALUE = wordSet("combobox listbox searchbox slider spinbutton textbox");

const LABELABLE = wordSet("button input meter output progress select textarea");

const CAPTION_TAGS = new Map(
  Object.entries({ fieldset: "legend", figure: "figcaption", table: "caption", svg: "title" }),
);

/**
 * The labels of each control. `element.labels` searches the whole document, and would make a map quadratic.
 * @type {(root: Root) => Map<Element | null, HTMLLabelElement[]>}
 */
const labelsIn = cachedPerTask((root) =>
  Map.groupBy(root.querySelectorAll("label"), (label) => label.control),
);

/** @param {Element} element */
export function labelsOf(element) {
  if (!LABELABLE.has(tagOf(element)) && !tagOf(element).includes("-")) return [];
  return labelsIn(rootOf(element)).get(element) ?? [];
}

/**
 * @typedef {object} NameContext
 * @property {Set<Element>} visited
 * @property {boolean} [referred] Inside an `aria-labelledby` target, where no further one is followed.
 * @property {boolean} [hidden] The label itself is hidden, so its hidden parts count.
 */

/**
 * The name as the standard computes it, which keeps no-break spaces.
 * @param {Element} element
 * @param {string} role
 */
export function computedName(element, role = roleOf(element)) {
  const context = { visited: new Set([element]) };
  const sources = [
    () => authoredName(element, context),
    () => NAMED_BY_CONTENT.has(role) && nameFromContent(element, context),
    () => attributeOf(element, "title"),
    () => NAMED_BY_VALUE.has(role) && placeholderOf(element),
  ];
  for (const source of sources) {
    const name = source();
    if (name && name.trim()) return name.replace(/[\t\n\f\r ]+/g, " ").replace(/^ | $/g, "");
  }
  return "";
}

/**
 * The name as it is printed and searched for, with plain spaces.
 * @param {Element} element
 * @param {string} role
 */
export function accessibleName(element, role = roleOf(element)) {
  return normalizeSpace(computedName(element, role));
}

/** @param {Element} element */
function ariaLabel(element) {
  const label = attributeOf(element, "aria-label");
  return label?.trim() ? label : "";
}

/** @param {Element} element */
export function placeholderOf(element) {
  const written = attributeOf(element, "placeholder") ?? attributeOf(element, "aria-placeholder");
  return written ?? attributeOf(element, "data-placeholder") ?? "";
}

/**
 * The name that the author gave through ARIA or HTML's own means.
 * @param {Element} element
 * @param {NameContext} context
 */
export function authoredName(element, context = { visited: new Set([element]) }) {
  return nameFromLabelledBy(element, context) || ariaLabel(element) || nativeName(element, context);
}

/**
 * @param {Element} element
 * @param {NameContext} context
 */
function nameFromLabelledBy(element, context) {
  if (context.referred || !hasAttribute(element, "aria-labelledby")) return "";
  const parts = referencedElements(element, "aria-labelledby").map((label) => {
    const visited = new Set(label === element ? [] : [element]);
    const part = nameContribution(label, { visited, referred: true, hidden: isHiddenFromAria(label) });
    // What has been spoken as a label is not spoken again where it stands.
    context.visited.add(label);
    return part;
  });
  return parts.join(" ").trim();
}

/**
 * @param {Element} element
 * @param {NameContext} context
 * @returns {string}
 */
function nativeName(element, context) {
  const labels = labelsOf(element).map((label) =>
    nameContribution(label, { ...context, hidden: isHiddenFromAria(label) }),
  );
  const labelled = labels.join(" ").trim();
  if (labelled) return labelled;
  const tag = tagOf(element);
  if (tag === "input") {
    const { type, value, alt, title } = /** @type {HTMLInputElement} */ (element);
    if (type === "image") return alt || value || title || "Submit";
    if (type === "submit" || type === "reset") return value || (type === "submit" ? "Submit" : "Reset");
    return type === "button" ? value : "";
  }
  if (tag === "img" || tag === "area") return attributeOf(element, "alt") ?? "";
  if (tag === "option" || tag === "optgroup") return attributeOf(element, "label") ?? "";
  const captionTag = CAPTION_TAGS.get(tag);
  const caption = captionTag && native(element).querySelector(`:scope > ${captionTag}`);
  if (!caption) return "";
  return tag === "svg" ? native(caption).textContent : nameContribution(caption, context);
}

/**
 * What `element` adds to the name of another.
 * @param {Element} element
 * @param {NameContext} context
 * @returns {string}
 */
function nameContribution(element, context) {
  if (context.visited.has(element)) return "";
  context.visited.add(element);
  const role = roleOf(element);
  const referred = nameFromLabelledBy(element, context);
  if (referred) return referred;
  if (NAMED_BY_VALUE.has(role)) return shownValue(element, role);
  if (TEXTLESS_TAGS.has(tagOf(element))) return "";
  const given =
    role === "none" || tagOf(element) === "slot" ? "" : ariaLabel(element) || nativeName(element, context);
  if (given) return given;
  const content = nameFromContent(element, context);
  return content.trim() ? content : (attributeOf(element, "title") ?? content);
}

/**
 * @param {Element} element
 * @param {NameContext} context
 * @param {boolean} isShown Whether the element's own text counts.
 * @returns {string}
 */
export function nameFromContent(element, context, isShown = true) {
  let text = "";
  for (const child of ariaChildren(element)) {
    if (!isElement(child)) {
      if (isShown && child.nodeType === Node.TEXT_NODE) text += child.nodeValue;
      continue;
    }
    const { display, visibility } = getComputedStyle(child);
    if (!context.hidden && (display === "none" || attributeOf(child, "aria-hidden") === "true")) continue;
    // A part of what is invisible may make itself visible again.
    const part =
      context.hidden || visibility === "visible"
        ? nameContribution(child, context)
        : nameFromContent(child, context, false);
    const inline =
      (display === "inline" || display === "contents") && !matchesSelector(child, "br, img, svg");
    text += inline ? part : ` ${part} `;
  }
  return isShown ? generatedText(element, "::before") + text + generatedText(element, "::after") : text;
}
