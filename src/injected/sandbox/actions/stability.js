// Tells whether an element is moving.

import { boundsOf } from "../dom/geometry.js";
import { attributeOf, native } from "../dom/native.js";
import { flatClosest } from "../dom/traversal.js";
import { nextFrame, sleep } from "../waiting.js";

/** How long an animation that has been asked for may take to begin. */
const START_MS = 1000;

/**
 * Whether `element` is moving. Measuring takes two animation frames, so it is done only under a running
 * animation or an inline position, or if `always` is set.
 * @param {Element} element
 * @param {boolean} always
 */
export async function isMoving(element, always) {
  const suspect = flatClosest(element, (each) => {
    const placed = /(^|[\s;])(transform|translate|left|top|right|bottom)\s*:/.test(
      attributeOf(each, "style") ?? "",
    );
    return placed || native(each).getAnimations().some(animatesGeometry);
  });
  if (!suspect && !always) return false;
  // On a busy machine a new animation stands still for some frames.
  const pending = suspect ? native(suspect).getAnimations().filter((animation) => animation.pending) : [];
  if (pending.length) await Promise.race([Promise.allSettled(pending.map(({ ready }) => ready)), sleep(START_MS)]);
  const before = boundsOf(element);
  for (let frame = 0; frame < 2; frame++) {
    await nextFrame();
    const now = boundsOf(element);
    const shift = Math.hypot(
      now.x - before.x + (now.width - before.width) / 2,
      now.y - before.y + (now.height - before.height) / 2,
    );
    if (shift > 0.01) return true;
  }
  return false;
}

/** @param {Animation} animation */
function animatesGeometry({ playState, effect }) {
  const properties = effect instanceof KeyframeEffect ? effect.getKeyframes().flatMap(Object.keys) : [];
  const moving =
    /^(transform|translate|scale|rotate|left|top|right|bottom|inset|margin|padding|(max|min)?(width|height))/i;
  return playState === "running" && properties.some((property) => moving.test(property));
}
