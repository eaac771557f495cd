// Waiting inside the page. The service asks for short spells and asks again, so nothing here
// outlives a command by long.

/** Styles, layout and shadow roots attached later change without a mutation or an event. */
const NET_MS = 100;

const WAKING_EVENTS = ["transitionend", "animationend", "load", "change", "scrollend", "toggle"];

/** Something in the way that may pass. */
class Obstacle {
  /**
   * @param {string} reason
   * @param {string} code The error's code if it does not pass.
   */
  constructor(reason, code = "not_actionable") {
    this.reason = reason;
    this.code = code;
  }
}

const notFound = () => new Obstacle("element not found", "element_not_found");

/**
 * Calls `listener` for changes anywhere in the document, open shadow roots included.
 * @param {MutationCallback} listener
 */
function observeAll(listener, roots = [document, ...shadowRootsIn(document)]) {
  const observer = new MutationObserver(listener);
  for (const root of roots)
    observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  return observer;
}

/**
 * Repeats `attempt` whenever the page changes, until it meets no obstacle or `ms` have passed.
 * @template T
 * @param {number} ms
 * @param {() => T | Obstacle | Promise<T | Obstacle>} attempt
 * @returns {Promise<{done: T} | {obstacle: Obstacle}>}
 */
async function waitFor(ms, attempt) {
  const deadline = performance.now() + ms;
  for (;;) {
    const started = performance.now();
    const result = await attempt();
    if (!(result instanceof Obstacle)) return { done: result };
    const now = performance.now();
    if (now >= deadline) return { obstacle: result };
    await nextChange(Math.min(NET_MS, deadline - now));
    // On a large, busy page the attempts must leave the page time to work.
    if (now - started > 4) await pause(Math.min(now - started, deadline - now));
  }
}

/**
 * @param {number} ms How long to wait at most.
 * @returns {Promise<void>}
 */
function nextChange(ms) {
  return new Promise((resolve) => {
    const wake = () => {
      observer.disconnect();
      clearTimeout(timer);
      for (const type of WAKING_EVENTS) document.removeEventListener(type, wake, true);
      resolve();
    };
    const observer = observeAll(wake);
    const timer = setTimeout(wake, ms);
    for (const type of WAKING_EVENTS) document.addEventListener(type, wake, true);
  });
}

/** @param {number} ms */
function pause(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** Lets the tasks that are queued run. Unlike a timer, this is not slowed in a background tab. */
function nextTask() {
  return new Promise((resolve) => {
    const channel = new MessageChannel();
    channel.port1.onmessage = resolve;
    channel.port2.postMessage(null);
  });
}

/** A background tab draws no frames, so time stands in for them. */
function nextFrame() {
  return Promise.race([new Promise(requestAnimationFrame), pause(document.hidden ? 20 : 250)]);
}

/**
 * With `any`, a visible match counts even if it is not the first.
 * @param {{locator: Locator, state: "attached" | "detached" | "visible" | "hidden", any?: boolean, wait: number}} args
 */
api.waitState = ({ locator, state, any, wait }) =>
  waitFor(wait, () => {
    if (any && locateAll(locator).some(isSeen)) return true;
    const leaving = state === "hidden" || state === "detached";
    const gone = leaving && locator.handle && typeof recall(locator.handle) === "string";
    const element = gone ? undefined : locate(locator);
    if (!element) return leaving || notFound();
    if (state === "detached") return new Obstacle("it is still in the page", "timeout");
    if (state === "hidden") return !isSeen(element) || new Obstacle("it is still visible", "timeout");
    return (
      state === "attached" ||
      isSeen(element) ||
      new Obstacle(`it is hidden (${whyHidden(element) || "opacity: 0"})`, "timeout")
    );
  });

/** @param {{text: string, wait: number}} args */
api.waitText = ({ text, wait }) =>
  waitFor(wait, () => squeeze(pageText()).includes(squeeze(text)) || new Obstacle("no such text", "timeout"));
