// Replaces the text of a field, and leaves the field.

import { fieldValue, isTextControl, VALUE_INPUTS } from "../controls.js";
import { native } from "../dom/native.js";
import { focusedElement } from "../dom/traversal.js";
import { isCodeEditor } from "../editors.js";
import { wordsOf } from "../refs/rows.js";
import { resolveHandle } from "../refs/slots.js";
import { nextTask } from "../waiting.js";
import { takeFocus } from "./focus.js";
import { dispatchChange, dispatchEvents, dispatchKey, insertText } from "./input-events.js";
import { asTags } from "./input-masks.js";
import { checkFits } from "./limits.js";
import { verifyText } from "./verify.js";
import { endsAction, startWatch } from "./watch.js";

/** @import { Handle } from "../refs/slots.js" */
/** @import { ActionWatch } from "./watch.js" */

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
    explain: (held) => asNewTags(watch, held, text),
  });
});

/**
 * Says so if the page has made tags of `text`: it has added elements that show its words, and no others.
 * @param {ActionWatch} watch
 * @param {string} held
 * @param {string} text
 */
function asNewTags(watch, held, text) {
  const words = wordsOf(text);
  const shown = watch.added
    .filter((node) => native(node).isConnected)
    .map((node) => wordsOf(native(node).textContent ?? ""));
  const tags = shown.filter((own) => own.every((word) => words.includes(word))).flat();
  return asTags(held, text, (tag) => wordsOf(tag).every((word) => tags.includes(word)));
}

const leaveField = endsAction(async (watch) => {
  const text = fieldValue(watch.element);
  const focused = focusedElement();
  if (focused instanceof HTMLElement) native(focused).blur();
  await nextTask();
  if (isCodeEditor(watch.element)) return {};
  // A field may turn its text into a tag as it is left.
  return verifyText(watch, text, { explain: (held) => asNewTags(watch, held, `${text},`) });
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
