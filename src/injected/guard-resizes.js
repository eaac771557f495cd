// A preload script, since a listener on the window can hold back only those that are added after it.

function guardResizes() {
  if (window !== top) return;
  /** @param {Event} event */
  const guard = (event) => {
    if (Date.now() < Reflect.get(globalThis, Symbol.for("vibium.resizesHeldUntil"))) event.stopImmediatePropagation();
  };
  for (const target of [window, visualViewport]) target?.addEventListener("resize", guard);
}
