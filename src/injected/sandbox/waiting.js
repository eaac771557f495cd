// Waiting inside the page. The service asks for short waits and repeats them, so that no wait
// outlives its command by long.

import { shadowRootsIn } from "./dom/traversal.js";
import { Obstacle } from "./errors.js";

/** How often to poll, since styles, layout and late shadow roots change without a mutation or an event. */
const POLL_MS = 100;

const WAKING_EVENTS = ["transitionend", "animationend", "load", "change", "scrollend", "toggle"];

/**
 * Calls `listener` for changes anywhere in the document, open shadow roots included.
 * @param {MutationCallback} listener
 */
export function observeAll(listener, roots = [document, ...shadowRootsIn(document)]) {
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
export async function waitFor(ms, attempt) {
  const deadline = performance.now() + ms;
  for (;;) {
    const started = performance.now();
    const result = await attempt();
    if (!(result instanceof Obstacle)) return { done: result };
    const now = performance.now();
    if (now >= deadline) return { obstacle: result };
    await nextChange(Math.min(POLL_MS, deadline - now));
    // On a large, busy page the attempts must leave the page time to work.
    if (now - started > 4) await sleep(Math.min(now - started, deadline - now));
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
export function sleep(ms) {
  return new Promise((resolve) => setTimeout(resolve, ms));
}

/** Lets the tasks that are queued run. Unlike a timer, this is not slowed in a background tab. */
export function nextTask() {
  return new Promise((resolve) => {
    const channel = new MessageChannel();
    channel.port1.onmessage = resolve;
    channel.port2.postMessage(null);
  });
}

/** Waits for an animation frame, or for a timer, since a background tab draws no frames. */
export function nextFrame() {
  return Promise.race([new Promise(requestAnimationFrame), sleep(document.hidden ? 20 : 250)]);
}
