// Tells a table of data from one that lays a page out.

import { TableColumns } from "../sandbox/dom/table.js";
import { Block } from "./blocks.js";

/** @import { Inline } from "./blocks.js" */

/** A cell with more paragraphs than this holds a text, and no datum. */
const MAX_CELL_LEAVES = 8;

/** @param {Block} block */
const isHeader = (block) => block.tag === "th" || block.role === "columnheader";

/** @param {Block} block */
const isCell = (block) => /^t[dh]$/.test(block.tag) || /(cell|header)$/.test(block.role);

/**
 * What a cell holds, on one line.
 * @param {Block} cell
 * @returns {Inline[]}
 */
function inlinesOf(cell) {
  return cell
    .leaves()
    .flatMap(({ content, text }) => [
      ...(content?.kind === "text" ? content.inlines : [{ text, isCode: true }]),
      { text: " " },
    ]);
}

/**
 * If `block` is a table of data, the block that has its rows as one leaf.
 * @param {Block} block
 */
export function asDataTable(block) {
  if (block.role ? !/^(table|grid|treegrid)$/.test(block.role) : block.tag !== "table") return undefined;
  const rowBlocks = block.find((each) => each.tag === "tr" || each.role === "row");
  const rows = rowBlocks.map((row) => row.find(isCell));
  const hasHeader =
    rows.length > 0 && rows[0].some(isHeader) && rows[0].every((cell) => isHeader(cell) || !cell.length);
  const hasLabels = rows.some((row) => row.some(isHeader));
  /** @param {Block} cell */
  const holdsDatum = (cell) => {
    const leaves = cell.leaves();
    /** @param {Block} leaf */
    const fits = ({ content, text }) =>
      content?.kind === "text" || (content?.kind === "code" && !text.includes("\n"));
    return leaves.every(fits) && (hasHeader || leaves.length <= (hasLabels ? 4 : 1) * MAX_CELL_LEAVES);
  };
  const isGrid =
    rows.filter((row) => row.filter((cell) => cell.children.length > 0).length > 1).length >
    (hasHeader ? 0 : 1);
  const cells = rows.flat();
  const isInCells = rowBlocks.every(
    (row, index) => row.length === rows[index].reduce((sum, cell) => sum + cell.length, 0),
  );
  if (!isGrid || !isInCells || !cells.every(holdsDatum)) return undefined;
  const columns = new TableColumns();
  const grid = rows.map((row) => columns.place(row).map((cell) => (cell ? inlinesOf(cell) : [])));
  const table = new Block(block.element, "div");
  // A caption, or a grid's own bar of tools and pages, stands outside the rows.
  const isRow = new Set(rowBlocks);
  for (const each of block.find((inner) => isRow.has(inner) || inner.content))
    if (!isRow.has(each)) table.append(each);
  table.append(Block.leaf(block.element, "table", { kind: "table", rows: grid, hasHeader }, grid.flat(2)));
  return table;
}
