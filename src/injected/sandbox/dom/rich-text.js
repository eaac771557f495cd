// Reads rich text line by line, as its author typed it. `innerText` puts blank lines around paragraphs.

import { attributeOf } from "./native.js";
import { TEXTLESS_TAGS } from "./text.js";
import { flatChildren, isElement, tagOf } from "./traversal.js";

/**
 * The text of an editable element: one line for each block, and for each line break within one.
 * @param {Element} editor
 */
export function richTextOf(editor) {
  /** @type {string[]} */
  const lines = [];
  let line = "";
  /** Collapsed white space counts only once more text follows on its line. */
  let space = "";
  /** @param {boolean} evenIfEmpty */
  const endLine = (evenIfEmpty) => {
    if (line !== "" || evenIfEmpty) lines.push(line);
    line = space = "";
  };
  /** @type {(text: string, keepsSpace: boolean) => void} */
  const write = (text, keepsSpace) => {
    text.split(keepsSpace ? "\n" : /[ \t\r\n]+/).forEach((part, index) => {
      if (index > 0 && keepsSpace) endLine(true);
      else if (index > 0 && line !== "") space = " ";
      if (part !== "") [line, space] = [line + space + part, ""];
    });
  };
  /** @param {Element} element */
  const visit = (element) => {
    const { display, whiteSpace } = getComputedStyle(element);
    // Editors mark their placeholders and other decorations as hidden.
    const isDecoration = element !== editor && attributeOf(element, "aria-hidden") === "true";
    if (display === "none" || isDecoration || TEXTLESS_TAGS.has(tagOf(element))) return;
    if (tagOf(element) === "br") return endLine(true);
    const isBlock = display !== "contents" && !display.startsWith("inline");
    if (isBlock) endLine(false);
    for (const child of flatChildren(element)) {
      if (isElement(child)) visit(child);
      else if (child instanceof Text) write(child.data, /^(pre|break-spaces)/.test(whiteSpace));
    }
    if (isBlock) endLine(false);
  };
  visit(editor);
  endLine(false);
  return lines.join("\n").replace(/\ufeff/g, "");
}
