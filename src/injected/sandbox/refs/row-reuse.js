// Detects that a row's nodes now show another item. In doubt it says that they do: a stale ref costs
// one more `map`, while a wrong guess deletes the wrong thing.

import { native } from "../dom/native.js";
import { contains, flatContains, matchesSelector } from "../dom/traversal.js";
import {
  actedOn,
  allPieces,
  hasDigit,
  hasLetter,
  isListRow,
  RowSnapshot,
  withoutNumbers,
  wordsOf,
} from "./rows.js";

/** @import { Peers, Row } from "./rows.js" */

/** Compares rows that were seen earlier with the page as it is now. */
export class RowReuseCheck {
  now = new RowSnapshot();
  /** @type {Map<Peers, Row[]>} */
  #emptied = new Map();
  /** @type {Map<Row, boolean>} */
  #unchanged = new Map();
  /** @type {Map<Peers, boolean>} */
  #settled = new Map();

  /**
   * Returns the row around `element` that now shows another item, if there is one.
   * @param {Element} element
   * @param {Row[]} rows What was around `element`, innermost first.
   */
  reusedRow(element, rows) {
    let named = false;
    for (const row of rows) {
      const repeated = isRepeated(row);
      if (!contains(row.node, element) && !flatContains(row.node, element)) return repeated ? row : undefined;
      // The innermost row with text identifies the item, so only that row is compared strictly.
      /** @type {boolean} */
      const strict = repeated && !named;
      if (!this.#isSameItem(row, strict)) return row;
      named ||= strict && row.texts.some(hasLetter);
    }
    return undefined;
  }

  /**
   * @param {Row} row
   * @param {boolean} strict
   */
  #isSameItem(row, strict) {
    if (!this.#unchanged.has(row)) {
      const pieces = row.flat ? this.now.row(row.node) : this.now.pieces(row.node);
      this.#unchanged.set(row, allPieces(pieces).join("\n") === allPieces(row).join("\n"));
    }
    if (this.#unchanged.get(row)) return true;
    const current = this.now.row(row.node);
    if (current.kind !== row.kind) return false;
    const texts = row.texts.filter(hasLetter);
    if (texts.length > 0) {
      const kept = keepsKey(row, texts, current);
      if (kept !== strict) return kept;
    } else if (strict && !actedOn.has(row.node) && !keepsLabelWords(row, current)) {
      return false;
    }
    return (
      !hasSwappedPieces(row, current, this.#isSettled(row.peers, current.peers)) &&
      !this.#wasRefilled(row, strict)
    );
  }

  /**
   * Whether the list has the rows that it had, each still under a name without a number.
   * @param {Peers} peers
   * @param {Peers} current
   */
  #isSettled(peers, current) {
    /** @param {Row} row */
    const keepsName = (row) => {
      const name = peers.unique(row.texts).find((text) => hasLetter(text) && !hasDigit(text));
      return name !== undefined && this.now.row(row.node).texts.includes(name);
    };
    if (!this.#settled.has(peers)) {
      this.#settled.set(peers, peers.rows.length === current.rows.length && peers.rows.every(keepsName));
    }
    return this.#settled.get(peers) === true;
  }

  /**
   * Whether this row and most others lost what told them apart, as when a list turns its page.
   * @param {Row} row
   * @param {boolean} strict
   */
  #wasRefilled(row, strict) {
    /** @param {Row} each */
    const isEmptied = (each) => {
      const left = new Set(allPieces(this.now.row(each.node)).map(withoutNumbers));
      return distinctivePieces(each).some((mark) => !left.has(withoutNumbers(mark)));
    };
    if (!isEmptied(row)) return false;
    let emptied = this.#emptied.get(row.peers);
    if (!emptied) {
      emptied = row.peers.rows.filter(
        (each) => !actedOn.has(each.node) && native(each.node).isConnected && isEmptied(each),
      );
      this.#emptied.set(row.peers, emptied);
    }
    const others = emptied.length - (actedOn.has(row.node) ? 0 : 1);
    return others >= (strict ? 1 : 2) && 2 * others >= row.peers.rows.length - 1;
  }
}

