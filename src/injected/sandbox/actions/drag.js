// Finds where a drag ends, and verifies that the target took the drop.

import { elementAt } from "../dom/geometry.js";
import { native } from "../dom/native.js";
import { previewElement } from "../dom/text.js";
import { eventPath, flatContains, rootOf } from "../dom/traversal.js";
import { CommandError, notFound } from "../errors.js";
import { locateNow } from "../locate.js";
import { slots } from "../refs/slots.js";
import { waitFor } from "../waiting.js";
import { candidatePoints } from "./points.js";
import { SETTLE_MS } from "./verify.js";
import { currentWatch, endsAction } from "./watch.js";

/** @import { Point } from "../dom/geometry.js" */
/** @import { Locator } from "../locate.js" */
/** @import { ActionWatch } from "./watch.js" */

/** @param {ActionWatch} watch */
export function watchDrag(watch) {
  for (const type of ["dragstart", "dragend"])
    watch.on(type, (event) => watch.seen.set(type, { event, path: eventPath(event) }));
}

/**
 * The point at which to drop. The dragged element may cover the target, so covering is not checked.
 * @param {{locator: Locator}} args
 */
export function dropPoint({ locator }) {
  // Dragging rearranges rows, so a ref stands for its node from here on.
  const target = (locator.handle && slots.get(locator.handle.slot)?.node.deref()) ?? locateNow(locator);
  /** @param {Point} candidate */
  const isOver = ({ x, y }) => rootOf(target).elementsFromPoint(x, y).includes(target);
  const [middle] = candidatePoints(target);
  if (!middle || !isOver(middle))
    native(target).scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  const candidates = candidatePoints(target);
  if (candidates.length === 0) throw new CommandError("not_actionable", "the target is no longer visible");
  if (currentWatch) {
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

export const verifyDropped = endsAction(async (watch, /** @type {{across: boolean}} */ { across }) => {
  // Lift the guard, since a drag releases the pointer away from the element that it pressed.
  watch.guarded = false;
  if (!watch.seen.has("dragstart")) return {};
  await waitFor(SETTLE_MS, () => watch.seen.has("dragend") || watch.seen.has("drop") || notFound());
  watch.changed ||= watch.seen.has("drop");
  // A drop in another frame shows here only in how the drag ended.
  const end = watch.seen.get("dragend")?.event;
  if (across && end instanceof DragEvent && end.dataTransfer?.dropEffect !== "none") return {};
  const drop = watch.seen.get("drop");
  const { destination } = watch;
  if (drop && destination && !across && !drop.path.includes(destination.target)) {
    // A sortable list puts the dragged element, or a stand-in, where the target was.
    const sorted = watch.rearranged && (destination.entered || drop.path.includes(watch.element));
    if (!sorted) return { failure: `the drop landed on ${previewElement(drop.path[0])}, not on the target` };
  }
  // Sortable lists move the element while it is dragged, and need no drop.
  return watch.seen.has("drop") || watch.rearranged ? {} : { failure: "the target did not accept the drop" };
});
