// The events by which a page learns of input that no real key has made.

import { rootOf } from "../dom/traversal.js";
import { editContextOf } from "../editors.js";
import { currentWatch } from "./watch.js";

/** @import { EditContext } from "../editors.js" */

/**
 * Replaces the selection as a user's input would.
 * @param {Element} field
 * @param {string} text
 */
export function insertText(field, text) {
  const inputType = text === "" ? "deleteContentBackward" : "insertText";
  // Editors that keep their own model take over here; `execCommand` sends no such event.
  const before = new InputEvent("beforeinput", {
    inputType,
    data: text || null,
    bubbles: true,
    cancelable: true,
    composed: true,
  });
  if (!field.dispatchEvent(before)) return;
  const context = editContextOf(field);
  if (context) updateEditContext(context, text);
  else document.execCommand(text === "" ? "delete" : "insertText", false, text);
}

/**
 * Does for an EditContext what the browser does when text is typed over its selection.
 * @param {EditContext} context
 * @param {string} text
 */
function updateEditContext(context, text) {
  const updateRangeStart = Math.min(context.selectionStart, context.selectionEnd);
  const updateRangeEnd = Math.max(context.selectionStart, context.selectionEnd);
  const caret = updateRangeStart + text.length;
  context.updateText(updateRangeStart, updateRangeEnd, text);
  context.updateSelection(caret, caret);
  const update = { updateRangeStart, updateRangeEnd, text, selectionStart: caret, selectionEnd: caret };
  context.dispatchEvent(new (Reflect.get(window, "TextUpdateEvent"))("textupdate", update));
}

/**
 * Tells listeners of keys that one went down or up. Only a letter or a digit is named, since any other
 * key may mean something to the page.
 * @param {Element} field
 * @param {"keydown" | "keyup"} type
 * @param {string} [char]
 */
export function dispatchKey(field, type, char = "") {
  const isNamed = /^[a-z\d]$/i.test(char);
  const keyCode = isNamed ? char.toUpperCase().charCodeAt(0) : 0;
  const key = { key: isNamed ? char : "Unidentified", keyCode, which: keyCode };
  field.dispatchEvent(new KeyboardEvent(type, { ...key, bubbles: true, cancelable: true, composed: true }));
}

/**
 * @param {Element} field
 * @param {string[]} types
 */
export function dispatchEvents(field, ...types) {
  for (const type of types)
    field.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));
}

/**
 * Sends `change` now, for pages that listen to nothing else, and suppresses the duplicate that the
 * browser sends when the field loses focus.
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 */
export function dispatchChange(field) {
  dispatchEvents(field, "change");
  const { value } = field;
  const over = new AbortController();
  /** @param {Event} event */
  const holdBack = (event) => {
    if (!event.isTrusted || event.target !== field || field.value !== value) return;
    event.stopImmediatePropagation();
    currentWatch?.endEvent();
  };
  rootOf(field).addEventListener("change", holdBack, { capture: true, signal: over.signal });
  field.addEventListener("blur", () => over.abort(), { signal: over.signal });
}
