// Lines up the cells of a table whose cells span rows or columns.

/** Wider spans are an idiom for "the whole row", and pad nothing useful. */
const MAX_SPAN = 50;

/** Follows one table from its first row to its last. */
export class TableColumns {
  /** @type {number[]} For each column, how many more rows a cell from above covers. */
  #covered = [];

  /**
   * Puts the cells of the next row in their columns. A place that another cell spans is undefined.
   * @template {{element: Element}} Cell
   * @param {Cell[]} cells
   * @returns {(Cell | undefined)[]}
   */
  place(cells) {
    /** @type {(Cell | undefined)[]} */
    const row = [];
    for (const cell of cells) {
      const { colSpan, rowSpan } =
        cell.element instanceof HTMLTableCellElement ? cell.element : { colSpan: 1, rowSpan: 1 };
      while (this.#covered[row.length] > 0) row.push(undefined);
      for (let offset = 0; offset < Math.min(colSpan, MAX_SPAN); offset++) {
        this.#covered[row.length] = rowSpan;
        row.push(offset === 0 ? cell : undefined);
      }
    }
    this.#covered = this.#covered.map((rows) => rows - 1);
    return row.slice(0, row.findLastIndex(Boolean) + 1);
  }
}
