// The entry point of `snapshot`.

import { openModal } from "../dom/inert.js";
import { hasAttribute } from "../dom/native.js";
import { flatClosest, flatContains } from "../dom/traversal.js";
import { locateNow } from "../locate.js";
import { documentId } from "../refs/slots.js";
import { Controls } from "../snapshot/controls.js";
import { newLine, quote, writeLines } from "../snapshot/lines.js";
import { Outline } from "../snapshot/outline.js";
import { Clip } from "../snapshot/viewport.js";
import { truncate } from "../strings.js";
import { controlsIn } from "./controls.js";
import { mapEntries } from "./map.js";

/** @import { Locator } from "../locate.js" */
/** @import { Line, WrittenLine } from "../snapshot/lines.js" */

/** A `data:` address is as long as its page. */
const MAX_URL = 500;

/** @param {{locator?: Locator, interactive?: boolean, viewport?: boolean}} args */
export function snapshot({ locator, interactive, viewport }) {
  const scope = locator ? locateNow(locator) : (document.body ?? document.documentElement);
  const modal = openModal();
  const elements = scope ? controlsIn(scope) : [];
  const controls = new Controls(elements);
  // Without the text around them, controls need the names and the context that the map gives them.
  if (interactive) {
    mapEntries(elements).forEach(({ name, row }, index) =>
      Object.assign(controls.byElement.get(elements[index]) ?? {}, { name, row }),
    );
  }
  const outline = new Outline(
    controls,
    (element) =>
      modal !== null &&
      (modal.isBehind(element) || (element !== modal.dialog && flatContains(element, modal.dialog))),
  );
  /** @param {Element} element */
  const linesOf = (element) =>
    outline.linesOf(element, {
      mute: interactive,
      inert: flatClosest(element, (each) => hasAttribute(each, "inert")) !== null,
      clip: viewport ? new Clip() : undefined,
    });
  const first =
    modal && scope !== modal.dialog && flatContains(scope, modal.dialog) ? modal.dialog : undefined;
  const front = first ? linesOf(first) : [];
  outline.skipped = first;
  const all = scope ? [...front, ...linesOf(scope)] : [];
  /** @type {WrittenLine[]} */
  const lines = [];
  writeLines(interactive ? oneControlEach(all) : all, lines);
  // A form without a method puts its fields into the address.
  const url = location.href.replace(/([?&][^=&#]*(?:password|passwd|pwd)[^=&#]*=)[^&#]+/gi, "$1***");
  const header = `page ${quote(document.title)} ${quote(truncate(url, MAX_URL))}`;
  return { document: documentId, header, hasModal: modal !== null, lines };
}

/**
 * Gives each control a line, and keeps only the containers around them.
 * @param {Line[]} lines
 * @returns {Line[]}
 */
function oneControlEach(lines) {
  return lines.flatMap((line) => {
    const own = [...line.parts, ...(line.cells?.flat() ?? [])].map((part) => newLine("", [part]));
    const inner = [...own, ...oneControlEach(line.children)];
    const isContainer = /^[a-z]{3}/.test(line.head) && !line.cells;
    return isContainer ? [{ ...line, parts: [], children: inner }] : inner;
  });
}
