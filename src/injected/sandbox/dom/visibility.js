// Whether an element is visible, and if not, why.

import { boxesOf } from "./geometry.js";
import { native } from "./native.js";
import { previewElement } from "./text.js";
import { flatClosest } from "./traversal.js";

/**
 * Why `element` cannot be seen, or "" if it can. A transparent element still takes clicks, so it
 * counts as visible.
 * @param {Element} element
 * @returns {string}
 */
export function whyHidden(element) {
  if (isVisible(element)) return "";
  if (native(element).checkVisibility({ visibilityProperty: true })) return "zero size";
  const style = getComputedStyle(element);
  if (style.visibility !== "visible") return `visibility: ${style.visibility}`;
  const undrawn = flatClosest(element, (each) => getComputedStyle(each).display === "none");
  if (!undrawn) return "zero size, inside something collapsed";
  return undrawn === element
    ? "zero size, display: none"
    : `zero size, inside hidden ${previewElement(undrawn)}`;
}

/** @param {Element} element */
export function isVisible(element) {
  if (element instanceof HTMLAreaElement) return boxesOf(element).length > 0;
  if (native(element).checkVisibility({ visibilityProperty: true })) {
    const { width, height } = native(element).getBoundingClientRect();
    return (width > 0 && height > 0) || boxesOf(element).length > 0;
  }
  const style = getComputedStyle(element);
  return style.display === "contents" && style.visibility === "visible" && boxesOf(element).length > 0;
}

/**
 * Visibility for queries and waits, where a transparent element counts as hidden although it takes clicks.
 * @param {Element} element
 */
export function isVisibleToUser(element) {
  return isVisible(element) && getComputedStyle(element).opacity !== "0";
}
