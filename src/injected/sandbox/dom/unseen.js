// Tells the ways in which a page keeps text in the document and out of a reader's sight.

import { attributeOf, native } from "./native.js";
import { contains, flatClosest, flatParent } from "./traversal.js";

const TRANSPARENT = /^rgba\(.*, 0\)$/;

/** A transparent text longer than this is a section that is yet to be revealed, and no toast or error. */
const MAX_MESSAGE = 200;

/** @param {CSSStyleDeclaration} style */
const isOutOfFlow = ({ position }) => position === "absolute" || position === "fixed";

/**
 * Whether `element` is laid out, and hidden from everybody: transparent, or in a box of no size.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export function isPutAway(element, style) {
  if (style.opacity === "0" && (isOutOfFlow(style) || !isAboutToFadeIn(element, style))) return true;
  return clipsAll(element, style, 0);
}

/**
 * Whether nothing in `element` can be seen, which also holds for what is there for screen readers.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export function isUnseen(element, style) {
  if (style.display === "contents") return false;
  if (!native(element).checkVisibility() || attributeOf(element, "hidden") === "until-found") return true;
  if (isPutAway(element, style) || clipsAll(element, style, 1)) return true;
  if (/^inset\((50|100)%\)$/.test(style.clipPath)) return true;
  return (
    isOutOfFlow(style) && (/^rect\(([01]px,? ?){4}\)$/.test(style.clip) || isMovedOffPage(element, style))
  );
}

/**
 * Whether `element` is at most `size` pixels wide or high, and cuts off all that is in it.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 * @param {number} size
 */
function clipsAll(element, style, size) {
  if (style.overflow === "visible" || /^(inline|contents)$/.test(style.display) || element === document.body)
    return false;
  const { width, height } = native(element).getBoundingClientRect();
  if ((width > size || style.overflowX === "visible") && (height > size || style.overflowY === "visible"))
    return false;
  /** What is positioned against something further out is not cut off. @param {Element} inner */
  const escapes = (inner) =>
    inner instanceof HTMLElement &&
    isOutOfFlow(getComputedStyle(inner)) &&
    native(inner).checkVisibility() &&
    !contains(element, native(inner).offsetParent);
  return ![...native(element).querySelectorAll("*")].some(escapes);
}

/**
 * Many pages reveal each section as it scrolls into view.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isAboutToFadeIn(element, style) {
  if (native(element).getAnimations().length > 0) return true;
  if (style.transform === "none" && !/[1-9]/.test(style.transitionDuration)) return false;
  const { top, bottom } = native(element).getBoundingClientRect();
  return top > innerHeight * 0.8 || bottom < 0 || native(element).textContent.length > MAX_MESSAGE;
}

/**
 * Rows that a list has scrolled past are out of the viewport too, but their own offsets are not negative.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isMovedOffPage(element, style) {
  const box = native(element).getBoundingClientRect();
  return (
    (parseFloat(style.left) < 0 && box.right + scrollX <= 0 && box.left < -100) ||
    (parseFloat(style.top) < 0 && box.bottom + scrollY <= 0 && box.top < -20)
  );
}

/**
 * Whether the text is drawn as dots, as a password is.
 * @param {CSSStyleDeclaration} style
 */
export function isMasked(style) {
  return /^(disc|circle|square)$/.test(style.getPropertyValue("-webkit-text-security"));
}

/**
 * Whether the font draws a word such as "search" as a picture.
 * @param {CSSStyleDeclaration} style
 */
export function hasIconFont(style) {
  return /^"?(material|google) (icons|symbols)/i.test(style.fontFamily);
}

/**
 * Whether the text directly in `element` cannot be read, though its children may undo that.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
export function isTextUnseen(element, style) {
  if (style.visibility !== "visible" || parseFloat(style.fontSize) < 2) return true;
  if (parseFloat(style.textIndent) <= -999 || hasIconFont(style) || isMasked(style)) return true;
  return hasColourOfBackground(element, style.color);
}

/**
 * @param {Element} element
 * @param {string} colour
 */
function hasColourOfBackground(element, colour) {
  const isClear = TRANSPARENT.test(colour);
  // Checking every text would be slow, and hidden ones are clear or white.
  if (!isClear && colour !== "rgb(255, 255, 255)") return false;
  /** @param {Element} each */
  const mayShowIt = (each) => {
    const { backgroundColor, backgroundImage, position, display, textShadow } = getComputedStyle(each);
    const isLayered = position !== "static" || display === "grid";
    return (
      isLayered || backgroundImage !== "none" || textShadow !== "none" || !TRANSPARENT.test(backgroundColor)
    );
  };
  const behind = flatClosest(element, mayShowIt);
  if (behind) {
    const { backgroundColor, backgroundImage, position } = getComputedStyle(behind);
    if (backgroundImage !== "none" || position !== "static" || (!isClear && backgroundColor !== colour))
      return false;
  } else if (
    !isClear &&
    (window !== top || getComputedStyle(document.documentElement).colorScheme.includes("dark"))
  ) {
    return false;
  }
  return !isColourOfPage(element, colour);
}

/**
 * Where nearly all of a page has this colour, something that is no ancestor lies behind it.
 * @param {Element} element
 * @param {string} colour
 */
function isColourOfPage(element, colour) {
  const setter = flatClosest(element, (each) => {
    const parent = flatParent(each);
    return !parent || getComputedStyle(parent).color !== colour;
  });
  return setter instanceof HTMLElement && native(setter).offsetHeight >= 0.8 * document.body.offsetHeight;
}
