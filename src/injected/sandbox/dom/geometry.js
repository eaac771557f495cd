// Where elements are in the viewport.

import { native } from "./native.js";
import { areaAt, areaBoxes, strokeBoxes } from "./shapes.js";
import { flatChildren, isElement, shadowRootOf } from "./traversal.js";

/** @typedef {{x: number, y: number}} Point */

/**
 * The element that a pointer at this point of the viewport would reach.
 * @param {number} x
 * @param {number} y
 */
export function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  while (element) {
    const inner = shadowRootOf(element)?.elementFromPoint(x, y);
    if (!inner || inner === element) break;
    element = inner;
  }
  return (element instanceof HTMLImageElement && element.useMap && areaAt(element, { x, y })) || element;
}

/**
 * The boxes that `element` takes up. An element with `display: contents` has those of its children.
 * @param {Element} element
 * @returns {DOMRect[]}
 */
export function boxesOf(element) {
  if (element instanceof HTMLAreaElement) return areaBoxes(element);
  const own = [...native(element).getClientRects()];
  const sized = own.filter((box) => box.width > 0 && box.height > 0);
  if (sized.length > 0) return sized;
  if (element instanceof SVGGeometryElement) return strokeBoxes(element);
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
 * The box around all of `element`, in the viewport.
 * @param {Element} element
 */
export function boundsOf(element) {
  const own = native(element).getBoundingClientRect();
  const boxes = own.width > 0 && own.height > 0 ? [] : boxesOf(element);
  if (boxes.length === 0) return { x: own.x, y: own.y, width: own.width, height: own.height };
  const x = Math.min(...boxes.map((box) => box.left));
  const y = Math.min(...boxes.map((box) => box.top));
  const width = Math.max(...boxes.map((box) => box.right)) - x;
  return { x, y, width, height: Math.max(...boxes.map((box) => box.bottom)) - y };
}

/**
 * Where a frame's viewport lies in this document's viewport, and by how much it is scaled.
 * @param {HTMLIFrameElement} frame
 */
export function frameBox(frame) {
  const box = frame.getBoundingClientRect();
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  const scale = frame.offsetWidth > 0 ? box.width / frame.offsetWidth : 1;
  const x = box.x + (frame.clientLeft + parseFloat(paddingLeft)) * scale;
  const y = box.y + (frame.clientTop + parseFloat(paddingTop)) * scale;
  return { x, y, width: frame.clientWidth * scale, height: frame.clientHeight * scale, scale };
}
