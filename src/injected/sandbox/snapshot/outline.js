// Walks the page in reading order, and makes the lines of a snapshot.

import { accessibleName } from "../aria/names.js";
import { roleOf } from "../aria/roles.js";
import { attributeOf, hasAttribute, native } from "../dom/native.js";
import { TableColumns } from "../dom/table.js";
import { renderedText, TEXTLESS_TAGS } from "../dom/text.js";
import { flatChildren, flatParent, forEachFlatChild, isElement, isFrame, tagOf } from "../dom/traversal.js";
import { hasIconFont, isMasked, isPutAway } from "../dom/unseen.js";
import { isVisible } from "../dom/visibility.js";
import { pinElement } from "../refs/slots.js";
import { normalizeSpace, wordSet } from "../strings.js";
import { absorbName, controlWords, squeeze } from "./controls.js";
import { Flow, isText, newLine, quote, soleText } from "./lines.js";
import { asContainer, asHeading, asListItem, asRow, CONTAINER_ROLES, joinShort } from "./shapes.js";

/** @import { Control, Controls } from "./controls.js" */
/** @import { Line, Part } from "./lines.js" */
/** @import { Clip } from "./viewport.js" */

/**
 * @typedef {object} Context What an element passes down to those inside it.
 * @property {boolean} [inert]
 * @property {boolean} [mute] Only controls are printed.
 * @property {string} [spoken] The squeezed name of the control that this text labels.
 * @property {Clip} [clip] With `--viewport`, the part of it that can show this element.
 * @property {TableColumns} [columns]
 * @property {{next: number, step: number}} [numbering] Of the ordered list around.
 */

/** What is inside these is a fallback, or a value that is printed as one. */
const OPAQUE_TAGS = wordSet("audio canvas input meter progress select video");

const TABLE_PARTS = wordSet("td th tr");

const CELLS = "[role$=cell], [role$=header]";

export class Outline {
  /** @type {Element | undefined} It has been printed ahead of its place. */
  skipped;

  /**
   * @param {Controls} controls
   * @param {(element: Element) => boolean} isBehindModal
   */
  constructor(controls, isBehindModal) {
    this.controls = controls;
    this.isBehindModal = isBehindModal;
  }

  /**
   * The lines of `element` itself.
   * @param {Element} element
   * @param {Context} context
   */
  linesOf(element, context) {
    const flow = new Flow();
    this.#visit(element, flow, context);
    return flow.finish();
  }

