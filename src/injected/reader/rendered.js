// Builds the tree of blocks from what the page shows.

import { attributeOf, hasAttribute, native } from "../sandbox/dom/native.js";
import { closestOf, isElement, isFrame, tagOf } from "../sandbox/dom/traversal.js";
import { isTextUnseen, isUnseen } from "../sandbox/dom/unseen.js";
import { normalizeSpace, wordSet } from "../sandbox/strings.js";
import { Block } from "./blocks.js";
import { asDataTable } from "./tables.js";

/** @import { Inline, Link } from "./blocks.js" */
/** @import { Sandbox } from "./main.js" */

/** @typedef {Omit<Inline, "text">} Format */

const SKIPPED_TAGS = wordSet("audio canvas head noscript object rp rt script style template video");
const CODE_TAGS = wordSet("code kbd samp tt");

/** A frame or an image this small counts visitors. */
const MAX_TRACKER_SIZE = 2;

/**
 * @param {Element} scope
 * @param {Sandbox} sandbox
 */
export function renderedBlocks(scope, sandbox) {
  const root = new Block(scope, "");
  const builder = new BlockBuilder(root, sandbox);
  builder.visit(scope, {});
  builder.endRun();
  return root;
}

/** Fills one block. */
class BlockBuilder {
  /** @type {Inline[]} */
  #run = [];

  /**
   * @param {Block} block
   * @param {Sandbox} sandbox
   */
  constructor(block, sandbox) {
    this.block = block;
    this.sandbox = sandbox;
  }

  /**
   * @param {Element} element
   * @param {Format} outer
   */
  visit(element, outer) {
    const tag = tagOf(element);
    const style = getComputedStyle(element);
    // A styled checkbox hides its input, and draws the state beside it.
    const isStyledBox =
      tag === "input" &&
      /^(checkbox|radio)$/.test(attributeOf(element, "type") ?? "") &&
      style.display !== "none";
    if (SKIPPED_TAGS.has(tag) || (!isStyledBox && isUnseen(element, style))) return;
    if (tag === "br") return this.#breakLine();
    const format = formatIn(element, outer);
    const isShown = style.visibility === "visible";
    if (isFrame(element)) {
      const content = /** @type {const} */ ({ kind: "frame", slot: this.sandbox.slotOf(element) });
      return isShown && !isTiny(element) && this.#append(Block.leaf(element, tag, content, []));
    }
    if (isCodeBlock(element, style)) return this.#append(this.#code(element));
    const atom = this.#atom(element, format);
    const isBlock = (!/^(inline|contents|ruby|math)/.test(style.display) && !isStyledBox) || tag === "text";
    if (!isBlock && !atom && !this.#wrapsBlocks(element)) {
      // Inline blocks stand apart even where the source has no space between them.
      const gap = style.display.startsWith("inline-") ? " " : "";
      this.#addText(gap, outer);
      this.#children(element, style, format);
      return this.#addText(gap, outer);
    }
    if (!isBlock && atom) return isShown && atom.text && this.#run.push(...spaced(atom));
    const inner = new BlockBuilder(new Block(element, tag), this.sandbox);
    if (!atom) inner.#children(element, style, format);
    else if (isShown && (atom.text || atom.isImage)) inner.#run.push(atom);
    inner.endRun();
    this.#append(asDataTable(inner.block) ?? inner.block);
  }

