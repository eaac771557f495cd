// Finds the rows of lists that an element belongs to. Frameworks reuse nodes for other rows, so a node
// alone does not say what a click on it would delete; yet labels, counters and statuses change in place.

import { isEditingHost, roleOf, WIDGET_ROLES } from "../aria/roles.js";
import { isCheckboxOrRadio, shownValue } from "../aria/states.js";
import { attributeOf, hasAttribute, native } from "../dom/native.js";
import { flatChildren, flatParent, isElement, tagOf } from "../dom/traversal.js";
import { normalizeSpace, wordSet } from "../strings.js";

/** A row is known by its first pieces of text, which also bounds the work for large elements. */
const MAX_PIECES = 40;

const ROW_ROLES = wordSet("row listitem option treeitem");
const IGNORED_TAGS = wordSet("script style template noscript option optgroup");

/**
 * @typedef {object} Pieces
 * @property {string[]} texts Text outside controls.
 * @property {string[]} labels The label of each control.
 * @property {string[]} values What fields hold.
 *
 * @typedef {Pieces & {node: Element, kind: string, peers: Peers, flat: boolean}} Row
 * An element among siblings of its kind. A `flat` row has no wrapper, and takes its neighbours' texts.
 */

/** @type {Pieces} */
const NO_PIECES = { texts: [], labels: [], values: [] };

/**
 * Elements that were acted on, and their ancestors. A change in them is expected, and no sign of reuse.
 * @type {WeakSet<Element>}
 */
export const actedOn = new WeakSet();

/** @param {Element} element */
export function markActedOn(element) {
  for (let each = /** @type {Element | null} */ (element); each; each = flatParent(each)) actedOn.add(each);
}

/** @param {string} text */
export const hasLetter = (text) => /\p{L}/u.test(text);

/** @param {string} text */
export const hasDigit = (text) => /\d/.test(text);

/** @param {string} text */
export const withoutNumbers = (text) => text.replace(/\d+(?:[.,:]\d+)*/g, "#");

/** @type {(text: string) => string[]} */
export const wordsOf = (text) => text.match(/[\p{L}\p{N}]+/gu) ?? [];

/** @param {Pieces} pieces */
export const allPieces = (pieces) => [...pieces.texts, ...pieces.labels, ...pieces.values];

/** @param {Element} element */
export function isListRow(element) {
  const tag = tagOf(element);
  return tag === "tr" || tag === "li" || ROW_ROLES.has(attributeOf(element, "role") ?? "");
}

/**
 * Whether the text of `element` is a label, which may toggle. That of a real link names a thing.
 * @param {Element} element
 */
