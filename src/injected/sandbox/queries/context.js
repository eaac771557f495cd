// Says in which row and column an entry of the map stands, where its own words do not tell it apart.

import { accessibleName } from "../aria/names.js";
import { attributeOf, native } from "../dom/native.js";
import { closestOf, matchesSelector } from "../dom/traversal.js";
import { isRepeated } from "../refs/row-reuse.js";
import { isListRow, rowTitle } from "../refs/rows.js";
import { normalizeSpace, truncate } from "../strings.js";

/** @import { Row } from "../refs/rows.js" */

/**
 * @typedef {object} Item
 * @property {Element} element
 * @property {{tag: string, role: string, name: string, hint?: unknown, placeholder?: string, value?: string, row?: string}} entry
 * @property {Row[]} rows What is around the element, innermost first.
 * @property {number} next The rows before this index are used up.
 */

const CELL = "td, [role=gridcell], [role=cell]";

/**
 * The heading of the column that `cell` is in, or "".
 * @param {Element} cell
 * @param {Map<Element, {name: string, index: string | null}[]>} known The headings of each grid met so far.
 */
function columnOf(cell, known) {
  if (cell instanceof HTMLTableCellElement) {
    const head = cell.closest("table")?.rows[0];
    if (!head || head === cell.parentElement) return "";
    let start = 0;
    for (let before = cell.previousElementSibling; before; before = before.previousElementSibling)
      start += before instanceof HTMLTableCellElement ? before.colSpan : 0;
    const heading = [...head.cells].find((each) => (start -= each.colSpan) < 0);
    return heading?.matches("th, thead td") ? normalizeSpace(heading.innerText) : "";
  }
  const grid = closestOf(cell, "[role=grid], [role=treegrid], [role=table]");
  if (!grid) return "";
  const headings =
    known.get(grid) ??
    [...native(grid).querySelectorAll("[role=columnheader]")].map((each) => ({
      name: accessibleName(each),
      index: attributeOf(each, "aria-colindex"),
    }));
  known.set(grid, headings);
  const index = attributeOf(cell, "aria-colindex");
  const place = [...(native(cell).parentElement?.children ?? [])].indexOf(cell);
  return (index ? headings.findLast((each) => each.index === index) : headings[place])?.name ?? "";
}

/**
 * Gives a grid's cell, or a field without a name in a table, its row and column.
 * @param {Item} item
 * @param {Parameters<typeof columnOf>[1]} headings
 */
function addCellContext(item, headings) {
  const { element, entry, rows } = item;
  const isField = entry.name === "" && matchesSelector(element, "input, select, textarea");
  const cell = entry.role === "gridcell" ? element : isField && closestOf(element, CELL);
  const index = cell ? rows.findIndex(({ node }) => matchesSelector(node, "tr, [role=row]")) : -1;
  if (!cell || index < 0) return;
  const title = rowTitle(rows[index], (piece) => piece !== entry.value);
  const parts = [title === entry.name ? "" : title, columnOf(cell, headings)].filter(Boolean);
  entry.row = parts.map((part) => truncate(part, 60)).join(", ") || undefined;
  item.next = index + 1;
}

/**
 * Adds the title of the nearest row that tells a twin apart, preferring a row of a list.
 * @param {Item} twin
 * @param {Map<Row, number>} holders How many of the twins each row holds.
 * @param {number} total How many twins there are.
 * @param {boolean} first
 */
function addRowTitle(twin, holders, total, first) {
  const { entry, rows } = twin;
  /** Whether `piece` is from the row of another twin. @type {(piece: string, index: number) => boolean} */
  const isForeign = (piece, index) =>
    rows
      .slice(0, index)
      .some((own) => own.peers.holders(piece).some((row) => row !== own && holders.has(row)));
  /** @param {(row: Row) => boolean} fits */
  const take = (fits) => {
    for (let index = twin.next; index < rows.length; index++) {
      const row = rows[index];
      // What holds all the twins tells none of them apart.
      if (holders.get(row) === total) break;
      if (row.texts.length + row.values.length === 0) continue;
      // A row that goes by this field's own value needs no other name, and that of the list would mislead.
      if (entry.value && isListRow(row.node) && truncate(rowTitle(row), 100) === entry.value) return true;
      const isShared = (holders.get(row) ?? 0) > 1;
      const title = truncate(
        rowTitle(row, (piece) => piece !== entry.value && !(isShared && isForeign(piece, index))),
        60,
      );
      if (!title || [entry.name, entry.row].includes(title) || !fits(row)) continue;
      entry.row = entry.row ? `${entry.row}, ${title}` : title;
      twin.next = index + 1;
      return true;
    }
    return false;
  };
  if (!take(isRepeated)) take((row) => first || row.peers.rows.length > 1);
}

/**
 * Sets the `row` of each entry that needs one.
 * @param {Item[]} items
 */
export function addContexts(items) {
  const headings = new Map();
  for (const item of items) addCellContext(item, headings);
  let twins = items;
  // Rows of different lists may read the same too, so a second round adds the title of the outer row.
  for (let round = 0; round < 2; round++) {
    const alike = Map.groupBy(twins, ({ entry }) =>
      [entry.tag, entry.role, entry.name, entry.hint, entry.placeholder, entry.row].join("\n"),
    );
    const groups = [...alike.values()].filter((group) => group.length > 1);
    for (const group of groups) {
      /** @type {Map<Row, number>} */
      const holders = new Map();
      for (const { rows } of group) for (const row of rows) holders.set(row, (holders.get(row) ?? 0) + 1);
      for (const twin of group) addRowTitle(twin, holders, group.length, round === 0);
    }
    twins = groups.flat();
  }
}
