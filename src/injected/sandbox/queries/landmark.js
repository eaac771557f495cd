// Describes an element so that a script can find it again in another visit to its page.

import { accessibleName } from "../aria/names.js";
import { roleOf } from "../aria/roles.js";
import { attributeOf, native } from "../dom/native.js";
import { renderedText } from "../dom/text.js";
import { rootOf, tagOf } from "../dom/traversal.js";
import { locate, locateAll, locateNow } from "../locate.js";
import { normalizeSpace } from "../strings.js";

/** @import { Locator } from "../locate.js" */

/** Longer words are left out, and never cut: a part of a password could not be masked. */
const MAX_WORDS_LENGTH = 200;

/**
 * Gives a locator in words that is seen to find the element, and a CSS path for where words will not do.
 * @param {{locator: Locator}} args
 */
export function landmark({ locator }) {
  const element = locateNow(locator);
  const path = cssPath(element);
  const css = locate({ css: path }) === element ? path : undefined;
  const candidates = descriptions(element);
  const best = candidates.find((each) => locate(each) === element);
  if (best) return { words: best, css };
  const nth = candidates.length > 0 ? locateAll(candidates[0]).indexOf(element) : -1;
  return nth < 0 ? { css } : { words: candidates[0], nth, css };
}

/**
 * The ways to name an element in words, best first.
 * @param {Element} element
 * @returns {Locator[]}
 */
function descriptions(element) {
  const [role, name] = [roleOf(element), accessibleName(element)];
  // The libraries cannot type into an element that they have found by its text.
  const isEditable = element instanceof HTMLElement && native(element).isContentEditable;
  const all = [
    { role, name },
    { label: name },
    { testid: attributeOf(element, "data-testid") },
    { placeholder: attributeOf(element, "placeholder") },
    { text: isEditable ? "" : normalizeSpace(renderedText(element)) },
  ];
  const isUsable = (/** @type {string | null | undefined} */ part) => part && part.length <= MAX_WORDS_LENGTH;
  return /** @type {Locator[]} */ (all.filter((each) => Object.values(each).every(isUsable)));
}

/**
 * A path from the nearest unique id, with `>>` for each shadow root.
 * @param {Element} element
 * @returns {string}
 */
function cssPath(element) {
  const root = rootOf(element);
  const host = root instanceof ShadowRoot ? `${cssPath(root.host)} >> ` : "";
  const steps = [];
  for (let /** @type {Element | null} */ at = element; at; at = native(at).parentElement) {
    const id = CSS.escape(attributeOf(at, "id") ?? "");
    if (id && native(root).querySelectorAll(`#${id}`).length === 1) return host + [`#${id}`, ...steps].join(" > ");
    let position = 1;
    for (let before = native(at).previousElementSibling; before; before = native(before).previousElementSibling)
      if (tagOf(before) === tagOf(at)) position++;
    steps.unshift(`${CSS.escape(tagOf(at))}:nth-of-type(${position})`);
  }
  return host + (host ? [":host", ...steps] : [":root", ...steps.slice(1)]).join(" > ");
}
