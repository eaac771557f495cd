// Reads the page and single elements, without waiting and without changing anything.

import { accessibleName } from "../aria/names.js";
import { roleOf } from "../aria/roles.js";
import { whyDisabled } from "../aria/states.js";
import {
  checkableFor,
  controlFor,
  fieldFor,
  fieldValue,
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
 * The readable properties of an element. An explicit read gives even the value of a password field.
 * @type {Record<string, (element: Element, attribute: string) => unknown>}
 */
export const READS = {
  text: (element) =>
    native(element).shadowRoot ? renderedText(element) : native(element).textContent.trim(),
  innerText: (element) => renderedText(element).trim(),
  bounds: boundsOf,
  role: roleOf,
  label: (element) => accessibleName(element),
  editable: (element) => whyDisabled(controlFor(element)) + whyUneditable(fieldFor(element)) === "",
  html: (element) => native(element).innerHTML,
  outerHtml: (element) => native(element).outerHTML,
  attribute: (element, attribute) => attributeOf(element, attribute),
  value: (element) => fieldValue(fieldFor(element)),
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