/**
 * Whether `row` is surely one of a list: by its markup, or because a peer has a like control.
 * @param {Row} row
 */
export function isRepeated(row) {
  if (isListRow(row.node)) return true;
  if (row.peers.rows.length < 2) return false;
  return row.labels.some((label) => {
    if (label === "") return row.peers.holders(label).length > 1 && row.texts.length > 0 && !isFormField(row);
    return row.peers.holders(label).length > 1 || templateWords(row).length > 0;
  });
}

/**
 * Whether `row` is one field with its caption, and perhaps an error message that goes once it is filled.
 * @param {Row} row
 */
function isFormField(row) {
  const field = "input:not([type=checkbox], [type=radio]), textarea, select";
  return (
    row.labels.length === 1 &&
    (matchesSelector(row.node, field) || native(row.node).querySelector(field) !== null)
  );
}

/**
 * The words that the labels of `row` share with those of most peers, such as "Delete".
 * @param {Row} row
 */
function templateWords(row) {
  const { peers } = row;
  return row.labels.flatMap(wordsOf).filter((word) => {
    const holders = peers.holders(word, "word").length;
    return holders > 1 && 2 * holders > peers.rows.length;
  });
}

/**
 * Whether the labels of `row` keep their distinctive words, such as "Bob" in "Delete Bob".
 * @param {Row} row
 * @param {Row} current
 */
function keepsLabelWords(row, current) {
  const template = templateWords(row);
  const left = new Set([...template, ...current.labels.flatMap(wordsOf)]);
  return (
    template.length === 0 ||
    row.peers
      .unique(row.labels)
      .flatMap(wordsOf)
      .every((word) => left.has(word))
  );
}

/**
 * Whether the text that names `row` is still there. Its numbers may change if the rest suffices.
 * @param {Row} row
 * @param {string[]} texts
 * @param {Row} current
 */
function keepsKey(row, texts, current) {
  const [key] = row.peers.unique(texts);
  if (key === undefined) return texts.every((text) => current.texts.includes(text));
  if (row.peers.rows.length === 1) {
    // With no peers to compare, any text may be the name, so only counters may change.
    return texts.every((text) => current.texts.includes(text) || (text !== key && hasDigit(text)));
  }
  if (current.texts.includes(key)) return true;
  const masked = withoutNumbers(key);
  const suffices = row.peers.holders(masked, "masked").length === 1;
  return suffices && current.texts.some((text) => withoutNumbers(text) === masked);
}

/**
 * The pieces that only `row` holds. Labels and numbers count only where it has nothing better,
 * since "Pause" and "3" pass from row to row.
 * @param {Row} row
 */
function distinctivePieces(row) {
  const marks = row.peers.unique([...row.texts.filter(hasLetter), ...row.values]);
  return marks.some(hasLetter) ? marks : row.peers.unique(allPieces(row)).filter((piece) => piece !== "");
}

/**
 * Whether a distinctive piece of `row` has moved to a peer, or a peer's has moved to it.
 * @param {Row} row
 * @param {Row} current
 * @param {boolean} settled The rows are in place, so equal numbers are counters that met.
 */
function hasSwappedPieces(row, current, settled) {
  /** @param {string} mark @param {Row} owner */
  const hasLeft = (mark, owner) => {
    const holders = settled && hasDigit(mark) ? [] : current.peers.holders(mark);
    return holders.length > 0 && holders.every((holder) => holder.node !== owner.node);
  };
  if (distinctivePieces(row).some((mark) => hasLeft(mark, row))) return true;
  return allPieces(current).some((piece) => {
    const [owner] = row.peers.holders(piece);
    return owner !== undefined && distinctivePieces(owner).includes(piece) && hasLeft(piece, owner);
  });
}