  /**
   * @param {Element} element
   * @param {Flow} flow
   * @param {Context} outer
   */
  #visit(element, flow, outer) {
    if (element === this.skipped) return;
    const tag = tagOf(element);
    const style = getComputedStyle(element);
    const { display } = style;
    const control = this.controls.byElement.get(element);
    const isHolder = this.controls.holders.has(element);
    // The cells and rows of a large table are most of a page, and are drawn as the table is.
    const isBare = TABLE_PARTS.has(tag) && !native(element).hasAttributes();
    const isDrawn =
      display === "contents" || (isBare ? display !== "none" : native(element).checkVisibility());
    if (!control && !isHolder && (!isDrawn || TEXTLESS_TAGS.has(tag))) return;
    if (tag === "br") return flow.endLine();
    const isSame = isBare && isDrawn && !outer.clip && !this.controls.labels.has(element);
    const context = isSame ? outer : this.#enter(element, style, outer, isDrawn);
    if (isFrame(element)) return control && this.#addFrame(element, control, flow, context);
    const isBlock = !/^(inline|contents|ruby|math|none)/.test(display) || (tag === "text" && !control);
    // Inline blocks stand apart even where the source has no space between them.
    const separate = () =>
      isBlock ? flow.endLine() : display.startsWith("inline-") && flow.addText(" ", false);
    separate();
    if (control) this.#addControl(element, control, style, flow, context);
    else this.#addElement(element, style, flow, context);
    separate();
  }

  /**
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {Context} outer
   * @param {boolean} isDrawn
   * @returns {Context}
   */
  #enter(element, style, outer, isDrawn) {
    const isHidden =
      !isDrawn || attributeOf(element, "hidden") === "until-found" || isPutAway(element, style);
    return {
      ...outer,
      inert: outer.inert || hasAttribute(element, "inert"),
      mute: outer.mute || isHidden || isDecoration(element, style),
      spoken: this.controls.labels.get(element) ?? outer.spoken,
      clip: outer.clip?.inside(element, style),
    };
  }

  /**
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {Flow} flow
   * @param {Context} context
   */
  #addElement(element, style, flow, context) {
    const tag = tagOf(element);
    if (tag === "td" && !hasAttribute(element, "role"))
      return this.#addChildren(element, style, flow, context);
    const role = roleOf(element);
    if (role === "img" || tag === "svg" || role === "progressbar" || role === "meter")
      this.#addGraphic(element, role, flow, context);
    if (OPAQUE_TAGS.has(tag) && !this.controls.holders.has(element)) return;
    if (tag === "math" && !this.controls.holders.has(element)) {
      const text = attributeOf(element, "alttext") ?? normalizeSpace(renderedText(element));
      return this.#addText(text, element, element, style, flow, context);
    }
    if (role === "row") {
      const { cells, lines } = this.#row(element, context);
      return flow.addLines(lines ?? cells);
    }
    const isSideBySide = style.display === "flex" && style.flexDirection === "row";
    const isShaped = CONTAINER_ROLES.has(role) || /^(heading|listitem|deletion)$/.test(role) || tag === "pre";
    if (!isShaped && !isSideBySide) return this.#addChildren(element, style, flow, context);
    // An item takes its number whether or not it is printed.
    const { numbering } = context;
    const number = role === "listitem" && numbering ? numbering.next : undefined;
    if (numbering && number !== undefined) numbering.next += numbering.step;
    const lines = this.#inner(element, style, context);
    if (lines.length === 0) return;
    const struck = role === "deletion" && lines.length === 1 && soleText(lines[0]);
    if (struck) flow.addElement({ ...lines[0].parts[0], text: struck, words: `deleted ${quote(struck)}` });
    else if (role === "heading") flow.addLines(asHeading(element, lines));
    else if (role === "listitem") flow.addLines(asListItem(lines, number));
    else if (CONTAINER_ROLES.has(role)) flow.addLines(asContainer(element, role, lines));
    else if (tag === "pre") flow.addLines(asContainer(element, "code", lines));
    else flow.addLines(lines.some((line) => line.parts.some(isText)) ? joinShort(lines) : lines);
  }

  /**
   * @param {Element} element
   * @param {string} role
   * @param {Flow} flow
   * @param {Context} context
   */
  #addGraphic(element, role, flow, context) {
    if (context.mute || !this.#isInView(element, context)) return;
    if (getComputedStyle(element).visibility !== "visible" || attributeOf(element, "aria-hidden") === "true")
      return;
    const text = accessibleName(element, role);
    const isGauge = role === "progressbar" || role === "meter";
    if (!isGauge && (!text || context.spoken?.includes(squeeze(text)))) return;
    const value = ["aria-valuetext", "aria-valuenow", "value"]
      .map((name) => attributeOf(element, name))
      .find(Boolean);
    const words = [isGauge ? role : "img", text && quote(text), value && `value=${quote(value)}`];
    flow.addElement({ text, words: words.filter(Boolean).join(" "), inert: this.#isInert(element, context) });
  }

  /**
   * @param {Element} element
   * @param {Control} control
   * @param {CSSStyleDeclaration} style
   * @param {Flow} flow
   * @param {Context} context
   */
  #addControl(element, control, style, flow, context) {
    /** @type {(hasContent: boolean) => Part} */
    const part = (hasContent) => ({
      text: control.name,
      words: controlWords(element, control, hasContent),
      slot: control.slot,
      inert: this.#isInert(element, context),
    });
    const isLeaf =
      !this.controls.holders.has(element) &&
      (control.speaksContent ||
        (control.isField && control.role !== "listbox") ||
        OPAQUE_TAGS.has(control.tag));
    const row = control.role === "row" ? this.#row(element, context, part(true)) : undefined;
    if (row?.lines) return flow.addLines(row.lines);
    const inner = isLeaf ? [] : (row?.cells ?? this.#inner(element, style, context));
    const lines = absorbName(control, inner);
    if (lines.length > 0) flow.addLines([newLine("", [part(true)], lines)]);
    else if (this.#isInView(element, context)) flow.addElement(part(false));
  }

  /**
   * @param {Element} element
   * @param {Control} control
   * @param {Flow} flow
   * @param {Context} context
   */
  #addFrame(element, { name }, flow, context) {
    if (!this.#isInView(element, context)) return;
    const line = newLine(name ? `iframe ${quote(name)}` : "iframe");
    flow.addLines([{ ...line, frame: pinElement(element).slot, inert: this.#isInert(element, context) }]);
  }

  /**
   * Gives the row as one line, if it can be one, and what is in its cells as it stands.
   * @param {Element} element
   * @param {Context} context
   * @param {Part} [control]
   */
  #row(element, context, control) {
    /** @type {{element: Element, lines: Line[]}[]} */
    const found = [];
    /** @param {Element} cell */
    const add = (cell) => {
      // A grid may keep the cells of its pinned and its scrolling columns in wrappers.
      const isWrapper =
        tagOf(cell) === "div" &&
        !this.controls.byElement.has(cell) &&
        !cell.matches(CELLS) &&
        cell.querySelector(CELLS);
      if (isWrapper) return forEachFlatChild(cell, add);
      const lines = this.linesOf(cell, context);
      if (lines.length > 0 || (isVisible(cell) && (tagOf(cell) !== "div" || cell.matches(CELLS))))
        found.push({ element: cell, lines });
    };
    forEachFlatChild(element, add);
    const hasLooseText =
      tagOf(element) !== "tr" &&
      flatChildren(element).some(
        (node) => !isElement(node) && node.nodeValue?.trim() && node instanceof Text,
      );
    if (hasLooseText) return { cells: this.#inner(element, getComputedStyle(element), context) };
    const cells = (context.columns?.place(found) ?? found).map((cell) => cell?.lines ?? []);
    return { cells: cells.flat(), lines: asRow(cells, control) };
  }

  /**
   * The lines of what is inside `element`.
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {Context} context
   */
  #inner(element, style, context) {
    const flow = new Flow();
    this.#addChildren(element, style, flow, context);
    return flow.finish();
  }

  /**
   * @param {Element} element
   * @param {CSSStyleDeclaration} style
   * @param {Flow} flow
   * @param {Context} outer
   */
  #addChildren(element, style, flow, outer) {
    const tag = tagOf(element);
    let context = outer;
    if (tag === "table") context = { ...outer, columns: new TableColumns() };
    else if (tag === "ul") context = { ...outer, numbering: undefined };
    else if (element instanceof HTMLOListElement) context = { ...outer, numbering: numberingOf(element) };
    const isFolded = tag === "details" && !hasAttribute(element, "open");
    for (const child of flatChildren(element)) {
      if (isElement(child)) this.#visit(child, flow, context);
      else if (child instanceof Text && !isFolded)
        this.#addText(child.data, child, element, style, flow, context);
    }
  }

  /**
   * @param {string} text
   * @param {Node} node
   * @param {Element} parent
   * @param {CSSStyleDeclaration} style The parent's.
   * @param {Flow} flow
   * @param {Context} context
   */
  #addText(text, node, parent, style, flow, context) {
    if (context.mute) return;
    const hasWords = text.trim() !== "";
    if (hasWords && (style.visibility !== "visible" || isMasked(style) || !this.#isInView(node, context)))
      return;
    if (hasWords && context.spoken?.includes(squeeze(text))) return flow.addText(" ", false);
    const inert = hasWords && this.#isInert(parent, context);
    if (!/\n|\s\s/.test(text) || !/^(pre|break-spaces)/.test(style.whiteSpace))
      return flow.addText(text, inert);
    text.split("\n").forEach((line, index) => {
      if (index > 0) flow.endLine();
      flow.addText(line, this.#isInert(parent, context), true);
    });
  }

  /**
   * @param {Element} element
   * @param {Context} context
   */
  #isInert(element, context) {
    return context.inert || this.isBehindModal(element);
  }

  /**
   * @param {Node} node
   * @param {Context} context
   */
  #isInView(node, { clip }) {
    return !clip || clip.shows(node);
  }
}

/** @param {HTMLOListElement} list */
function numberingOf(list) {
  const first = list.reversed && !hasAttribute(list, "start") ? list.children.length : list.start;
  return { next: first, step: list.reversed ? -1 : 1 };
}

/**
 * Whether `element` is hidden from screen readers as an icon, or as the twin of a text that they read.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function isDecoration(element, style) {
  if (attributeOf(element, "aria-hidden") !== "true") return false;
  if (hasIconFont(style)) return true;
  const parent = style.display.startsWith("inline") && flatParent(element);
  const own = parent && squeeze(native(element).textContent);
  if (!own) return false;
  const rest = squeeze(native(parent).textContent).replace(own, "");
  return rest !== "" && (rest.includes(own) || !/[\p{L}\p{N}]/u.test(own));
}
