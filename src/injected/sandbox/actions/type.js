// Gets a field ready for real keys, and verifies what they did.

import {
  fieldFor,
  fieldValue,
  isRichText,
  isStepped,
  isTextControl,
  VALUE_INPUTS,
  whyUneditable,
} from "../controls.js";
import { renderedText } from "../dom/text.js";
import { focusedElement } from "../dom/traversal.js";
import { editContextOf, editorViewOf, isCodeEditor } from "../editors.js";
import { CommandError, notActionable, notFound } from "../errors.js";
import { quoted } from "../strings.js";
import { nextFrame, nextTask, waitFor } from "../waiting.js";
import { selectedCode } from "./code.js";
import { takeFocus } from "./focus.js";
import { insertText } from "./input-events.js";
import { asTags, inTemplate, isTemplate } from "./input-masks.js";
import { checkFits } from "./limits.js";
import { asLines, liveElement, SETTLE_MS, verifyText } from "./verify.js";
import { currentWatch, endsAction } from "./watch.js";

/** @import { ActionWatch } from "./watch.js" */

/**
 * @typedef {object} Typing
 * @property {string} text
 * @property {string} before What the field held.
 * @property {string | undefined} wanted What it should hold; unknown where the caret's place is.
 * @property {boolean} hasTemplate
 * @property {string[]} values What it held after each key, before the page's handlers ran.
 */

/** @type {WeakMap<ActionWatch, Typing>} */
const typings = new WeakMap();

/**
 * What `field` would hold with `text` in the place of its selection, if that can be known.
 * @param {Element} field
 * @param {string} text
 */
function withSelectionReplaced(field, text) {
  if (!isTextControl(field) || isCodeEditor(field) || field.selectionStart === null) return undefined;
  return field.value.slice(0, field.selectionStart) + text + field.value.slice(field.selectionEnd ?? 0);
}

/**
 * What can be read of a field without moving its caret. An element that is no field, such as a grid's
 * cell, may open one at the first key.
 * @param {Element} field
 */
function shownText(field) {
  const view = editorViewOf(field);
  if (view) return `${fieldValue(field)}\n${renderedText(view)}`;
  return whyUneditable(field)
    ? `${fieldValue(focusedElement() ?? field)}\n${renderedText(field)}`
    : fieldValue(field);
}

/**
 * Gets the watched field ready for keys. Returns whether a final line break is the Enter key and no
 * text, as in a field of one line; or null if the field is gone or its click was kept from the page.
 * @param {{text: string, caret: "end" | "kept" | "endOfCode"}} args
 */
export async function startTyping({ text: keys, caret }) {
  const watch = currentWatch;
  if (!watch || watch.blocked || watch.whyGone()) return null;
  const field = watch.element;
  if (field instanceof HTMLInputElement && VALUE_INPUTS.has(field.type))
    throw notActionable(`a ${field.type} field takes no typed text; use \`fill\``);
  if (isStepped(field)) throw notActionable("it takes no typed text; use `fill`");
  if (!takeFocus(field, caret === "end"))
    throw new CommandError("no_effect", "the field does not keep the focus");
  const submits = field instanceof HTMLInputElement && keys.endsWith("\n");
  const text = submits ? keys.slice(0, -1) : keys;
  const before = shownText(field);
  const wanted = caret === "end" ? before + text : withSelectionReplaced(field, text);
  const hasTemplate = field instanceof HTMLInputElement && isTemplate(before);
  const slot = before.indexOf("_");
  if (caret === "end" && hasTemplate && slot >= 0 && field.selectionStart !== null)
    field.setSelectionRange(slot, slot);
  const context = caret === "endOfCode" && editContextOf(field);
  if (context) context.updateSelection(context.text.length, context.text.length);
  const inBoxes = isTextControl(field) && field.maxLength === 1;
  if (!inBoxes) checkFits(field, hasTemplate ? text : (wanted ?? text));
  /** @type {string[]} */
  const values = [];
  if (field instanceof HTMLInputElement) watch.on("input", () => values.push(field.value));
  typings.set(watch, { text, before, wanted, hasTemplate, values });
  if (isRichText(field)) await nextTask();
  return submits;
}

/**
 * Inserts characters that no key produces into the focused element.
 * @param {{text: string}} args
 */
export function insertAtFocus({ text }) {
  return insertText(focusedElement() ?? document.body, text);
}

/**
 * Verifies text that was typed at a caret whose place is not known: the field must have gained it.
 * @param {ActionWatch} watch
 * @param {Typing} typing
 * @param {boolean} selectedAll The field is a code editor with all its text selected, which must end so.
 */
function verifyInserted(watch, { text, before }, selectedAll) {
  const shown = () => (selectedAll ? selectedCode(watch.element) : shownText(liveElement(watch, fieldFor)));
  /** @param {string} each */
  const bare = (each) => each.replace(/[\s\u200b]/g, "");
  const isGained = () => shownText(watch.element) !== before || watch.edited.size > 0;
  const read = () =>
    isGained() && asLines(shown())[selectedAll ? "endsWith" : "includes"](asLines(text)) ? text : shown();
  /** @param {string} held */
  const explain = (held) =>
    isGained() && text.split("\n").every((line) => bare(held).includes(bare(line)))
      ? `the field reformatted the text, and shows ${quoted(selectedAll ? held.slice(-58) : held)}`
      : undefined;
  return verifyText(watch, text, { read, explain });
}

/** Whether the watched code editor shows the typed text at the end of a line, exactly as it was typed. */
export async function showsTyped() {
  const typing = currentWatch && typings.get(currentWatch);
  if (!currentWatch || !typing) return true;
  const { element } = currentWatch;
  const shows = () =>
    shownText(element) !== typing.before &&
    `${asLines(shownText(element))}\n`.includes(`${asLines(typing.text)}\n`);
  await nextFrame();
  return "done" in (await waitFor(SETTLE_MS, () => shows() || notFound()));
}

export const verifyTyped = endsAction((watch, /** @type {{selectedAll: boolean}} */ { selectedAll }) => {
  const typing = typings.get(watch);
  if (!typing) return undefined;
  const { text, before, wanted, hasTemplate, values } = typing;
  if (wanted === undefined) return verifyInserted(watch, typing, selectedAll);
  // A code is often spread over boxes that pass the focus on.
  const boxes = [...watch.edited];
  const spread = boxes.length > 1 && boxes.every((box) => [...fieldValue(box)].length <= 1);
  return verifyText(watch, wanted, {
    read: spread ? () => boxes.map(fieldValue).join("") : undefined,
    explain: (held) =>
      (hasTemplate ? inTemplate(held, text, before) : undefined) ??
      asTags(held, wanted, (tag) => values.some((it) => it.includes(tag))),
  });
});
