// Moves the focus, and the caret with it.

import { isEditingHost } from "../aria/roles.js";
import { isRichText, isTextControl } from "../controls.js";
import { native } from "../dom/native.js";
import { flatClosest, flatContains, focusedElement, isElement } from "../dom/traversal.js";
import { notActionable } from "../errors.js";
import { pinElement } from "../refs/slots.js";
import { currentWatch, endsAction } from "./watch.js";

/**
 * @param {Element} element
 * @param {boolean} toEnd Also put the caret after the text.
 */
export function takeFocus(element, toEnd) {
  const host = flatClosest(element, isEditingHost) ?? element;
  if (host instanceof HTMLElement || host instanceof SVGElement) native(host).focus();
  // Where the page passes the focus on, text must not follow it into another field.
  if (!flatContains(host, focusedElement())) return false;
  if (!toEnd) return true;
  if (isRichText(element)) {
    let last = element;
    while (
      last.lastChild &&
      isElement(last.lastChild) &&
      last.lastChild.hasChildNodes() &&
      isRichText(last.lastChild)
    )
      last = last.lastChild;
    getSelection()?.collapse(last, last.childNodes.length - (last.lastChild?.nodeName === "BR" ? 1 : 0));
  } else if (isTextControl(element) && element.selectionStart !== null) {
    element.setSelectionRange(element.value.length, element.value.length);
  } else if (isTextControl(element) && element.value !== "") {
    // Number and email fields have no selection to set, but a new value moves the caret.
    const { value } = element;
    element.value = "";
    element.value = value;
  }
  return true;
}

export function pinFocusedElement() {
  return pinElement(focusedElement() ?? document.documentElement);
}

/** The element that keys go to, which may be a frame. */
export function pinCaretHolder() {
  const element = focusedElement();
  if (!element || (element === document.body && !isRichText(element)))
    throw notActionable("no field has the focus; click one first, or give a selector before the text");
  return pinElement(element);
}

/** Focuses the watched element for keys, keeping the caret of one that has the focus already. */
export function focusForKeys() {
  return (
    currentWatch !== undefined && takeFocus(currentWatch.element, currentWatch.element !== focusedElement())
  );
}

export const focus = endsAction(async (watch) => {
  watch.blocked = watch.whyGone();
  if (watch.blocked) return {};
  watch.changed = takeFocus(watch.element, false);
  return watch.changed ? {} : { failure: "the element does not take the focus" };
});
