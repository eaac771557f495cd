// Finds where a drag ends, and verifies that the target took the drop.

import { boundsOf, elementAt } from "../dom/geometry.js";
import { native } from "../dom/native.js";
import { previewElement } from "../dom/text.js";
import { eventPath, flatContains, rootOf } from "../dom/traversal.js";
import { CommandError, notFound } from "../errors.js";
import { locateNow } from "../locate.js";
import { slots } from "../refs/slots.js";
import { nextFrame, sleep, waitFor } from "../waiting.js";
import { arraysEqual } from "./activity.js";
import { candidatePoints } from "./points.js";
import { SETTLE_MS } from "./verify.js";
import { currentWatch, endsAction, startWatch } from "./watch.js";

/** @import { Point } from "../dom/geometry.js" */
/** @import { Locator } from "../locate.js" */
/** @import { ActionWatch } from "./watch.js" */

/** Libraries that look for the target on a timer do so at least this often. */
const DWELL_MS = 70;

/** The longest that a page's animations are waited for at one point of a drag. */
const ANIMATION_MS = 800;

/** @type {WeakMap<ActionWatch, () => boolean>} Whether the dragged element or the target has changed. */
const movements = new WeakMap();

/**
 * Where an element is in its document and among its siblings, and what it shows.
 * @param {Element} element
 */
function placeOf(element) {
  const { x, y, width, height } = boundsOf(element);
  const { isConnected, parentNode, previousElementSibling, textContent } = native(element);
  const box = [x + scrollX, y + scrollY, width, height].map(Math.round);
  return [...box, isConnected, parentNode, previousElementSibling, textContent];
}

/**
 * @param {ActionWatch} watch
 * @param {Element} element
 */
function trackMovement(watch, element) {
  const [before, others] = [placeOf(element), movements.get(watch)];
  movements.set(watch, () => !arraysEqual(placeOf(element), before) || others?.() === true);
}

/**
 * Lets the page draw a frame. With `rest`, also lets its timers run and its animations end.
 * @param {{rest: boolean}} args
 */
export async function paceDrag({ rest }) {
  await nextFrame();
  if (!rest) return;
  await sleep(DWELL_MS).then(nextFrame);
  const ending = document
    .getAnimations()
    .filter((it) => Number(it.effect?.getComputedTiming().endTime) <= ANIMATION_MS);
  if (ending.length === 0) return;
  await Promise.race([Promise.allSettled(ending.map((it) => it.finished)), sleep(ANIMATION_MS)]);
  // A library's own timer marks the end of its animation, a moment later.
  await sleep(DWELL_MS / 2).then(nextFrame);
}

/** @param {ActionWatch} watch */
export function watchDrag(watch) {
  trackMovement(watch, watch.element);
  for (const type of ["dragstart", "dragend"])
    watch.on(type, (event) => watch.seen.set(type, { event, path: eventPath(event) }));
}

/**
 * The point at which to drop. The dragged element may cover the target, so covering is not checked.
 * @param {{locator: Locator, across: boolean}} args `across` says that the drag began in another frame.
 */
export function dropPoint({ locator, across }) {
  // Dragging rearranges rows, so a ref stands for its node from here on.
  const target = (locator.handle && slots.get(locator.handle.slot)?.node.deref()) ?? locateNow(locator);
  /** @param {Point} candidate */
  const isOver = ({ x, y }) => rootOf(target).elementsFromPoint(x, y).includes(target);
  const [middle] = candidatePoints(target);
  if (!middle || !isOver(middle))
    native(target).scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  const candidates = candidatePoints(target);
  if (candidates.length === 0) throw new CommandError("not_actionable", "the target is no longer visible");
  if (across) startWatch(target);
  if (currentWatch) {
    trackMovement(currentWatch, target);
    const destination = { target, entered: false };
    currentWatch.destination = destination;
    for (const type of ["dragenter", "dragover"])
      currentWatch.on(type, (event) => (destination.entered ||= eventPath(event).includes(target)));
  }
  return (
    candidates.find(({ x, y }) => flatContains(target, elementAt(x, y))) ??
    candidates.find(isOver) ??
    candidates[0]
  );
}

/** Whether this frame has taken a drop from another. Ends the watch that `dropPoint` began. */
export async function tookDrop() {
  const watch = currentWatch;
  if (!watch) return true;
  const result = await waitFor(
    SETTLE_MS,
    () => watch.seen.has("drop") || movements.get(watch)?.() || notFound(),
  );
  watch.end();
  return "done" in result;
}

/**
 * Why an HTML5 drag that began in this frame has failed, if it has.
 * @param {ActionWatch} watch
 * @param {boolean} across
 */
async function whyNotDropped(watch, across) {
  await waitFor(SETTLE_MS, () => watch.seen.has("dragend") || watch.seen.has("drop") || notFound());
  watch.changed ||= watch.seen.has("drop");
  const drop = watch.seen.get("drop");
  const { destination } = watch;
  if (drop && destination && !across && !drop.path.includes(destination.target)) {
    // A sortable list puts the dragged element, or a stand-in, where the target was.
    const sorted = watch.rearranged && (destination.entered || drop.path.includes(watch.element));
    if (!sorted) return `the drop landed on ${previewElement(drop.path[0])}, not on the target`;
  }
  // Sortable lists move the element while it is dragged, and need no drop.
  return drop || watch.rearranged ? undefined : "the target did not accept the drop";
}

/** `taken` says whether the target's frame took the drop, and is null if that is this frame. */
export const verifyDropped = endsAction(async (watch, /** @type {{taken: boolean | null}} */ { taken }) => {
  // Lift the guard, since a drag releases the pointer away from the element that it pressed.
  watch.guarded = false;
  watch.changed ||= taken === true;
  if (taken) return {};
  const failure = watch.seen.has("dragstart") ? await whyNotDropped(watch, taken === false) : undefined;
  if (failure) return { failure };
  const drop = watch.seen.get("drop");
  if (drop && !drop.path.includes(watch.element)) return {};
  await paceDrag({ rest: true });
  const moved = await waitFor(SETTLE_MS, () => movements.get(watch)?.() || notFound());
  const message = "nothing moved: the element is where it was, and the target is unchanged";
  return "done" in moved ? {} : { notices: [{ kind: "no_change", message }] };
});
