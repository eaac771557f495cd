// Tells which elements a person cannot reach: those under `inert`, and those behind a modal dialog.

import { boundsOf, elementAt } from "./geometry.js";
import { hasAttribute, native } from "./native.js";
import { flatClosest, flatContains, focusedElement, matchesSelector } from "./traversal.js";
import { isVisible } from "./visibility.js";

const DIALOGS = "dialog[open], [role=dialog], [role=alertdialog], [aria-modal=true]";

/** @param {Element} element */
const isFixed = (element) => getComputedStyle(element).position === "fixed";

/** The layer that a script has laid over the whole viewport to keep the pointer from the page, if any. */
function backdrop() {
  const { clientWidth, clientHeight } = document.documentElement;
  return flatClosest(elementAt(1, 1), (each) => {
    const { width, height } = boundsOf(each);
    return (
      isFixed(each) &&
      width >= Math.min(clientWidth, innerWidth) &&
      height >= Math.min(clientHeight, innerHeight)
    );
  });
}

/** The open dialog that is in front. A web component's dialog is found by the pointer or the focus. */
function frontDialog() {
  /** @param {Element | null} inner */
  const around = (inner) => flatClosest(inner, (each) => matchesSelector(each, DIALOGS));
  const listed = [...document.querySelectorAll(DIALOGS)].filter(isVisible);
  const focused = around(focusedElement());
  if (listed.length === 0 && !focused) return null;
  return around(elementAt(innerWidth >> 1, innerHeight >> 1)) ?? focused ?? listed[listed.length - 1];
}

/**
 * The modal dialog that is open, with a test of whether an element is behind it. It holds until the page changes.
 * @returns {{dialog: Element, isBehind: (element: Element) => boolean} | null}
 */
export function openModal() {
  const dialog = frontDialog();
  if (!dialog) return null;
  if (matchesSelector(dialog, ":modal"))
    return { dialog, isBehind: (element) => !flatContains(dialog, element) };
  const cover = backdrop();
  const isShut = document.body !== null && getComputedStyle(document.body).pointerEvents === "none";
  if (cover || isShut) return { dialog, isBehind: behindTest(dialog, cover) };
  const saysSo = matchesSelector(dialog, "[aria-modal=true]") || document.querySelector("body > [inert]");
  return saysSo ? { dialog, isBehind: () => false } : null;
}

/**
 * @param {Element} dialog One that a script has made modal.
 * @param {Element | null} cover
 * @returns {(element: Element) => boolean}
 */
function behindTest(dialog, cover) {
  return (element) => {
    if (flatContains(dialog, element) || (cover && flatContains(cover, element))) return false;
    const { x, y, width, height } = boundsOf(element);
    if (flatContains(element, elementAt(x + width / 2, y + height / 2))) return false;
    // The lists and menus that a dialog opens are added to the page after it, and may scroll.
    const follows = native(dialog).compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING;
    const popup =
      follows && flatClosest(element, (each) => matchesSelector(each, "[role=listbox], [role=menu]"));
    return !popup;
  };
}

/**
 * Makes a test of whether an element is inert for either reason.
 * @returns {(element: Element) => boolean}
 */
export function inertTest() {
  const modal = openModal();
  return (element) =>
    modal?.isBehind(element) || flatClosest(element, (each) => hasAttribute(each, "inert")) !== null;
}
