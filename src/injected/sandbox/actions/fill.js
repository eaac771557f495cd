// Puts text into fields, for `fill` and `type`.

import { fieldValue, isRichText, isTextControl, VALUE_INPUTS } from "../controls.js";
import { attributeOf } from "../dom/native.js";
import { focusedElement, rootOf } from "../dom/traversal.js";
import { CommandError, notActionable } from "../errors.js";
import { quoted } from "../strings.js";
import { nextTask } from "../waiting.js";
import { takeFocus } from "./focus.js";
import { verifyText } from "./verify.js";
import { currentWatch, endsAction } from "./watch.js";

/**
 * Refuses text that the field is sure not to hold, before anything is changed.
 * @param {Element} field
 * @param {string} text
 */
function checkFits(field, text) {
  if (!isTextControl(field)) return;
  const limited = field.maxLength >= 0 && field.type !== "number" && !VALUE_INPUTS.has(field.type);
  if (limited && text.length > field.maxLength)
    throw notActionable(
      `the field holds at most ${field.maxLength} characters (maxlength), not ${text.length}`,
    );
  if (field instanceof HTMLTextAreaElement) return;
  if (text.includes("\n"))
    throw notActionable("the field holds a single line, and the text has a line break");
  if (field.type !== "number" && !VALUE_INPUTS.has(field.type)) return;
  const probe = document.createElement("input");
  for (const name of ["type", "min", "max", "step", "value"]) {
    const value = attributeOf(field, name);
    if (value !== null) probe.setAttribute(name, value);
  }
  probe.value = text;
  if (field.type === "range" && (text.trim() === "" || Number(probe.value) !== Number(text))) {
    /** @type {(attribute: string, otherwise: number) => number} */
    const number = (attribute, otherwise) => (attribute && isFinite(+attribute) ? +attribute : otherwise);
    const steps = field.step === "any" ? "" : ` in steps of ${number(field.step, 1)}`;
    throw notActionable(
      `the slider goes from ${number(field.min, 0)} to ${number(field.max, 100)}${steps}, and cannot be at ${quoted(text)}`,
    );
  }
  if (field.type === "color" ? probe.value !== text.toLowerCase() : probe.value === "" && text !== "") {
    throw notActionable(
      `a ${field.type} field cannot hold ${quoted(text)}; it takes a value like ${VALUE_INPUTS.get(field.type) ?? "12.5"}`,
    );
  }
}

/**
 * Replaces the selection as a user's input would.
 * @param {Element} field
 * @param {string} text
 */
function insertText(field, text) {
  const inputType = text === "" ? "deleteContentBackward" : "insertText";
  // Editors that keep their own model take over here; `execCommand` sends no such event.
  const before = new InputEvent("beforeinput", {
    inputType,
    data: text || null,
    bubbles: true,
    cancelable: true,
    composed: true,
  });
  if (field.dispatchEvent(before)) document.execCommand(text === "" ? "delete" : "insertText", false, text);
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
function dispatchChange(field) {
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
    return verifyText(watch, value);
  }
  if (!focused) return { failure: "the field does not keep the focus" };
  if (isTextControl(field)) {
    field.select();
    if (text !== "" || field.value !== "" || field.validity.badInput) insertText(field, text);
    dispatchChange(field);
  } else {
    getSelection()?.selectAllChildren(field);
    // Wait a task, because editors learn of the selection through an event.
    await nextTask();
    insertText(field, text);
    await nextTask();
  }
  watch.changed = true;
  return verifyText(watch, text);
});

/**
 * Gets the watched field ready for keys, and says what it should hold after them.
 * @param {{text: string}} args
 */
export async function startTyping({ text }) {
  const field = currentWatch?.element;
  if (!field || currentWatch?.whyGone()) return null;
  if (field instanceof HTMLInputElement && VALUE_INPUTS.has(field.type))
    throw notActionable(`a ${field.type} field takes no typed text; use \`fill\``);
  if (!takeFocus(field, true)) throw new CommandError("no_effect", "the field does not keep the focus");
  // In a field of one line, a final line break is the Enter key.
  const submits = field instanceof HTMLInputElement && text.endsWith("\n");
  const wanted = fieldValue(field) + (submits ? text.slice(0, -1) : text);
  const inBoxes = isTextControl(field) && field.maxLength === 1;
  if (!inBoxes) checkFits(field, wanted);
  if (isRichText(field)) await nextTask();
  return { wanted, submits };
}

/**
 * Inserts characters that no key produces into the focused element.
 * @param {{text: string}} args
 */
export function insertAtFocus({ text }) {
  return insertText(focusedElement() ?? document.body, text);
}

export const verifyTyped = endsAction((watch, /** @type {{wanted: string}} */ { wanted }) => {
  // A code is often spread over boxes that pass the focus on.
  const boxes = [...watch.edited];
  const spread = boxes.length > 1 && boxes.every((box) => [...fieldValue(box)].length <= 1);
  return verifyText(watch, wanted, spread ? () => boxes.map(fieldValue).join("") : undefined);
});
