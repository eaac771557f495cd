// An element's states and value, by WAI-ARIA and HTML-AAM.

import { attributeOf, hasAttribute, native } from "../dom/native.js";
import { PASSWORD_FIELDS } from "../dom/passwords.js";
import { richTextOf } from "../dom/rich-text.js";
import { renderedText } from "../dom/text.js";
import { deepClosest, matchesSelector, tagOf } from "../dom/traversal.js";
import { isMasked } from "../dom/unseen.js";
import { wordSet } from "../strings.js";
import { chosenLabels } from "./choices.js";
import { isEditingHost, roleOf } from "./roles.js";

const CHECKABLE_ROLES = wordSet("checkbox menuitemcheckbox menuitemradio radio switch");

/** @param {Element} element */
export function isCheckboxOrRadio(element) {
  return element instanceof HTMLInputElement && (element.type === "checkbox" || element.type === "radio");
}

/** @type {WeakSet<Element>} */
const secretFields = new WeakSet();

/**
 * Treats `element` as a password field from now on.
 * @param {Element} element
 */
export function markSecret(element) {
  secretFields.add(element);
}

/**
 * Whether the value of `element` must not be shown. The answer is remembered, since a "show password"
 * button changes the field's type.
 * @param {Element} element
 */
export function isSecret(element) {
  if (matchesSelector(element, PASSWORD_FIELDS) || isMasked(getComputedStyle(element)))
    secretFields.add(element);
  return secretFields.has(element);
}

/**
 * Native boxes whose page was seen to keep their state in `aria-checked`. Such a page may cancel the
 * click, which leaves `checked` behind.
 * @type {WeakSet<Element>}
 */
export const ledByAria = new WeakSet();

/**
 * Whether `element` is checked, or `undefined` if it cannot be.
 * @param {Element} element
 * @returns {boolean | "mixed" | undefined}
 */
export function checkedState(element) {
  if (element instanceof HTMLInputElement && isCheckboxOrRadio(element) && !ledByAria.has(element))
    return element.indeterminate && element.type === "checkbox" ? "mixed" : element.checked;
  const state = ariaState(element, "aria-checked");
  return state ?? (hasAttribute(element, "role") && CHECKABLE_ROLES.has(roleOf(element)) ? false : undefined);
}

/**
 * @param {Element} element
 * @param {string} attribute
 */
export function ariaState(element, attribute) {
  const value = attributeOf(element, attribute);
  if (value === "mixed") return value;
  return value === "true" || value === "false" ? value === "true" : undefined;
}

/**
 * Why `element` is disabled, or "" if it is not.
 * @param {Element} element
 */
export function whyDisabled(element) {
  if (matchesSelector(element, ":disabled")) return "disabled attribute";
  const marked = deepClosest(element, "[aria-disabled=true], [disabled]:not(fieldset)");
  if (marked && attributeOf(marked, "aria-disabled") === "true") return "aria-disabled attribute";
  // The `disabled` attribute also disables a web component, but no other kind of element.
  return marked && (tagOf(marked) === "button" || tagOf(marked).includes("-")) ? "disabled attribute" : "";
}

/**
 * What a field holds, as a user reads it; "" for other elements.
 * @param {Element} element
 * @param {string} role
 */
export function shownValue(element, role) {
  if (isSecret(element)) return "";
  const chosen = role === "combobox" || role === "listbox" ? chosenLabels(element) : [];
  const typed = element instanceof HTMLInputElement ? element.value : "";
  if (element instanceof HTMLSelectElement) return chosenLabels(element).join(", ");
  if (chosen.length > 0 && typed === "") return chosen.join(", ");
  if (element instanceof HTMLTextAreaElement) return element.value;
  if (element instanceof HTMLInputElement) {
    if (element.type === "file") return [...(element.files ?? [])].map((file) => file.name).join(", ");
    return isCheckboxOrRadio(element) || role === "button" ? "" : element.value;
  }
  if (isEditingHost(element) && role !== "spinbutton") return richTextOf(element).trim();
  if (role === "textbox" || role === "combobox")
    return renderedText(element)
      .replace(/\u200b/g, "")
      .trim();
  return attributeOf(element, "aria-valuetext") ?? attributeOf(element, "aria-valuenow") ?? "";
}

/**
 * The states that `element` has; one that does not apply to it is `undefined`.
 * @param {Element} element
 */
export function statesOf(element) {
  const details = tagOf(element) === "summary" ? native(element).parentElement : null;
  return {
    checked: checkedState(element),
    pressed: ariaState(element, "aria-pressed"),
    selected: element instanceof HTMLOptionElement ? element.selected : ariaState(element, "aria-selected"),
    expanded: details ? hasAttribute(details, "open") : ariaState(element, "aria-expanded"),
    disabled: whyDisabled(element) !== "" || undefined,
    readonly:
      matchesSelector(element, "input[readonly], textarea[readonly], [aria-readonly=true]") || undefined,
    required: matchesSelector(element, ":required, [aria-required=true]") || undefined,
    invalid: attributeOf(element, "aria-invalid") === "true" || undefined,
  };
}
