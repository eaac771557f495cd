// The entry point of `read`. The work is done by the reader bundle, which few documents need.

import { roleOf } from "../aria/roles.js";
import { isCheckboxOrRadio, isSecret, shownValue } from "../aria/states.js";
import { flatChildren } from "../dom/traversal.js";
import { locateNow } from "../locate.js";
import { pinElement } from "../refs/slots.js";

/** @import { Locator } from "../locate.js" */

/**
 * What a field shows. A password shows nothing.
 * @param {Element} field
 */
function valueOf(field) {
  const role = roleOf(field);
  if (field instanceof HTMLSelectElement && role === "listbox")
    return [...field.options].map(({ label, selected }) => `\n${selected ? "[x]" : "[ ]"} ${label}`).join("");
  if (!(field instanceof HTMLInputElement)) return shownValue(field, role);
  if (isCheckboxOrRadio(field)) return field.checked ? "[x]" : "[ ]";
  return role === "button" && field.type !== "file" && !isSecret(field)
    ? field.value
    : shownValue(field, role);
}

/**
 * Answers null if the reader is not installed in this document.
 * @param {{locator?: Locator, isFrame?: boolean, all: boolean, noLinks: boolean}} args
 */
export function readAsMarkdown({ locator, isFrame, all, noLinks }) {
  /** @type {typeof import("../../reader/main.js").read | undefined} */
  const read = Reflect.get(globalThis, Symbol.for("vibium.reader"));
  if (!read) return null;
  const scope = locator ? locateNow(locator) : (document.body ?? document.documentElement);
  // The browser's own page in a frame that failed to load is no content.
  const hasFailed = isFrame && /^(chrome-error:|about:\w+error)/.test(document.documentURI);
  if (!scope || hasFailed) return { sections: [], wordsLeftOut: 0 };
  const options = { all, noLinks, isPart: locator !== undefined, withTitle: !locator && !isFrame };
  return read(scope, options, {
    childrenOf: flatChildren,
    valueOf,
    slotOf: (frame) => pinElement(frame).slot,
  });
}
