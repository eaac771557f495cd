// Turns the lines inside a heading, a list item, a row or a container into the lines that stand for it.

import { accessibleName } from "../aria/names.js";
import { attributeOf } from "../dom/native.js";
import { referencedElements, tagOf } from "../dom/traversal.js";
import { isVisible } from "../dom/visibility.js";
import { wordSet } from "../strings.js";
import { isPlain, isText, newLine, quote, soleText } from "./lines.js";

/** @import { Line, Part } from "./lines.js" */

/** Roles that have a line of their own, with their content below it. */
export const CONTAINER_ROLES = wordSet(`alert alertdialog article banner blockquote complementary contentinfo
  dialog form grid group log main menu menubar navigation radiogroup region search status table tablist tabpanel
  toolbar tooltip tree treegrid`);

/** Several short lines that the page shows side by side are joined, up to these sizes. */
const MAX_JOINED = { lines: 6, characters: 200 };

/** A cell with more lines than this lays the page out, and holds no datum. */
const MAX_CELL_LINES = 12;

/**
 * The parts of `lines` in one list, or undefined if they hold a table or a frame.
 * @param {Line[]} lines
 * @returns {Part[] | undefined}
 */
function flatten(lines) {
  const parts = [];
  for (const line of lines) {
    const inner = line.cells || line.frame !== undefined ? undefined : flatten(line.children);
    if (!inner) return undefined;
    parts.push(...line.parts, ...inner);
  }
  return parts;
}

/**
 * Makes one line of a few short ones.
 * @param {Line[]} lines
 */
export function joinShort(lines) {
  if (lines.length < 2 || lines.length > MAX_JOINED.lines || !lines.every(isPlain)) return lines;
  const parts = lines.flatMap((line) => line.parts);
  const length = parts.reduce((sum, part) => sum + part.text.length, 0);
  return length <= MAX_JOINED.characters ? [newLine("", parts)] : lines;
}

/**
 * @param {Element} element
 * @param {Line[]} lines
 */
export function asHeading(element, lines) {
  const [level] = /[1-9]/.exec(attributeOf(element, "aria-level") ?? tagOf(element)) ?? [2];
  const parts = flatten(lines);
  return [parts ? newLine(`h${level}`, parts) : newLine(`h${level}`, [], lines)];
}

/**
 * @param {Line[]} lines
 * @param {number} [number] Its number in an ordered list.
 */
export function asListItem(lines, number) {
  const [first, ...rest] = joinShort(lines);
  const marker = number === undefined ? "*" : `${number}.`;
  if (first.cells || first.frame !== undefined || first.children.length > 0) return [first, ...rest];
  // A list of links reads as well without its markers.
  const isBare = first.head === "" && first.parts.length === 1 && !isText(first.parts[0]);
  return [{ ...first, head: isBare ? "" : `${marker} ${first.head}`.trim(), children: rest, isItem: true }];
}

/**
 * @param {Line[][]} cells
 * @param {Part} [control] The row itself, if it can be operated.
 * @returns {Line[] | undefined} Undefined where the table only lays the page out.
 */
export function asRow(cells, control) {
  const filled = cells.filter((cell) => cell.length > 0).length;
  if (filled === 0 || (filled === 1 && cells.length <= 2)) return undefined;
  const flat = cells.map((cell) => (cell.length > MAX_CELL_LINES ? undefined : flatten(cell)));
  if (!flat.every((cell) => cell !== undefined)) return undefined;
  return [{ ...(control ? newLine("", [control]) : newLine("row")), cells: flat }];
}

/**
 * @param {Element} element
 * @param {string} role
 * @param {Line[]} lines
 */
export function asContainer(element, role, lines) {
  if (role === "table" && !lines.some((line) => line.cells)) return lines;
  // A name that the page shows is printed where it stands.
  const isShown = referencedElements(element, "aria-labelledby").some(isVisible);
  let name = isShown ? "" : accessibleName(element, role);
  if (name && soleText(lines[0]) === name && lines.length > 1) lines = lines.slice(1);
  else if (lines[0].parts.some((part) => part.text === name)) name = "";
  if (role === "group" && !name && !isShown) return lines;
  if (name) return [{ ...newLine(`${role} ${quote(name)}`, [], lines), name }];
  return [lines.length === 1 && isPlain(lines[0]) ? newLine(role, lines[0].parts) : newLine(role, [], lines)];
}
