// Frames as their parent document sees them.

import { whyObscured } from "./actions/hit-test.js";
import { isMoving } from "./actions/stability.js";
import { elementAt, frameBox } from "./dom/geometry.js";
import { isFrame, shadowRootsIn } from "./dom/traversal.js";
import { isVisible, whyHidden } from "./dom/visibility.js";
import { checkFailed, CommandError } from "./errors.js";
import { documentId, pinElement, resolveHandle } from "./refs/slots.js";
import { nextFrame, waitFor } from "./waiting.js";

/** @import { Point } from "./dom/geometry.js" */

/** Lists each frame's slot and window. The service receives a window as a context id. */
export function frameWindows() {
  const frames = [document, ...shadowRootsIn(document)].flatMap((root) => [
    ...root.querySelectorAll("iframe, frame"),
  ]);
  return frames.filter(isFrame).map((frame) => [pinElement(frame).slot, frame.contentWindow]);
}

/** @param {number} slot */
function frameIn(slot) {
  const frame = resolveHandle({ document: documentId, slot });
  if (typeof frame === "string" || !isFrame(frame))
    throw new CommandError("stale_ref", "its frame has left the page");
  return frame;
}

/** @param {{slot: number}} args */
export function frameBoxInSlot({ slot }) {
  return frameBox(frameIn(slot));
}

/**
 * Converts a point of a frame's viewport to this document's, once nothing in this document covers it.
 * @param {Point & {slot: number, wait: number}} args
 */
export function pointThroughFrame({ slot, x, y, wait }) {
  let scrolled = false;
  return waitFor(wait, async () => {
    const frame = frameIn(slot);
    if (!isVisible(frame)) return checkFailed("visible", `its frame is hidden (${whyHidden(frame)})`);
    if (await isMoving(frame, false)) return checkFailed("stable", "its frame is moving");
    const ours = () => {
      const box = frameBox(frame);
      return { x: box.x + x * box.scale, y: box.y + y * box.scale };
    };
    const isClear = () => elementAt(ours().x, ours().y) === frame;
    if (!isClear() && !scrolled) {
      scrolled = true;
      frame.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
      if (!isClear()) scrollBy({ top: ours().y - innerHeight / 2, behavior: "instant" });
      // The browser routes input to a frame by what it last drew.
      await nextFrame().then(nextFrame);
    }
    return isClear() ? ours() : whyObscured(frame, ours());
  });
}
