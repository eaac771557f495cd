// Replaces the text of a field, and leaves the field.

import { fieldValue, isTextControl, VALUE_INPUTS } from "../controls.js";
import { native } from "../dom/native.js";
import { renderedText } from "../dom/text.js";
import { flatParent, focusedElement } from "../dom/traversal.js";
import { isCodeEditor } from "../editors.js";
import { resolveHandle } from "../refs/slots.js";
import { nextTask } from "../waiting.js";
import { takeFocus } from "./focus.js";
import { dispatchChange, dispatchEvents, dispatchKey, insertText } from "./input-events.js";
import { asTags } from "./input-masks.js";
import { checkFits } from "./limits.js";
import { verifyText } from "./verify.js";
import { endsAction, startWatch } from "./watch.js";

/** @import { Handle } from "../refs/slots.js" */

export const fill = endsAction(async (watch, /** @type {{text: string}} */ { text }) => {
  const field = watch.element;
  watch.blocked = watch.whyGone();
  if (watch.blocked) return {};
  checkFits(field, text);
  const focused = takeFocus(field, false);
  if (field instanceof HTMLInputElement && VALUE_INPUTS.has(field.type)) {
    field.value = text;
    const { value } = field;
    dispatchEvents(field, "input", "change");
    dispatchKey(field, "keyup");
    return verifyText(watch, value);
  }
  if (!focused) return { failure: "the field does not keep the focus" };
  if (isTextControl(field)) {
    dispatchKey(field, "keydown");
    field.select();
    if (text !== "" || field.value !== "" || field.validity.badInput) insertText(field, text);
    dispatchKey(field, "keyup", text.at(-1));
    dispatchChange(field);
  } else {
    getSelection()?.selectAllChildren(field);
    // Wait a task, because editors learn of the selection through an event.
    await nextTask();
    dispatchKey(field, "keydown");
    insertText(field, text);
    await nextTask();
    dispatchKey(field, "keyup", text.at(-1));
  }
  watch.changed = true;
  return verifyText(watch, text, {
    explain: (held) => asTags(held, text, (tag) => isShownBeside(field, tag)),
  });
});

/**
 * @param {Element} field
 * @param {string} text
 */
function isShownBeside(field, text) {
  let widget = field;
  for (let level = 0; level < 3 && widget !== document.body; level++) widget = flatParent(widget) ?? widget;
  return widget !== document.body && renderedText(widget).includes(text);
}

const leaveField = endsAction(async (watch) => {
  const text = fieldValue(watch.element);
  const focused = focusedElement();
  if (focused instanceof HTMLElement) native(focused).blur();
  await nextTask();
  if (isCodeEditor(watch.element)) return {};
  // A field may turn its text into a tag as it is left.
  const explain = (/** @type {string} */ held) =>
    asTags(held, `${text},`, (tag) => isShownBeside(watch.element, tag));
  return verifyText(watch, text, { explain });
});

/**
 * Takes the focus from a field that was just filled, and verifies that it keeps its value.
 * @param {{field: Handle, linger: boolean}} args
 */
export function commitField({ field, linger }) {
  const element = resolveHandle(field);
  if (typeof element === "string") return null;
  startWatch(element);
  return leaveField({ linger });
}
