// What a native field can hold.

import { isTextControl, VALUE_INPUTS } from "../controls.js";
import { attributeOf } from "../dom/native.js";
import { notActionable } from "../errors.js";
import { quoted } from "../strings.js";

/**
 * Refuses text that the field is sure not to hold, before anything is changed.
 * @param {Element} field
 * @param {string} text
 */
export function checkFits(field, text) {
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
