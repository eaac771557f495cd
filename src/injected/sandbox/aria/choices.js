// What a list or a combobox shows as chosen.

import { boundsOf } from "../dom/geometry.js";
import { attributeOf } from "../dom/native.js";
import { ownText, renderedText } from "../dom/text.js";
import {
  flatClosest,
  flatDescendants,
  flatParent,
  matchesSelector,
  referencedElements,
} from "../dom/traversal.js";
import { isVisible, isVisibleToUser } from "../dom/visibility.js";
import { normalizeSpace } from "../strings.js";

const SELECTED = "[role=option]:is([aria-selected=true], [aria-checked=true])";

/** The parts of a combobox that are not what was chosen in it. */
const NO_CHOICE = `a, button, kbd, label, legend, [role=option], [aria-hidden=true], [aria-live], [class*=placeholder i], [hidden],
  [role=alert], [role=listbox], [role=log], [role=status]`;

/** @param {Element} element */
function hasBorder(element) {
  const { borderBottomStyle, boxShadow } = getComputedStyle(element);
  return (
    (borderBottomStyle !== "none" && getComputedStyle(element).borderBottomWidth !== "0px") ||
    boxShadow !== "none"
  );
}

/**
 * The box that a person takes for the field, where `input` is only its caret. Null if it is its own box.
 * @param {Element} input
 */
function fieldBox(input) {
  const parent = flatParent(input);
  if (hasBorder(input) || !parent) return null;
  let box = null;
  for (
    let each = /** @type {Element | null} */ (parent), level = 0;
    each && level < 4;
    each = flatParent(each), level++
  ) {
    if (matchesSelector(each, "body, form, main, td") || hasOtherField(each, input)) break;
    box ??= each;
    if (hasBorder(each)) return each;
  }
  return box;
}

/**
 * Stops at the first, since `scope` may be a whole list with a field in each row.
 * @param {Element} scope
 * @param {Element} input
 */
function hasOtherField(scope, input) {
  const walker = document.createTreeWalker(scope, NodeFilter.SHOW_ELEMENT);
  while (walker.nextNode()) {
    const each = /** @type {Element} */ (walker.currentNode);
    if (
      each !== input &&
      matchesSelector(each, "input:not([aria-hidden=true]), select, textarea") &&
      isVisible(each)
    )
      return true;
  }
  return false;
}

/**
 * The texts that stand beside the input of a combobox, such as the chips of a multiple choice.
 * @param {Element} input
 */
function chips(input) {
  const box = fieldBox(input);
  if (!box) return [];
  const others = ["aria-controls", "aria-owns", "aria-describedby", "aria-labelledby"].flatMap((name) =>
    referencedElements(input, name),
  );
  const { y, height } = boundsOf(input);
  /** What lies below the caret's line is a hint or the list. @param {Element} element */
  const isChip = (element) =>
    flatClosest(
      element,
      (each) => each === box || others.includes(each) || matchesSelector(each, NO_CHOICE),
    ) === box &&
    isVisibleToUser(element) &&
    boundsOf(element).y < y + height - 2;
  const texts = flatDescendants(box, (each) => ownText(each) !== "" && isChip(each)).map(ownText);
  return texts.filter((text) => /[\p{L}\p{N}]/u.test(text));
}

/**
 * The labels of what is chosen in a `<select>`, an ARIA listbox, or beside the input of a combobox.
 * @param {Element} element
 * @returns {string[]}
 */
export function chosenLabels(element) {
  if (element instanceof HTMLSelectElement) return [...element.selectedOptions].map((each) => each.label);
  const role = attributeOf(element, "role");
  if (role === "listbox")
    return flatDescendants(element, (each) => matchesSelector(each, SELECTED)).map((each) =>
      normalizeSpace(renderedText(each)),
    );
  return role === "combobox" && element instanceof HTMLInputElement ? chips(element) : [];
}
