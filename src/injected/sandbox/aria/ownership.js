// The children of an element once `aria-owns` has moved some, and which elements assistive technology sees.

import { attributeOf, hasAttribute, native } from "../dom/native.js";
import { cachedPerTask } from "../dom/per-task.js";
import { imageOrSelf } from "../dom/shapes.js";
import {
  flatChildren,
  flatClosest,
  flatContains,
  isElement,
  matchesSelector,
  referencedElements,
  rootOf,
} from "../dom/traversal.js";

/** @import { Root } from "../dom/traversal.js" */

/**
 * Whether `element` or one of its ancestors is hidden from assistive technology.
 * @param {Element} element
 */
export function isHiddenFromAria(element) {
  return (
    !isRendered(element) ||
    flatClosest(element, (each) => attributeOf(each, "aria-hidden") === "true") !== null
  );
}

/** @param {Element} element */
function isRendered(element) {
  if (getComputedStyle(element).visibility !== "visible") return false;
  const boxed = flatClosest(imageOrSelf(element), (each) => {
    return getComputedStyle(each).display !== "contents" && !matchesSelector(each, "select *");
  });
  return boxed !== null && native(boxed).checkVisibility();
}

/**
 * Maps each element that `aria-owns` moves to its owner. A hidden owner or target moves nothing.
 * @type {(root: Root) => Map<Node, Element>}
 */
const ownersIn = cachedPerTask((root) => {
  const owners = new Map();
  for (const owner of root.querySelectorAll("[aria-owns]")) {
    if (isHiddenFromAria(owner)) continue;
    for (const owned of referencedElements(owner, "aria-owns"))
      if (!owners.has(owned) && !flatContains(owned, owner) && isRendered(owned)) owners.set(owned, owner);
  }
  return owners;
});

/**
 * The children of `element` without those that another owns, followed by those that it owns.
 * @param {Element} element
 */
export function ariaChildren(element) {
  /** @param {Node} node */
  const ownerOf = (node) =>
    isElement(node) && hasAttribute(node, "id") ? ownersIn(rootOf(node)).get(node) : undefined;
  return [
    ...flatChildren(element).filter((child) => !ownerOf(child)),
    ...referencedElements(element, "aria-owns").filter((owned) => ownerOf(owned) === element),
  ];
}
