// What the map and the snapshot both say of a control.

import { NAMED_BY_VALUE, placeholderOf } from "../aria/names.js";
import { shownValue, statesOf } from "../aria/states.js";
import { attributeOf } from "../dom/native.js";
import { tagOf } from "../dom/traversal.js";
import { editorViewOf } from "../editors.js";
import { normalizeSpace, truncate } from "../strings.js";

/** @typedef {ReturnType<typeof factsOf>} Facts */

/** Attributes that identify an element without a name, best first. */
const HINT_ATTRIBUTES = ["name", "id", "href", "src", "class"];

/**
 * @param {Element} element
 * @param {string} role
 * @param {string} name
 */
export function factsOf(element, role, name) {
  const tag = tagOf(element);
  const isField = NAMED_BY_VALUE.has(role) || tag === "input";
  const placeholder = isField ? normalizeSpace(placeholderOf(element)) : "";
  const states = [];
  for (const [state, value] of Object.entries(statesOf(element))) {
    if (value) states.push(value === "mixed" ? value : state);
  }
  if (isField && editorViewOf(element)) states.push("covered");
  return {
    tag,
    type: attributeOf(element, "type") ?? undefined,
    role,
    name,
    isField,
    placeholder: placeholder === name ? "" : placeholder,
    value: isField ? shownValue(element, role) : "",
    states,
  };
}

/**
 * An attribute by which to know an element that has no name, and its value.
 * @param {Element} element
 */
export function hintOf(element) {
  const hint = HINT_ATTRIBUTES.find((each) => attributeOf(element, each));
  return hint ? [hint, truncate(attributeOf(element, hint) ?? "", 60)] : undefined;
}
