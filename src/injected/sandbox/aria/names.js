// An element's accessible name, by the W3C's accname and HTML-AAM.

import { attributeOf, hasAttribute, native } from "../dom/native.js";
import { imageOrSelf } from "../dom/shapes.js";
import { TEXTLESS_TAGS } from "../dom/text.js";
import {
  flatChildren,
  flatClosest,
  isElement,
  matchesSelector,
  referencedElements,
  rootOf,
  tagOf,
} from "../dom/traversal.js";
import { normalizeSpace, wordSet } from "../strings.js";
import { roleOf } from "./roles.js";
import { shownValue } from "./states.js";

/** @import { Root } from "../dom/traversal.js" */

const NAMED_BY_CONTENT = wordSet(`button cell checkbox columnheader gridcell heading link menuitem
  menuitemcheckbox menuitemradio option radio row rowheader switch tab tooltip treeitem`);

/** Controls that stand for their value when they sit inside another's label. */
export const NAMED_BY_VALUE = wordSet("combobox listbox searchbox slider spinbutton textbox");

const LABELABLE = wordSet("button input meter output progress select textarea");

const CAPTION_TAGS = new Map(
  Object.entries({ fieldset: "legend", figure: "figcaption", table: "caption", svg: "title" }),
);

/** @type {Map<Root, Map<Element, HTMLLabelElement[]>>} */
const labelIndex = new Map();

/**
 * The labels of `element`, from an index, because `element.labels` searches the whole document and would
 * make a map quadratic. The index lasts until the running script returns, so it cannot go stale.
 * @param {Element} element
 */
export function labelsOf(element) {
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
 * Whether `element` or one of its ancestors is hidden from assistive technology.
 * @param {Element} element
 */
export function isHiddenFromAria(element) {
  if (getComputedStyle(element).visibility !== "visible") return true;
  if (flatClosest(element, (each) => attributeOf(each, "aria-hidden") === "true")) return true;
  const boxed = flatClosest(imageOrSelf(element), (each) => {
    return getComputedStyle(each).display !== "contents" && !matchesSelector(each, "select *");
  });
  return !boxed || !native(boxed).checkVisibility();
}

/**
 * @typedef {object} NameContext
 * @property {Set<Element>} visited
 * @property {boolean} [referred] Inside an `aria-labelledby` target, where no further one is followed.
 * @property {boolean} [hidden] The label itself is hidden, so its hidden parts count.
 */

/**
 * @param {Element} element
 * @param {string} role
 */
export function accessibleName(element, role = roleOf(element)) {
  const context = { visited: new Set([element]) };
  return normalizeSpace(
    authoredName(element, context) ||
      (NAMED_BY_CONTENT.has(role) && nameFromContent(element, context).trim()) ||
      attributeOf(element, "title") ||
      (NAMED_BY_VALUE.has(role) && placeholderOf(element)) ||
      "",
  );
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
function authoredName(element, context) {
  return (
    nameFromLabelledBy(element, context) ||
    attributeOf(element, "aria-label")?.trim() ||
    nativeName(element, context)
  );
}

/**
 * @param {Element} element
 * @param {NameContext} context
 */
function nameFromLabelledBy(element, context) {
  if (context.referred || !hasAttribute(element, "aria-labelledby")) return "";
  const parts = referencedElements(element, "aria-labelledby").map((label) => {
    const visited = new Set(label === element ? [] : [element]);
    return nameContribution(label, { visited, referred: true, hidden: isHiddenFromAria(label) });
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
    role === "none" ? "" : attributeOf(element, "aria-label")?.trim() || nativeName(element, context);
  if (given) return given;
  const content = nameFromContent(element, context);
  return content.trim() ? content : (attributeOf(element, "title") ?? content);
}

/**
 * @param {Element} element
 * @param {NameContext} context
 */
export function nameFromContent(element, context) {
  let text = generatedText(element, "::before");
  for (const child of flatChildren(element)) {
    if (!isElement(child)) {
      if (child.nodeType === Node.TEXT_NODE) text += child.nodeValue;
      continue;
    }
    const { display, visibility } = getComputedStyle(child);
    const hidden =
      display === "none" || visibility !== "visible" || attributeOf(child, "aria-hidden") === "true";
    if (hidden && !context.hidden) continue;
    const part = nameContribution(child, context);
    const inline =
      (display === "inline" || display === "contents") && !matchesSelector(child, "br, img, svg");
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
