// Finds out whether a prompt of the browser's own covers the page. Such a prompt takes the focus, and no
// input gets past it. It runs as a preload script too, so that its listeners come before the page's.

/** The sandbox's global that says whether the probing key has come since the last blur. */
const HAS_INPUT = Symbol.for("vibium.hasInput");

/** How long after a blur the probing key is kept from the page, in milliseconds. */
const PROBE_TIME = 5000;

/**
 * With a function, calls it whenever the window loses the focus. With a word, answers or does that.
 * @param {((message: string) => void) | "hasFocus" | "hasInput" | "stop"} request
 * @returns {boolean | void}
 */
export default function modalPrompt(request) {
  if (request === "hasFocus") return document.hasFocus();
  if (request === "hasInput") return Reflect.get(globalThis, HAS_INPUT) !== false;
  if (request === "stop") return stop();
  let blurredAt = -Infinity;
  addEventListener("blur", (event) => {
    if (!event.isTrusted) return;
    blurredAt = event.timeStamp;
    Reflect.set(globalThis, HAS_INPUT, false);
    request("blur");
  });
  /** @param {KeyboardEvent} event */
  const swallow = (event) => {
    if (event.code !== "MetaRight" || event.timeStamp > blurredAt + PROBE_TIME) return;
    Reflect.set(globalThis, HAS_INPUT, true);
    event.stopImmediatePropagation();
  };
  addEventListener("keydown", swallow, true);
  addEventListener("keyup", swallow, true);
}
