// The lines of a snapshot: how text and controls are gathered into them, and how they are written.

import { normalizeSpace } from "../strings.js";

/**
 * @typedef {object} Part A run of the page's text, or one element such as a control or an image.
 * @property {string} text What it says, unquoted.
 * @property {string} [words] How an element is written, apart from its ref. Text has none.
 * @property {number} [slot] The slot of a control.
 * @property {boolean} inert
 *
 * @typedef {object} Line
 * @property {string} head Our own words before the parts, such as `h2` or `navigation "Main"`.
 * @property {Part[]} parts
 * @property {Part[][]} [cells] The cells of a table row.
 * @property {Line[]} children
 * @property {string} [name] Of a container, unquoted.
 * @property {boolean} [isItem] It begins an item of a list.
 * @property {number} [frame] The slot of the frame whose lines the service puts below it.
 * @property {boolean} [inert] For a line that has neither parts nor children to tell.
 *
 * @typedef {object} WrittenLine The service's `PageLine` has the same shape.
 * @property {number} depth
 * @property {(string | number)[]} pieces Text, and the slots in whose place the service writes refs.
 * @property {true} [inert]
 * @property {number} [frame]
 */

/** What stands between the links of a menu, and says nothing. */
const SEPARATORS = /^[\s|·•,/–—-]*$/;

/** What JSON leaves alone, though it could break or reorder a line, or pass for a ref. */
const UNSAFE = /[\u007f-\u009f\u2028-\u202e\u2066-\u2069]|@(?=e\d)/g;

/**
 * Page text as a JSON string.
 * @param {string} text
 */
export function quote(text) {
  return JSON.stringify(text).replace(UNSAFE, (c) => `\\u${c.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/**
 * @param {string} head
 * @param {Part[]} parts
 * @param {Line[]} children
 * @returns {Line}
 */
export function newLine(head, parts = [], children = []) {
  return { head, parts, children };
}

/**
 * Whether `line` is nothing but its parts, so that they can move to another line.
 * @param {Line} line
 */
export function isPlain(line) {
  return line.head === "" && line.children.length === 0 && !line.isItem && !line.cells;
}

/** @param {Part} part */
export const isText = (part) => part.words === undefined;

/**
 * The text of a line that has nothing else, or undefined.
 * @param {Line | undefined} line
 */
export function soleText(line) {
  return line && isPlain(line) && line.parts.every(isText)
    ? line.parts.map((part) => part.text).join(" ")
    : undefined;
}

/** Gathers inline content until a block ends its line. */
export class Flow {
  /** @type {Line[]} */
  #lines = [];
  /** @type {Part[]} */
  #run = [];
  #keepsIndent = false;

  /**
   * @param {string} text
   * @param {boolean} inert
   * @param {boolean} isPreformatted
   */
  addText(text, inert, isPreformatted = false) {
    this.#keepsIndent ||= isPreformatted;
    const last = this.#run.at(-1);
    if (last && isText(last)) last.text += text;
    else if (isPreformatted || text.trim()) this.#run.push({ text, inert });
  }

  /** @param {Part} part */
  addElement(part) {
    this.#run.push(part);
  }

  /** @param {Line[]} lines */
  addLines(lines) {
    this.endLine();
    for (const line of lines) this.#push(line);
  }

  endLine() {
    if (this.#run.length === 0) return;
    const parts = this.#run.filter((part, index) => {
      if (!isText(part)) return true;
      if (!this.#keepsIndent) part.text = normalizeSpace(part.text);
      else part.text = index === 0 ? part.text.trimEnd() : part.text.trim();
      return part.text.replace(/[\u200b\ufeff]/g, "") !== "";
    });
    this.#run = [];
    this.#keepsIndent = false;
    const elements = parts.filter((part) => !isText(part));
    // Controls stay in their sentence. Where there is none, each has a line.
    if (elements.length > 1 && parts.every((part) => !isText(part) || SEPARATORS.test(part.text)))
      for (const part of elements) this.#push(newLine("", [part]));
    else if (parts.length > 0) this.#push(newLine("", parts));
  }

  /**
   * A text that is followed by a control or a group of that name is its label, even if the markup does not say so.
   * @param {Line} line
   */
  #push(line) {
    const name = line.name ?? (line.parts[0]?.slot === undefined ? "" : line.parts[0].text);
    if (name && soleText(this.#lines.at(-1)) === name) this.#lines.pop();
    this.#lines.push(line);
  }

  finish() {
    this.endLine();
    return this.#lines;
  }
}

/**
 * Flattens `lines` and all below them into `written`. Returns whether all of them are inert.
 * @param {Line[]} lines
 * @param {WrittenLine[]} written
 * @returns {boolean}
 */
export function writeLines(lines, written, depth = 0) {
  let allInert = true;
  for (const line of lines) {
    /** @type {WrittenLine} */
    const own = { depth, pieces: piecesOf(line), frame: line.frame };
    written.push(own);
    const parts = line.cells?.flat() ?? line.parts;
    const inert =
      writeLines(line.children, written, depth + 1) && (line.inert ?? parts.every((part) => part.inert));
    if (inert) own.inert = true;
    allInert &&= inert;
  }
  return allInert;
}

/** @param {Line} line */
function piecesOf({ head, parts, cells }) {
  /** @type {(string | number)[]} */
  const pieces = [];
  let text = head;
  /** @param {Part[]} group */
  const write = (group) => {
    for (const part of group) {
      if (text || pieces.length > 0) text += " ";
      // Brackets tell a control's name from the text beside it.
      const isBracketed = group.length > 1 && !isText(part);
      if (isBracketed) text += "[";
      if (part.slot !== undefined) {
        pieces.push(text, part.slot);
        text = " ";
      }
      text += (part.words ?? quote(part.text)) + (isBracketed ? "]" : "");
    }
  };
  write(parts);
  for (const cell of cells ?? []) {
    text += " |";
    write(cell);
  }
  return [...pieces, text];
}
