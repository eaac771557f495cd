// Reads the page and single elements, without waiting and without changing anything.

import { chosenLabels } from "../aria/choices.js";
import { computedName } from "../aria/names.js";
import { roleOf } from "../aria/roles.js";
import { shownValue, whyDisabled } from "../aria/states.js";
import {
  checkableFor,
  controlFor,
  fieldFor,
  fieldValue,
  isTextControl,
  requireCheckedState,
  whyUneditable,
} from "../controls.js";
import { boundsOf } from "../dom/geometry.js";
import { attributeOf, native } from "../dom/native.js";
import { renderedText } from "../dom/text.js";
import { isVisibleToUser } from "../dom/visibility.js";
import { locate, locateAll, locateNow } from "../locate.js";
import { resolveHandle } from "../refs/slots.js";

/** @import { Locator } from "../locate.js" */

/**
 * What a field holds. Several choices stand on a line each.
 * @param {Element} element
 */
function readValue(element) {
  const field = fieldFor(element);
  if (field instanceof HTMLSelectElement)
    return [...field.selectedOptions].map((each) => each.value).join("\n");
  const role = roleOf(field);
  const shows = role === "combobox" && !isTextControl(field);
  return (shows && shownValue(field, role)) || fieldValue(field) || chosenLabels(field).join("\n");
}

/**
 * The readable properties of an element. An explicit read gives even the value of a password field.
 * @type {Record<string, (element: Element, attribute: string) => unknown>}
 */
export const READS = {
  text: (element) =>
    native(element).shadowRoot ? renderedText(element) : native(element).textContent.trim(),
  innerText: (element) => renderedText(element).trim(),
  bounds: boundsOf,
  role: roleOf,
  label: (element) => computedName(element),
  editable: (element) => whyDisabled(controlFor(element)) + whyUneditable(fieldFor(element)) === "",
  html: (element) => native(element).innerHTML,
  outerHtml: (element) => native(element).outerHTML,
  attribute: (element, attribute) => attributeOf(element, attribute),
  value: readValue,
  enabled: (element) => whyDisabled(controlFor(element)) === "",
  checked: (element) => requireCheckedState(checkableFor(element)) === true,
};

/** @param {{locator: Locator, what: string, attribute: string}} args */
export function readElement({ locator, what, attribute }) {
  return READS[what](locateNow(locator), attribute);
}

export function pageHtml() {
  return document.documentElement?.outerHTML ?? "";
}

/** @param {{locator: Locator}} args */
export function countElements({ locator }) {
  return locateAll(locator).length;
}

/** @param {{locator: Locator}} args */
export function isLocatorVisible({ locator }) {
  const element = locator.handle ? resolveHandle(locator.handle) : locate(locator);
  return typeof element === "object" && isVisibleToUser(element);
}
