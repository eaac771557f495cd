// Scrolls, and brings elements into view.

import { boundsOf, elementAt } from "../dom/geometry.js";
import { inertTest } from "../dom/inert.js";
import { native } from "../dom/native.js";
import { contains, flatClosest, flatDescendants, flatParent } from "../dom/traversal.js";
import { isVisible, whyHidden } from "../dom/visibility.js";
import { checkFailed, notActionable, notFound } from "../errors.js";
import { locate, locateNow } from "../locate.js";
import { waitFor } from "../waiting.js";
import { arraysEqual } from "./activity.js";
import { candidatePoints } from "./points.js";

/** @import { Locator } from "../locate.js" */

/**
 * @param {Element} element
 * @param {number} left
 * @param {number} top
 */
function canScroll(element, left, top) {
  const style = getComputedStyle(element);
  const overflow = top === 0 ? style.overflowX : style.overflowY;
  const room =
    top === 0
      ? native(element).scrollWidth - native(element).clientWidth
      : native(element).scrollHeight - native(element).clientHeight;
  return room > 0 && (element === document.scrollingElement || overflow === "auto" || overflow === "scroll");
}

/**
 * The part of the element's box that its ancestors do not clip, or null if they clip all of it.
 * @param {Element} element
 */
function clippedBounds(element) {
  const { x, y, width, height } = boundsOf(element);
  let [left, top, right, bottom] = [x, y, x + width, y + height];
  let { position } = getComputedStyle(element);
  for (let outer = flatParent(element); outer && outer !== document.body; outer = flatParent(outer)) {
    const style = getComputedStyle(outer);
    const escapes = position === "fixed" || (position === "absolute" && style.position === "static");
    if (escapes && style.transform === "none") continue;
    position = style.position;
    if (outer === document.documentElement || /^(inline|contents)$/.test(style.display)) continue;
    const box = native(outer).getBoundingClientRect();
    if (style.overflowX !== "visible") [left, right] = [Math.max(left, box.left), Math.min(right, box.right)];
    if (style.overflowY !== "visible") [top, bottom] = [Math.max(top, box.top), Math.min(bottom, box.bottom)];
  }
  return right > left && bottom > top ? { x: left, y: top, width: right - left, height: bottom - top } : null;
}

/**
 * The scrolling box that takes up the most of the viewport, if there is one.
 * @param {number} left
 * @param {number} top
 */
function largestScroller(left, top) {
  /** @param {Element} element */
  const areaInView = (element) => {
    const { x, y, width, height } = boundsOf(element);
    const span = (/** @type {number[]} */ [start, length, room]) =>
      Math.max(0, Math.min(start + length, room) - Math.max(start, 0));
    return span([x, width, innerWidth]) * span([y, height, innerHeight]);
  };
  const isInert = inertTest();
  const scrollers = flatDescendants(
    document.documentElement,
    (each) => canScroll(each, left, top) && isVisible(each),
  );
  return scrollers
    .filter((each) => areaInView(each) > 0 && !isInert(each))
    .sort((a, b) => areaInView(b) - areaInView(a))[0];
}

/**
 * Scrolls the largest scrolling box, for a page that itself takes no wheel. Says whether it moved.
 * @param {{left: number, top: number}} args
 */
export function scrollLargest({ left, top }) {
  const scroller = largestScroller(left, top);
  if (!scroller) return false;
  const offsets = () => [native(scroller).scrollLeft, native(scroller).scrollTop];
  const before = offsets();
  native(scroller).scrollBy({ left, top, behavior: "instant" });
  return !arraysEqual(offsets(), before);
}

/**
 * Scrolls the page, or goes to the element and scrolls what holds it, and says whether it moved. Where
 * nothing scrolls by itself, gives the point for a wheel instead, which the page may handle in its own way.
 * @param {{locator?: Locator, left: number, top: number}} args
 */
export function scroll({ locator, left, top }) {
  const named = locator && locateNow(locator);
  const page = document.scrollingElement ?? document.documentElement;
  const middle = { x: innerWidth >> 1, y: innerHeight >> 1 };
  const start = named ?? (canScroll(page, left, top) ? page : elementAt(middle.x, middle.y));
  const scroller = flatClosest(start, (each) => canScroll(each, left, top));
  const offsets = () => [scrollX, scrollY, scroller?.scrollLeft, scroller?.scrollTop];
  const before = offsets();
  // Bring the scroller into view rather than its content, which would undo the scroller's last scroll.
  const sight = named && (scroller && scroller !== page ? scroller : named);
  if (
    sight &&
    !contains(sight, document.body) &&
    (candidatePoints(sight).length === 0 || !clippedBounds(sight))
  )
    native(sight).scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  if (!scroller) return { wheel: (named && candidatePoints(named)[0]) ?? middle };
  native(scroller).scrollBy({ left, top, behavior: "instant" });
  return { moved: !arraysEqual(offsets(), before) };
}

/**
 * Waits until the element is visible, and gives its box, or only the part of it that is `drawn`.
 * @param {{locator: Locator, reveal?: boolean, highlight?: number, drawn?: boolean, wait: number}} args
 */
export function showElement({ locator, reveal, highlight, drawn, wait }) {
  return waitFor(wait, () => {
    const element = locate(locator);
    if (!element) return notFound();
    // An empty anchor has no size and can be scrolled to all the same.
    if (!isVisible(element) && !(reveal && native(element).checkVisibility()))
      return checkFailed("visible", whyHidden(element));
    if (reveal)
      native(element).scrollIntoView({
        block: highlight ? "nearest" : "center",
        inline: "nearest",
        behavior: "instant",
      });
    // Highlight with an animation, which leaves the DOM unchanged and ends by itself.
    if (highlight) native(element).animate({ outline: ["3px solid red", "3px solid red"] }, highlight);
    const box = drawn ? clippedBounds(element) : boundsOf(element);
    if (!box)
      throw notActionable("it is scrolled out of the box around it; `scroll into-view` may bring it in");
    return box;
  });
}
