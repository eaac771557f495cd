// Writes and reads a code editor through clipboard events, which it neither indents nor completes. The
// system's clipboard is not touched.

import { fieldValue } from "../controls.js";
import { editContextOf } from "../editors.js";
import { nextFrame, nextTask } from "../waiting.js";
import { dispatchKey, insertText } from "./input-events.js";
import { verifyText } from "./verify.js";
import { currentWatch, endsAction } from "./watch.js";

/**
 * Returns the event's text if the page handled the event.
 * @param {Element} editor
 * @param {"copy" | "paste"} type
 * @param {string} [text]
 */
function dispatchClipboard(editor, type, text) {
  const init = { clipboardData: new DataTransfer(), bubbles: true, cancelable: true, composed: true };
  const event = new ClipboardEvent(type, init);
  if (text !== undefined) event.clipboardData?.setData("text/plain", text);
  const isHandled = !editor.dispatchEvent(event);
  return isHandled ? event.clipboardData?.getData("text/plain") : undefined;
}

/**
 * The text of an editor in which everything is selected.
 * @param {Element} editor
 */
export function selectedCode(editor) {
  const copied = dispatchClipboard(editor, "copy")?.replace(/\r\n/g, "\n");
  // With nothing to select, editors copy the caret's line and add a line break.
  return copied === undefined ? fieldValue(editor) : copied.replace(/^\n$/, "");
}

/**
 * Puts `text` in the place of all that the watched editor holds, which is selected.
 * @param {{text: string}} args
 */
export async function replaceCode({ text }) {
  const editor = currentWatch?.element;
  if (!editor) return;
  // Editors learn of the selection through an event.
  await nextTask();
  const context = editContextOf(editor);
  if (text === "" || dispatchClipboard(editor, "paste", text) === undefined) {
    context?.updateSelection(0, context.text.length);
    insertText(editor, text);
  }
  dispatchKey(editor, "keyup");
  await nextFrame().then(nextFrame);
}

export const verifyCode = endsAction((watch, /** @type {{text: string}} */ { text }) => {
  watch.changed = true;
  return verifyText(watch, text, { read: () => selectedCode(watch.element) });
});
