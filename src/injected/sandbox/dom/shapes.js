// Where SVG strokes and the areas of image maps are drawn, which their client rectangles do not tell.

import { rootOf } from "./traversal.js";

/** @import { Point } from "./geometry.js" */

/** How many points are taken along an outline. */
const OUTLINE_POINTS = 16;

/**
 * The image that shows an `<area>`, or else `element` itself.
 * @param {Element} element
 * @returns {Element}
 */
export function imageOrSelf(element) {
  const map = element instanceof HTMLAreaElement && element.closest("map");
  if (!map) return element;
  const images = [...rootOf(map).querySelectorAll("img")];
  return images.find((image) => [`#${map.name}`, `#${map.id}`].includes(image.useMap)) ?? element;
}

/** @param {HTMLAreaElement} area */
const coordsOf = (area) => (area.coords.match(/-?[\d.]+/g) ?? []).map(Number);

/**
 * The area of an image's map at a point of the viewport. Firefox's hit test gives only the image.
 * @param {HTMLImageElement} image
 * @param {Point} point
 */
export function areaAt(image, point) {
  const areas = [...rootOf(image).querySelectorAll("area")].filter((area) => imageOrSelf(area) === image);
  const box = image.getBoundingClientRect();
  const [x, y] = [point.x - box.x - image.clientLeft, point.y - box.y - image.clientTop];
  return areas.find((area) => {
    const coords = coordsOf(area);
    if (/^circ/i.test(area.shape)) return Math.hypot(x - coords[0], y - coords[1]) <= coords[2];
    if (/^poly/i.test(area.shape))
      return new OffscreenCanvas(1, 1)
        .getContext("2d")
        ?.isPointInPath(new Path2D(`M${coords.join(" ")}Z`), x, y);
    const [{ left, top, right, bottom }] = areaBoxes(area);
    return point.x >= left && point.x <= right && point.y >= top && point.y <= bottom;
  });
}

/**
 * The box around an area of an image map, or none if its image is hidden.
 * @param {HTMLAreaElement} area
 */
export function areaBoxes(area) {
  const image = imageOrSelf(area);
  if (image === area || !image.checkVisibility({ visibilityProperty: true })) return [];
  const box = image.getBoundingClientRect();
  const numbers = coordsOf(area);
  if (/^default$/i.test(area.shape) || numbers.length < 3) return [box];
  const [x, y, radius] = numbers;
  const corners = /^circ/i.test(area.shape) ? [x - radius, y - radius, x + radius, y + radius] : numbers;
  const [xs, ys] = [0, 1].map((axis) => corners.filter((_, index) => index % 2 === axis));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  const origin = { x: box.x + image.clientLeft, y: box.y + image.clientTop };
  return [new DOMRect(origin.x + left, origin.y + top, Math.max(...xs) - left, Math.max(...ys) - top)];
}

/**
 * The box of a straight line with its stroke. Without the stroke it has no height, or no width.
 * @param {SVGGeometryElement} shape
 */
export function strokeBoxes(shape) {
  const { x, y, width, height } = shape.getBoundingClientRect();
  const { stroke, strokeWidth } = getComputedStyle(shape);
  const matrix = shape.getScreenCTM();
  if (stroke === "none" || !matrix || width + height === 0) return [];
  const thickness = parseFloat(strokeWidth) * Math.hypot(matrix.a, matrix.b);
  return [new DOMRect(x - thickness / 2, y - thickness / 2, width + thickness, height + thickness)];
}

/**
 * Points on the outlines of the SVG shapes that `element` is or holds, starting half way along each.
 * @param {SVGElement} element
 * @returns {Generator<Point>}
 */
export function* outlinePoints(element) {
  for (const shape of [element, ...element.querySelectorAll("*")].slice(0, OUTLINE_POINTS)) {
    if (!(shape instanceof SVGGeometryElement) || !shape.checkVisibility()) continue;
    const [length, matrix] = [shape.getTotalLength(), shape.getScreenCTM()];
    for (let step = 0; matrix && length > 0 && step < OUTLINE_POINTS; step++) {
      const part = (0.5 + (step + 0.25) / OUTLINE_POINTS) % 1;
      const { x, y } = shape.getPointAtLength(length * part).matrixTransform(matrix);
      yield { x: Math.round(x), y: Math.round(y) };
    }
  }
}
