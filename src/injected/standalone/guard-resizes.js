// Hides from the page the resize events that a screenshot causes. It is a preload script, because a
// listener on the window can only stop the listeners that were added after it.

/** The sandbox's global that holds the time until which resize events are hidden. */
export const RESIZES_HELD_UNTIL = Symbol.for("vibium.resizesHeldUntil");

export default function guardResizes() {
  if (window !== top) return;
  /** @param {Event} event */
  const guard = (event) => {
    if (Date.now() < Reflect.get(globalThis, RESIZES_HELD_UNTIL)) event.stopImmediatePropagation();
  };
  for (const target of [window, visualViewport]) target?.addEventListener("resize", guard);
}
