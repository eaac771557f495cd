// Entry points that only the client libraries use.

import { boundsOf } from "./dom/geometry.js";
import { tagOf } from "./dom/traversal.js";
import { CommandError, notFound } from "./errors.js";
import { locate, locateAll, locateNow } from "./locate.js";
import { READS } from "./queries/read.js";
import { waitFor } from "./waiting.js";

/** @import { Locator } from "./locate.js" */

/** How many characters of an element's text go into its description. */
const MAX_TEXT_LENGTH = 100;

/**
 * Describes the matches. A library refers to an element by its selector and index, without the scope in
 * which it was found, so the index counts the matches of the whole document.
 * @param {{locator: Locator, all: boolean, wait: number}} args
 */
export function describeElements({ locator, all, wait }) {
  return waitFor(wait, () => {
    const found = all ? locateAll(locator) : [locate(locator) ?? []].flat();
    if (found.length === 0) return notFound();
    const everywhere = locator.scope ? locateAll({ ...locator, scope: undefined }) : found;
    const indices = new Map(everywhere.map((element, index) => [element, index]));
    return found.map((element, index) => ({
      tag: tagOf(element),
      text: [...String(READS.innerText(element, "")).slice(0, 2 * MAX_TEXT_LENGTH)]
        .slice(0, MAX_TEXT_LENGTH)
        .join(""),
      box: boundsOf(element),
      index: indices.get(element) ?? index,
    }));
  });
}

/** @param {{locator: Locator, what: string, attribute: string, wait: number}} args */
export function waitAndRead({ locator, what, attribute, wait }) {
  return waitFor(wait, () => {
    const element = locate(locator);
    return element ? READS[what](element, attribute) : notFound();
  });
}

/** @type {[RegExp, new (type: string, init: EventInit) => Event][]} */
const EVENT_CLASSES = [
  [/^pointer/, PointerEvent],
  [/^mouse|click$|^contextmenu$/, MouseEvent],
  [/^key/, KeyboardEvent],
  [/^wheel$/, WheelEvent],
];

/** @param {{locator: Locator, type: string, init: EventInit | null}} args */
export function dispatchOnElement({ locator, type, init }) {
  const Kind = EVENT_CLASSES.find(([types]) => types.test(type))?.[1] ?? CustomEvent;
  locateNow(locator).dispatchEvent(new Kind(type, { bubbles: true, ...init }));
}

/**
 * Adds a script or a style sheet, and waits until it has loaded.
 * @param {{isScript: boolean, url?: string, content?: string}} args
 */
export function addTag({ isScript, url, content }) {
  return new Promise((resolve, reject) => {
    const tag = document.createElement(isScript ? "script" : url ? "link" : "style");
    if (url) Object.assign(tag, isScript ? { src: url } : { rel: "stylesheet", href: url });
    else tag.textContent = content ?? "";
    tag.addEventListener("load", () => resolve(null));
    tag.addEventListener("error", () => reject(new CommandError("script_error", `failed to load ${url}`)));
    (document.head ?? document.documentElement).append(tag);
    if (!url) resolve(null);
  });
}
