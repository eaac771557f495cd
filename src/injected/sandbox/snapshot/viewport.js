// Tells what is scrolled into view.

import { labelsOf } from "../aria/names.js";
import { boundsOf } from "../dom/geometry.js";
import { native } from "../dom/native.js";
import { isElement } from "../dom/traversal.js";
import { isVisible } from "../dom/visibility.js";

/** A rectangle of the viewport, outside which nothing is drawn. */
export class Clip {
  constructor(left = 0, top = 0, right = innerWidth, bottom = innerHeight) {
    this.left = left;
    this.top = top;
    this.right = right;
    this.bottom = bottom;
  }

  /**
   * The clip for `element` and what is inside it.
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   */
  inside(element, style) {
    const outer = style.position === "fixed" ? new Clip() : this;
    const isRoot = element === document.body || element === document.documentElement;
    if (isRoot || !/auto|scroll/.test(style.overflow)) return outer;
    const box = native(element).getBoundingClientRect();
    return new Clip(
      Math.max(outer.left, box.left),
      Math.max(outer.top, box.top),
      Math.min(outer.right, box.right),
      Math.min(outer.bottom, box.bottom),
    );
  }

  /** @param {Node} node */
  shows(node) {
    const { x, y, width, height } = boxOf(node);
    return (
      Math.max(x, this.left) < Math.min(x + width, this.right) &&
      Math.max(y, this.top) < Math.min(y + height, this.bottom)
    );
  }
}

/** @param {Node} node */
function boxOf(node) {
  // A styled checkbox is drawn as its label.
  if (isElement(node)) return boundsOf([node, ...labelsOf(node)].find(isVisible) ?? node);
  const range = document.createRange();
  range.selectNode(node);
  return range.getBoundingClientRect();
}