function isControl(element) {
  const tag = tagOf(element);
  if (tag === "button" || tag === "summary") return true;
  if (!native(element).hasAttributes()) return tag === "a";
  if (tag === "a" && /^(#?$|javascript:)/.test(attributeOf(element, "href") ?? "")) return true;
  if (isListRow(element) || tag === "td") return false;
  return hasAttribute(element, "onclick") || WIDGET_ROLES.has(attributeOf(element, "role") ?? "");
}

/** Sibling rows of one kind, indexed by the pieces of text that they hold. */
export class Peers {
  /** @type {Row[]} */
  rows = [];
  /** @type {Record<string, Map<string, Row[]> | undefined>} */
  #indexes = {};

  /**
   * The rows that hold `piece`: as it stands, with numbers masked, or as a word of a label.
   * @param {string} piece
   * @param {"exact" | "masked" | "word"} form
   */
  holders(piece, form = "exact") {
    let index = this.#indexes[form];
    if (!index) {
      index = this.#indexes[form] = new Map();
      for (const row of this.rows) {
        const pieces = form === "word" ? row.labels.flatMap(wordsOf) : allPieces(row);
        for (const each of form === "masked" ? pieces.map(withoutNumbers) : pieces) {
          const rows = index.get(each);
          if (!rows) index.set(each, [row]);
          else if (rows.at(-1) !== row) rows.push(row);
        }
      }
    }
    return index.get(piece) ?? [];
  }

  /**
   * Those of `pieces` that only one row holds.
   * @param {string[]} pieces
   */
  unique(pieces) {
    return pieces.filter((piece) => this.holders(piece).length === 1);
  }
}

/** The page's rows at one moment. Each part is read when first asked for. */
export class RowSnapshot {
  /** @type {Map<Element, Pieces>} */
  #pieces = new Map();
  /** @type {Map<Element, Row>} */
  #rows = new Map();
  /** @type {Map<Element, Row[]>} */
  #around = new Map();

  /**
   * @param {Element} element
   * @returns {Pieces}
   */
  pieces(element) {
    let pieces = this.#pieces.get(element);
    if (!pieces) this.#pieces.set(element, (pieces = this.#read(element)));
    return pieces;
  }

  /**
   * @param {Element} element
   * @returns {Pieces}
   */
  #read(element) {
    const tag = tagOf(element);
    if (IGNORED_TAGS.has(tag)) return NO_PIECES;
    if (tag === "input" || tag === "textarea" || tag === "select" || isEditingHost(element)) {
      const role = roleOf(element);
      const label =
        attributeOf(element, "aria-label") ?? (role === "button" ? attributeOf(element, "value") : "");
      const value = tag === "select" ? "" : shownValue(element, role);
      return { texts: [], labels: [label ?? ""], values: value ? [value] : [] };
    }
    /** @type {Pieces} */
    const own = { texts: [], labels: [], values: [] };
    const alt = tag === "img" && attributeOf(element, "alt");
    if (alt) own.texts.push(alt);
    for (const child of flatChildren(element)) {
      if (own.texts.length + own.labels.length >= MAX_PIECES) break;
      const inner = this.#ofNode(child);
      // Skip the text of a nested list: its rows come and go while the outer row stays the same item.
      if (inner.labels.length === 0 || !isElement(child) || !isListRow(child)) own.texts.push(...inner.texts);
      own.labels.push(...inner.labels);
      own.values.push(...inner.values);
    }
    if (own.labels.length > 0 || !isControl(element)) return own;
    const label =
      attributeOf(element, "aria-label") ?? (own.texts.join(" ") || attributeOf(element, "title"));
    return { texts: [], labels: [label ?? ""], values: [] };
  }

  /** @param {Node} node */
  #ofNode(node) {
    if (isElement(node)) return this.pieces(node);
    const text = node instanceof Text && normalizeSpace(node.data);
    return text ? { texts: [text], labels: NO_PIECES.labels, values: NO_PIECES.values } : NO_PIECES;
  }

  /**
   * @param {Element} element
   * @returns {Row}
   */
  row(element) {
    const known = this.#rows.get(element);
    if (known) return known;
    const alone = !native(element).previousElementSibling && !native(element).nextElementSibling;
    const parent = alone ? null : flatParent(element);
    const drawn = parent ? flatChildren(parent) : [];
    const siblings = drawn.includes(element) ? drawn : [element];
    /** @type {Map<string, Peers>} */
    const kinds = new Map();
    /** @type {Map<Peers, number[]>} */
    const places = new Map();
    siblings.forEach((node, place) => {
      if (!isElement(node)) return;
      const kind = kindOf(node);
      const peers = kinds.get(kind) ?? new Peers();
      if (peers.rows.length === 0) places.set(peers, []);
      kinds.set(kind, peers);
      const { texts, labels, values } = this.pieces(node);
      const row = { texts, labels, values, node, kind, peers, flat: false };
      peers.rows.push(row);
      places.get(peers)?.push(place);
      this.#rows.set(node, row);
    });
    for (const [peers, at] of places) if (at.length > 1) this.#addNeighbourText(peers.rows, at, siblings);
    return this.row(element);
  }

  /**
   * Gives each control the text beside it, where equal controls alternate with text, as in a grid.
   * @param {Row[]} rows
   * @param {number[]} places Where each row stands among `siblings`.
   * @param {Node[]} siblings
   */
  #addNeighbourText(rows, places, siblings) {
    /** @type {Map<string, number[]>} */
    const twins = new Map();
    rows.forEach((row, index) => {
      if (row.texts.length > 0 || row.labels.length === 0 || tagOf(row.node) === "td") return;
      const label = row.labels.join();
      const group = twins.get(label);
      if (group) group.push(index);
      else twins.set(label, [index]);
    });
    for (const group of twins.values()) {
      if (group.length < 2) continue;
      const at = group.map((index) => places[index]);
      const textFollows = isCheckboxOrRadio(rows[group[0]].node);
      const beside = at.map((place, nth) => {
        const nodes = textFollows
          ? siblings.slice(place + 1, at[nth + 1])
          : siblings.slice((at[nth - 1] ?? Math.max(-1, 2 * place - at[1])) + 1, place).reverse();
        return nodes.slice(0, MAX_PIECES).flatMap((node) => this.#ofNode(node).texts);
      });
      if (beside.some((texts) => texts.length === 0)) continue;
      group.forEach((index, nth) => Object.assign(rows[index], { texts: beside[nth], flat: true }));
    }
  }

  /**
   * Returns `element` and each of its ancestors as a row, innermost first. Table cells are skipped.
   * @param {Element | null} element
   * @returns {Row[]}
   */
  around(element) {
    if (!element || element === document.body) return [];
    let rows = this.#around.get(element);
    if (!rows) {
      const outer = this.around(flatParent(element));
      rows = /^t[dh]$/.test(tagOf(element)) ? outer : [this.row(element), ...outer];
      this.#around.set(element, rows);
    }
    return rows;
  }
}

/**
 * A key for grouping siblings. Rows made by a loop share it; the parts of a hand-written page mostly do not.
 * @param {Element} element
 */
function kindOf(element) {
  if (isListRow(element)) return tagOf(element);
  const mark = attributeOf(element, "id") ?? attributeOf(element, "name") ?? "";
  return `${tagOf(element)} ${hasDigit(mark) ? "" : mark}`;
}

/**
 * The text that best tells `row` from its peers.
 * @param {Row} row
 * @param {(piece: string) => boolean} [isUsable]
 */
export function rowTitle(row, isUsable = () => true) {
  const own = row.peers.unique([...row.texts, ...row.values]).filter(isUsable);
  // The first cell of a row without peers may say no more than "1" or "open".
  if (row.peers.rows.length === 1 && tagOf(row.node) === "tr") return own.slice(0, 3).join(" ");
  return (
    own.find(hasLetter) ??
    (row.texts.filter(hasLetter).filter(isUsable).slice(0, 3).join(" ") || own[0]) ??
    ""
  );
}
