// Writes blocks as Markdown.

import { hasAttribute } from "../sandbox/dom/native.js";
import { normalizeSpace } from "../sandbox/strings.js";

/** @import { Block, Inline } from "./blocks.js" */

/**
 * @typedef {object} Section What stands between two blank lines. The service's `Section` has the same shape.
 * @property {string} text
 * @property {boolean} [isHeading]
 * @property {number} [frame] The slot of the frame whose content the service puts here.
 */

/** Characters that could move the cursor of a terminal, or reorder a line. */
// eslint-disable-next-line no-control-regex
const UNSAFE = /[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\u200b\ufeff\xad\p{Co}]/gu;

/** How the lines begin that we print ourselves. */
const OURS = /^(\.\.\. (\d+ more|no )|(Notice|Error):|@e\d)/m;

/** A link to a heading's own place. */
const PERMALINK = /^\s*[#¶§🔗]?\s*$/u;

/** Blocks that the page shows side by side share a line, if together they are no longer than this. */
const MAX_JOINED = 120;

/**
 * @param {Block} page
 * @param {Set<Block>} kept The leaves to write.
 * @param {string} title
 * @param {boolean} withLinks
 * @returns {Section[]}
 */
export function toMarkdown(page, kept, title, withLinks) {
  const heading = title ? [{ text: `# ${escapeText(title)}`, isHeading: true }] : [];
  return [...heading, ...new Writer(kept, withLinks).sections(page)];
}

/** @param {string} text */
function escapeText(text) {
  return text.replace(UNSAFE, "").replace(/\](?=\()|@(?=e\d|e?$)/g, "\\$&");
}

/**
 * Keeps a line of prose from passing for structure, or for a line of ours.
 * @param {string} line
 */
function escapeLine(line) {
  return line
    .replace(/^(#{1,6}(?= |$)|[>|]|[-+*](?= |$)|[-=]+$|```|~~~|\.\.\.(?= |$))/, "\\$&")
    .replace(/^(Notice|Error):/, "$1\\:");
}

/**
 * A run of backticks that `code` does not hold.
 * @param {string} code
 * @param {number} least
 */
function fenceFor(code, least) {
  const longest = (code.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0);
  return "`".repeat(Math.max(least, longest + 1));
}

/** @type {(text: string, first: string, rest: string) => string} */
const prefixLines = (text, first, rest) => first + text.replace(/\n(?!\n)/g, `\n${rest}`);

/**
 * Puts `open` and `close` around `text`, and leaves its outer spaces outside.
 * @type {(text: string, open: string, close: string) => string}
 */
function wrap(text, open, close) {
  const core = text.trim();
  if (!core) return text;
  return `${/^\s/.test(text) ? " " : ""}${open}${core.replaceAll("\n", " ")}${close}${/\s$/.test(text) ? " " : ""}`;
}

/**
 * Writes each stretch of `inlines` that has one value of `key` with `write`.
 * @type {(inlines: Inline[], key: keyof Inline, write: (stretch: Inline[]) => string) => string}
 */
function byStretch(inlines, key, write) {
  let text = "";
  for (let start = 0, end = 1; start < inlines.length; end++) {
    if (end < inlines.length && inlines[end][key] === inlines[start][key]) continue;
    text += write(inlines.slice(start, end));
    start = end;
  }
  return text;
}

/** @param {Inline[]} inlines */
function styledText(inlines) {
  return byStretch(inlines, "isStruck", (struck) => {
    const text = byStretch(struck, "isCode", (stretch) => {
      const pieces = stretch.map(({ text, isImage }) => (isImage && text ? `![${text}] ` : text));
      if (!stretch[0].isCode) return escapeText(pieces.join(""));
      const code = pieces.join("").replace(UNSAFE, "");
      const fence = fenceFor(code, 1);
      return fence.length > 1 ? wrap(code, `${fence} `, ` ${fence}`) : wrap(code, fence, fence);
    });
    return struck[0].isStruck ? wrap(text, "~~", "~~") : text;
  });
}

class Writer {
  /**
   * @param {Set<Block>} kept
   * @param {boolean} withLinks
   */
  constructor(kept, withLinks) {
    this.kept = kept;
    this.withLinks = withLinks;
  }

  /**
   * @param {Block} block
   * @returns {Section[]}
   */
  sections(block) {
    if (block.content) return this.kept.has(block) ? this.#leaf(block, block.content) : [];
    if (/^(ul|ol|menu)$/.test(block.tag) || block.role === "list") return this.#list(block);
    const inner = block.children.flatMap((child) => this.sections(child));
    if (inner.length === 0) return inner;
    if (block.headingLevel) {
      const marker = "#".repeat(block.headingLevel);
      return merge(inner, (texts) => `${marker} ${normalizeSpace(texts.join(" "))}`).map((section) => ({
        ...section,
        isHeading: section.frame === undefined,
      }));
    }
    if (block.tag === "blockquote")
      return merge(inner, (texts) => texts.join("\n\n").replace(/^/gm, "> ").replace(/^> $/gm, ">"));
    const isShort =
      block.length <= MAX_JOINED && inner.every(({ text, isHeading }) => !isHeading && !/\n|^- /.test(text));
    return inner.length > 1 && isShort && isRow(block) ? merge(inner, (texts) => texts.join(" ")) : inner;
  }

  /**
   * @param {Block} leaf
   * @param {import("./blocks.js").Content} content
   * @returns {Section[]}
   */
  #leaf(leaf, content) {
    if (content.kind === "frame") return [{ text: "", frame: content.slot }];
    if (content.kind === "table") return [{ text: this.#table(content.rows, content.hasHeader) }];
    if (content.kind === "code") {
      const code = leaf.text.replace(UNSAFE, "");
      const fence = fenceFor(code, 3);
      const text = `${fence}${content.language}\n${code}\n${fence}`;
      // Markdown takes the indent of a fence off the code inside, so this changes nothing in it.
      return [{ text: OURS.test(code) ? text.replace(/^/gm, " ") : text }];
    }
    const lines = this.#inline(content.inlines).split("\n").map(normalizeSpace).filter(Boolean);
    return lines.length > 0 ? [{ text: lines.map(escapeLine).join("\n") }] : [];
  }

  /** @param {Inline[]} inlines */
  #inline(inlines) {
    return byStretch(inlines, "link", (stretch) => {
      const [{ link }] = stretch;
      const text = styledText(stretch);
      if (link?.url === "" && PERMALINK.test(text)) return text.replace(/\S/gu, "");
      // A link around several blocks is written once.
      if (!this.withLinks || !link?.url || link.isUsed || !text.trim()) return text;
      link.isUsed = true;
      const isBalanced = /^[^()]*(\([^()]*\)[^()]*)*$/.test(link.url);
      const url = link.url.replace(
        isBalanced ? /[\s|]/g : /[\s|()]/g,
        (c) => `%${c.charCodeAt(0).toString(16).padStart(2, "0")}`,
      );
      return wrap(text, "[", `](${url})`);
    });
  }

  /**
   * @param {Inline[][][]} rows
   * @param {boolean} hasHeader
   */
  #table(rows, hasHeader) {
    /** @param {Inline[]} cell */
    const cellText = (cell) => normalizeSpace(this.#inline(cell)).replaceAll("|", "\\|");
    const texts = rows
      .map((row) => row.map(cellText))
      .filter((row, index) => index === 0 || row.some(Boolean));
    const width = texts.reduce((most, row) => Math.max(most, row.length), 0);
    const header = hasHeader ? (texts.shift() ?? []) : [];
    const top = [Array.from({ length: width }, (_, index) => header[index] ?? ""), Array(width).fill("---")];
    return [...top, ...texts]
      .map((row) => `|${row.map((cell) => (cell ? ` ${cell} |` : " |")).join("")}`)
      .join("\n");
  }

  /** @param {Block} list */
  #list(list) {
    const ordered = list.element instanceof HTMLOListElement ? list.element : undefined;
    const step = ordered?.reversed ? -1 : 1;
    let number =
      ordered?.reversed && !hasAttribute(ordered, "start") ? list.children.length : (ordered?.start ?? 1);
    /** @param {Block} block */
    const isItem = (block) =>
      block !== list && (block.content || block.tag === "li" || block.role === "listitem");
    const items = list.find(isItem).flatMap((item) => {
      const marker = ordered ? `${number}. ` : "- ";
      number += step;
      return merge(this.sections(item), (texts) =>
        prefixLines(texts.join("\n"), marker, " ".repeat(marker.length)),
      );
    });
    return merge(items, (texts) => texts.join("\n"));
  }
}

/** @param {Block} block */
function isRow({ element, tag }) {
  const { display, flexDirection } = getComputedStyle(element);
  return tag !== "" && (display === "table-row" || (display.endsWith("flex") && flexDirection === "row"));
}

/**
 * Makes one section of the texts of several. Frames follow it.
 * @param {Section[]} sections
 * @param {(texts: string[]) => string} join
 * @returns {Section[]}
 */
function merge(sections, join) {
  const texts = sections.filter(({ frame }) => frame === undefined).map(({ text }) => text);
  const frames = sections.filter(({ frame }) => frame !== undefined);
  return texts.length > 0 ? [{ text: join(texts) }, ...frames] : frames;
}