  /**
   * An inline element around blocks is kept as a block, since its name may tell what they are.
   * @param {Element} element
   */
  #wrapsBlocks(element) {
    const first = this.sandbox.childrenOf(element).find(isElement);
    return (
      first !== undefined &&
      /^(block|flex|grid|table|list-item|flow-root)$/.test(getComputedStyle(first).display)
    );
  }

  /**
   * What stands for an element whose children are not read.
   * @param {Element} element
   * @param {Format} format
   * @returns {Inline | undefined}
   */
  #atom(element, format) {
    const tag = tagOf(element);
    if (tag === "img" || (attributeOf(element, "role") === "img" && hasAttribute(element, "aria-label"))) {
      const alt = attributeOf(element, "alt") ?? attributeOf(element, "aria-label") ?? "";
      return { ...format, isImage: true, text: isTiny(element) && !alt ? "" : normalizeSpace(alt) };
    }
    if (tag === "math") {
      const source = native(element).querySelector("annotation")?.textContent ?? element.textContent;
      return { ...format, text: normalizeSpace(attributeOf(element, "alttext") ?? source) };
    }
    if (tag !== "input" && tag !== "select" && tag !== "textarea") return undefined;
    return { ...format, isControl: true, text: this.sandbox.valueOf(element) };
  }

  /**
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {Format} format
   */
  #children(element, style, format) {
    const isFolded = tagOf(element) === "details" && !hasAttribute(element, "open");
    /** @type {boolean | undefined} */
    let isHidden;
    for (const child of this.sandbox.childrenOf(element)) {
      if (isElement(child)) this.visit(child, format);
      else if (!(child instanceof Text) || isFolded) continue;
      else if (!child.data.trim() && !child.data.includes("\n")) this.#addText(" ", format);
      else if (child.data.trim() && (isHidden ??= isTextUnseen(element, style))) continue;
      else if (!child.data.includes("\n") || !/^(pre|break-spaces)/.test(style.whiteSpace))
        this.#addText(child.data, format);
      else
        child.data.split("\n").forEach((line, index) => {
          if (index > 0) this.#breakLine();
          this.#addText(line, format);
        });
    }
  }

  /**
   * @param {string} text
   * @param {Format} format
   */
  #addText(text, format) {
    if (text) this.#run.push({ ...format, text: text.replace(/\s+/g, " ") });
  }

  /** Two breaks in a row end a paragraph. */
  #breakLine() {
    if (this.#run.findLast(({ text }) => text !== " ")?.text === "\n") this.endRun();
    else this.#run.push({ text: "\n" });
  }

  /** @param {Element} element */
  #code(element) {
    /** @type {(each: Element) => string} */
    const textIn = (each) => {
      const style = getComputedStyle(each);
      if (tagOf(each) === "br") return "\n";
      const isAside =
        tagOf(each) === "button" ||
        (/\b(lineno|line-number)s?\b/.test(attributeOf(each, "class") ?? "") &&
          /^[\d\s]*$/.test(each.textContent));
      if (each !== element && (isAside || SKIPPED_TAGS.has(tagOf(each)) || isUnseen(each, style))) return "";
      const isShown = style.visibility === "visible";
      const pieces = this.sandbox
        .childrenOf(each)
        .map((node) => (isElement(node) ? textIn(node) : node instanceof Text && isShown ? node.data : ""));
      const text = pieces.join("");
      const isLine = /^(block|flex|table-row|list-item)$/.test(style.display);
      return isLine && !text.endsWith("\n") ? `${text}\n` : text;
    };
    const text = textIn(element)
      .replace(/^\s*\n/, "")
      .trimEnd();
    return Block.leaf(element, "pre", { kind: "code", language: languageOf(element) }, [{ text }]);
  }

  /** @param {Block} block */
  #append(block) {
    this.endRun();
    const isEmpty = block.content
      ? block.content.kind === "code" && !block.text
      : block.children.length === 0;
    // An empty cell keeps the next in its column.
    if (!isEmpty || /^t[dh]$/.test(block.tag) || /(cell|header)$/.test(block.role)) this.block.append(block);
  }

  endRun() {
    const inlines = this.#run;
    this.#run = [];
    if (inlines.some(({ text, isImage }) => isImage || text.replace(/[\s\u200b\ufeff]/g, "")))
      this.block.append(Block.leaf(this.block.element, "", { kind: "text", inlines }, inlines));
  }
}

/** @param {Inline} atom */
const spaced = (atom) => (atom.isControl ? [{ text: " " }, atom, { text: " " }] : [atom]);

/** @param {Element} element */
function isTiny(element) {
  const { width, height } = native(element).getBoundingClientRect();
  return Math.min(width, height) <= MAX_TRACKER_SIZE;
}

/**
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isCodeBlock(element, style) {
  if (tagOf(element) === "pre") return native(element).querySelector("p, h1, h2, table") === null;
  return tagOf(element) === "code" && style.display === "block" && style.whiteSpace.startsWith("pre");
}

/**
 * @param {Element} element
 * @param {Format} outer
 * @returns {Format}
 */
function formatIn(element, outer) {
  const tag = tagOf(element);
  if (element instanceof HTMLAnchorElement && element.href) return { ...outer, link: linkTo(element) };
  if (tag === "button" || attributeOf(element, "role") === "button") return { ...outer, isControl: true };
  if (tag === "del" || tag === "s" || tag === "strike") return { ...outer, isStruck: true };
  return CODE_TAGS.has(tag) ? { ...outer, isCode: true } : outer;
}

/**
 * @param {HTMLAnchorElement} anchor
 * @returns {Link}
 */
function linkTo({ href, hash, protocol }) {
  // A fragment that starts with a slash is a route of an application, and so another page.
  const isLocal =
    href.includes("#") && href.split("#")[0] === location.href.split("#")[0] && !/^#[/!]/.test(hash);
  return { url: isLocal || protocol === "javascript:" || protocol === "data:" ? "" : href };
}

/**
 * The language that a highlighter has noted on a block of code, on its `<code>` or on a wrapper.
 * @param {Element} element
 */
function languageOf(element) {
  const wrapper = closestOf(element, "[class*=language-], [class*=highlight-], [data-language], [data-lang]");
  for (const each of [native(element).querySelector("code"), element, wrapper]) {
    if (!each) continue;
    const classes = attributeOf(each, "class") ?? "";
    const named =
      attributeOf(each, "data-language") ??
      attributeOf(each, "data-lang") ??
      /(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|brush: ?|sourceCode )([\w+#-]+)/.exec(
        classes,
      )?.[1] ??
      /(?:^|\s)(rust|python|javascript|js|json|bash|sh|html|css|sql)(?:\s|$)/.exec(classes)?.[1];
    if (named && /^[\w+#-]{1,30}$/.test(named) && !/^(default|none|text)$/.test(named)) return named;
  }
  return "";
}
