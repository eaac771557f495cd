// Finds the points at which a pointer reaches an element.

import { boxesOf, elementAt } from "../dom/geometry.js";
import { native } from "../dom/native.js";
import { previewElement } from "../dom/text.js";
import { flatClosest, flatContains, flatParent, matchesSelector, rootOf } from "../dom/traversal.js";
import { checkFailed } from "../errors.js";

/** @import { Point } from "../dom/geometry.js" */

/** The points of a box to try, as fractions of its size, starting with the middle. */
const CANDIDATE_OFFSETS = [
  [0.5, 0.5],
  [0.25, 0.5],
  [0.75, 0.5],
  [0.5, 0.2],
  [0.5, 0.8],
  [0.05, 0.5],
  [0.95, 0.5],
];

/**
 * Whether a pointer on `hit` operates `element`.
 * @param {Element} element
 * @param {Element | null} hit
 */
export function hitReaches(element, hit) {
  if (flatContains(element, hit)) return true;
  const host = /** @type {ShadowRoot} */ (rootOf(element)).host;
  // A point on slotted text is reported as the host, though events pass through the slot.
  if (
    host &&
    hit === host &&
    native(element).querySelector("slot") &&
    getComputedStyle(element).pointerEvents !== "none"
  )
    return true;
  // A link inside a label takes the click for itself.
  const taker = flatClosest(hit, (each) =>
    matchesSelector(each, "label, a[href], button, input, select, textarea"),
  );
  return taker instanceof HTMLLabelElement && taker.control === element;
}

/**
 * Whether `hit` is part of the field's own widget, such as a placeholder drawn over it.
 * @param {Element} field
 * @param {Element | null} hit
 */
export function isFieldDecoration(field, hit) {
  const parent = flatParent(field);
  const wrapper = [parent, parent && flatParent(parent)].find((each) => each && flatContains(each, hit));
  if (!hit || !wrapper || wrapper === document.body || wrapper === document.documentElement) return false;
  const floats =
    flatClosest(hit, (each) => each === wrapper || getComputedStyle(each).position === "fixed") !== wrapper;
  return (
    !floats &&
    native(wrapper).getBoundingClientRect().height <
      3 * Math.max(native(field).getBoundingClientRect().height, 20)
  );
}

/**
 * The points of `element` that lie in the viewport.
 * @param {Element} element
 * @returns {Point[]}
 */
export function candidatePoints(element) {
  return boxesOf(element).flatMap((box) => {
    const left = Math.max(box.left, 0);
    const top = Math.max(box.top, 0);
    const width = Math.min(box.right, innerWidth) - left;
    const height = Math.min(box.bottom, innerHeight) - top;
    if (width < 1 || height < 1) return [];
    return CANDIDATE_OFFSETS.map(([across, down]) => ({
      x: Math.floor(left + width * across),
      y: Math.floor(top + height * down),
    }));
  });
}

/**
 * @param {Element} element
 * @param {Point | undefined} candidate
 */
export function whyObscured(element, candidate) {
  const hit = candidate && elementAt(candidate.x, candidate.y);
  if (!hit) return checkFailed("receivesEvents", "element is outside the viewport");
  if (getComputedStyle(element).pointerEvents === "none")
    return checkFailed("receivesEvents", "element has pointer-events: none");
  // Name the whole overlay, which says more than the part of it that happens to be in the way.
  const layer = flatClosest(hit, (each) => /fixed|sticky|absolute/.test(getComputedStyle(each).position));
  return checkFailed(
    "receivesEvents",
    `element is obscured by ${previewElement(layer && !flatContains(layer, element) ? layer : hit)}`,
  );
}
