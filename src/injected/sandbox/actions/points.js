// The points of an element at which a pointer may be aimed.

import { boxesOf } from "../dom/geometry.js";
import { outlinePoints } from "../dom/shapes.js";

/** @import { Point } from "../dom/geometry.js" */

/** The points of a box to try first, as fractions of its size, starting with the middle. */
const CANDIDATE_OFFSETS = [
  [0.5, 0.5],
  [0.25, 0.5],
  [0.75, 0.5],
  [0.5, 0.2],
  [0.5, 0.8],
  [0.05, 0.5],
  [0.95, 0.5],
];

/** The lines of a grid over a box, from the middle out to the edges. */
const GRID_LINES = [0.5, 0.35, 0.65, 0.15, 0.85, 0.02, 0.98];
const GRID_OFFSETS = GRID_LINES.flatMap((down) => GRID_LINES.map((across) => [across, down]));

/** How many of an element's pieces of text are tried. */
const MAX_TEXTS = 20;

/**
 * @param {DOMRect} box
 * @param {number[][]} offsets Fractions of the part of the box that lies in the viewport.
 * @returns {Point[]}
 */
function pointsIn(box, offsets) {
  const left = Math.max(box.left, 0);
  const top = Math.max(box.top, 0);
  const width = Math.min(box.right, innerWidth) - left;
  const height = Math.min(box.bottom, innerHeight) - top;
  if (width < 1 || height < 1) return [];
  return offsets.map(([across, down]) => ({
    x: Math.floor(left + width * across),
    y: Math.floor(top + height * down),
  }));
}

/**
 * A few points of `element` that lie in the viewport.
 * @param {Element} element
 */
export function candidatePoints(element) {
  return boxesOf(element).flatMap((box) => pointsIn(box, CANDIDATE_OFFSETS));
}

/**
 * Many points of `element` that lie in the viewport, best first: its middle, its text, its strokes, and
 * then a grid. Each is worked out only when it is asked for.
 * @param {Element} element
 * @returns {Generator<Point>}
 */
export function* allPoints(element) {
  const [middle, ...others] = candidatePoints(element);
  if (!middle) return;
  yield middle;
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  for (let count = 0; count < MAX_TEXTS && texts.nextNode(); count++) {
    range.selectNode(texts.currentNode);
    const [line] = range.getClientRects();
    if (line) yield* pointsIn(line, [[0.5, 0.5]]);
  }
  yield* others;
  if (element instanceof SVGElement) yield* outlinePoints(element);
  for (const box of boxesOf(element)) yield* pointsIn(box, GRID_OFFSETS);
}
