// The root of the reader bundle, which `read` installs beside the sandbox bundle on first use.

import { mainContent } from "./content.js";
import { toMarkdown } from "./markdown.js";
import { renderedBlocks } from "./rendered.js";

/** The global under which `queries/markdown.js` of the sandbox looks for `read`. */
const INSTALLED = Symbol.for("vibium.reader");

/**
 * What the sandbox knows and this bundle cannot: closed shadow roots, former password fields, and slots.
 * @typedef {object} Sandbox
 * @property {(element: Element) => Node[]} childrenOf
 * @property {(field: Element) => string} valueOf
 * @property {(frame: Element) => number} slotOf
 *
 * @typedef {object} Options
 * @property {boolean} isPart The scope is an element that the user chose.
 * @property {boolean} withTitle
 * @property {boolean} all
 * @property {boolean} noLinks
 */

/**
 * @param {Element} scope
 * @param {Options} options
 * @param {Sandbox} sandbox
 */
export function read(scope, options, sandbox) {
  const page = renderedBlocks(scope, sandbox);
  const { title, kept, wordsLeftOut } = mainContent(page, options);
  return { sections: toMarkdown(page, kept, title, !options.noLinks), wordsLeftOut };
}

export default function install() {
  Reflect.set(globalThis, INSTALLED, read);
}
