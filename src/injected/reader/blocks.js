// The rendered page as a tree of blocks, whose leaves hold the content.

import { attributeOf } from "../sandbox/dom/native.js";

/**
 * @typedef {object} Inline A run of text in one style, or an image by its alt text.
 * @property {string} text A line break is "\n".
 * @property {Link} [link]
 * @property {boolean} [isImage]
 * @property {boolean} [isCode]
 * @property {boolean} [isStruck]
 * @property {boolean} [isControl] The label of a button, or the value of a field.
 *
 * @typedef {{url: string, isUsed?: boolean}} Link The URL is "" for one within the page.
 *
 * @typedef {{kind: "text", inlines: Inline[]}
 *   | {kind: "code", language: string}
 *   | {kind: "table", rows: Inline[][][], hasHeader: boolean}
 *   | {kind: "frame", slot: number}} Content
 */

/** One character of these says about as much as three letters. */
const DENSE_SCRIPTS = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}]/gu;

export class Block {
  /** @type {Block | undefined} */
  parent;
  /** @type {Block[]} */
  children = [];
  /** @type {Content | undefined} Only a leaf has it. */
  content;
  /** Of a leaf, without the alt text of images. */
  text = "";
  /** Characters of text, here and below, where a dense one counts as three. */
  length = 0;
  /** How many of those are in links and controls. */
  linkLength = 0;
  /** @type {string | undefined} */
  #names;

  /**
   * @param {Element} element For a run of text, the block around it.
   * @param {string} tag "" for a run of text.
   */
  constructor(element, tag) {
    this.element = element;
    this.tag = tag;
    this.role = (tag && attributeOf(element, "role")) || "";
  }

  /**
   * @param {Element} element
   * @param {string} tag
   * @param {Content} content
   * @param {Inline[]} inlines
   */
  static leaf(element, tag, content, inlines) {
    const leaf = new Block(element, tag);
    leaf.content = content;
    for (const { text, link, isControl } of inlines.filter((inline) => !inline.isImage)) {
      const length = text.length + 2 * (text.match(DENSE_SCRIPTS)?.length ?? 0);
      leaf.text += text;
      leaf.length += length;
      if (link || isControl) leaf.linkLength += length;
    }
    return leaf;
  }

  /** @param {Block} child */
  append(child) {
    child.parent = this;
    this.children.push(child);
    this.length += child.length;
    this.linkLength += child.linkLength;
  }

  get linkDensity() {
    return this.length === 0 ? 0 : this.linkLength / this.length;
  }

  /** 1 to 6, or 0 if it is no heading. */
  get headingLevel() {
    if (this.role === "heading")
      return Number(/^[1-6]$/.exec(attributeOf(this.element, "aria-level") ?? "") ?? 2);
    return /^h[1-6]$/.test(this.tag) ? Number(this.tag[1]) : 0;
  }

  /** The words of its class and id in lower case, each between spaces: " main nav " for `mainNav`. */
  get names() {
    return (this.#names ??= this.tag ? this.#readNames() : "");
  }

  #readNames() {
    const written = `${attributeOf(this.element, "class") ?? ""} ${attributeOf(this.element, "id") ?? ""}`;
    return ` ${written.replace(/([a-z]{2})([A-Z][a-z])/g, "$1 $2").replace(/[\W_]+/g, " ")} `.toLowerCase();
  }

  /**
   * Itself and the blocks below it that pass `test`, in order. Nothing is sought inside one that passes.
   * @param {(block: Block) => unknown} test
   * @param {Block[]} found
   */
  find(test, found = []) {
    if (test(this)) found.push(this);
    else for (const child of this.children) child.find(test, found);
    return found;
  }

  leaves() {
    return this.find((block) => block.content);
  }

  /**
   * @param {(block: Block) => unknown} test
   * @returns {Block | undefined}
   */
  closest(test) {
    return test(this) ? this : this.parent?.closest(test);
  }

  /** @param {Block} other */
  contains(other) {
    return other.closest((each) => each === this) !== undefined;
  }

  allText() {
    return this.leaves()
      .map((leaf) => leaf.text)
      .join(" ");
  }
}

/** @param {Block[]} blocks */
export const totalLength = (blocks) => blocks.reduce((sum, block) => sum + block.length, 0);

/** A paragraph has at least this many characters outside links. */
const MIN_PARAGRAPH = 80;

/** @param {Block} leaf */
export const isParagraph = (leaf) =>
  leaf.content?.kind === "text" && leaf.length - leaf.linkLength >= MIN_PARAGRAPH;
