// Recognises code editors. They draw their text themselves, and take input through a helper field.

import { isEditingHost } from "./aria/roles.js";
import { native } from "./dom/native.js";
import { flatParent, matchesSelector } from "./dom/traversal.js";

/** A helper field is at most this many pixels wide or high, or is clipped to that. */
const HELPER_SIZE = 4;

/**
 * @typedef {EventTarget & {
 *   text: string,
 *   selectionStart: number,
 *   selectionEnd: number,
 *   updateText(start: number, end: number, text: string): void,
 *   updateSelection(start: number, end: number): void,
 * }} EditContext
 */

/**
 * The EditContext through which `element` takes text, if it has one.
 * @param {Element} element
 * @returns {EditContext | undefined}
 */
export function editContextOf(element) {
  return Reflect.get(native(element), "editContext") ?? undefined;
}

/** @param {Element} element */
function isTiny(element) {
  const { width, height } = native(element).getBoundingClientRect();
  return Math.min(width, height) <= HELPER_SIZE;
}

/**
 * What a person sees of the editor whose helper field `element` is; null for any other element.
 * @param {Element} element
 */
export function editorViewOf(element) {
  const takesText = element instanceof HTMLTextAreaElement ? !element.readOnly : editContextOf(element);
  const parent = takesText && flatParent(element);
  if (!parent || !native(element).checkVisibility({ visibilityProperty: true })) return null;
  const isClipped = isTiny(parent) && getComputedStyle(parent).overflow === "hidden";
  if (!isClipped && !isTiny(element) && getComputedStyle(element).opacity !== "0") return null;
  const view = isClipped ? flatParent(parent) : parent;
  return view && !isTiny(view) && !matchesSelector(view, "html, body, form, main") ? view : null;
}

/**
 * Whether the text of `element` lives in an editor's own model, of which the page shows only a part.
 * @param {Element} element
 */
export function isCodeEditor(element) {
  if (editContextOf(element) || editorViewOf(element)) return true;
  if (!isEditingHost(element)) return false;
  const { whiteSpace, fontFamily } = getComputedStyle(element);
  return /^(pre|break-spaces)/.test(whiteSpace) && fontFamily.includes("monospace");
}
