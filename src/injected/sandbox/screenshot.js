// Measures the page for a screenshot, hides the screenshot from the page, draws refs on it and shrinks it.

import { RESIZES_HELD_UNTIL } from "../standalone/guard-resizes.js";
import { CommandError } from "./errors.js";
import { nextFrame } from "./waiting.js";

/** `createElement` makes no canvas in an SVG or XML document. */
const HTML_NAMESPACE = "http://www.w3.org/1999/xhtml";

/**
 * The viewport, and where it is on the whole page, in CSS pixels from the page's top left corner. A page
 * that is written from the right or from the bottom begins there, and scrolls to negative positions.
 */
export function pageMetrics() {
  const root = document.scrollingElement ?? document.documentElement;
  const [width, height] = [root?.scrollWidth ?? innerWidth, root?.scrollHeight ?? innerHeight];
  const style = root && getComputedStyle(document.body ?? root);
  const isVertical = style && !style.writingMode.startsWith("horizontal");
  const isReversed = style?.direction === "rtl";
  const fromRight = isVertical ? style.writingMode.endsWith("-rl") : isReversed;
  const fromBottom = isVertical && isReversed !== (style.writingMode === "sideways-lr");
  const origin = {
    x: fromRight ? width - root.clientWidth : 0,
    y: fromBottom ? height - root.clientHeight : 0,
  };
  return {
    viewport: { x: scrollX + origin.x, y: scrollY + origin.y, width: innerWidth, height: innerHeight },
    page: { x: 0, y: 0, width, height },
    origin,
    ratio: devicePixelRatio,
  };
}

/**
 * Hides resize events from the page for the next `ms`, through `standalone/guard-resizes.js`. To paint
 * what is out of view, the browser resizes the page and then restores its size.
 * @param {number} ms
 */
export function holdResizes(ms) {
  Reflect.set(globalThis, RESIZES_HELD_UNTIL, Date.now() + ms);
}

export async function releaseResizes() {
  await nextFrame().then(nextFrame);
  holdResizes(0);
}

/**
 * Draws numbered boxes on a screenshot, off the screen, so that the page stays as it is.
 * @param {{png: string, area: DOMRect, marks: {label: string, box: DOMRect}[]}} args `area`
 * is the part of the document that the picture shows.
 */
export async function annotate({ png, area, marks }) {
  const pen = await drawn(png);
  pen.scale(devicePixelRatio, devicePixelRatio);
  const { viewport } = pageMetrics();
  pen.translate(viewport.x - area.x, viewport.y - area.y);
  Object.assign(pen, { font: "bold 11px sans-serif", strokeStyle: "#e00000", lineWidth: 2 });
  for (const { label, box } of marks) {
    const top = box.y >= 14 ? box.y - 14 : box.y;
    pen.strokeRect(box.x, box.y, box.width, box.height);
    pen.fillStyle = "#e00000";
    pen.fillRect(box.x - 1, top, pen.measureText(label).width + 6, 14);
    pen.fillStyle = "#ffffff";
    pen.fillText(label, box.x + 2, top + 11);
  }
  return pen.canvas.toDataURL("image/png").split(",")[1];
}

/**
 * A screenshot at this size, and as a JPEG if a PNG's base64 would be longer than `most`.
 * @param {{png: string, width: number, height: number, most: number}} args
 */
export async function shrink({ png, width, height, most }) {
  const { canvas } = await drawn(png, { resizeWidth: width, resizeHeight: height, resizeQuality: "high" });
  for (const mime of ["image/png", "image/jpeg"]) {
    const base64 = canvas.toDataURL(mime, 0.75).split(",")[1];
    if (base64.length <= most) return { mime, base64 };
  }
  throw new CommandError("unsupported", "the image is too large for a model; give a filename to save it");
}

/**
 * Draws a screenshot on a canvas that is in no document.
 * @param {string} png In base64.
 * @param {ImageBitmapOptions} [options]
 */
async function drawn(png, options) {
  const bytes = Uint8Array.from(atob(png), (char) => char.charCodeAt(0));
  const picture = await createImageBitmap(new Blob([bytes]), options);
  const canvas = /** @type {HTMLCanvasElement} */ (document.createElementNS(HTML_NAMESPACE, "canvas"));
  const pen = Object.assign(canvas, { width: picture.width, height: picture.height }).getContext("2d");
  if (!pen) throw new CommandError("unsupported", "the screenshot is too large to draw on");
  pen.drawImage(picture, 0, 0);
  return pen;
}
