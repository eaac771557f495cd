// Waiting for a condition.

import { setTimeout } from "node:timers/promises";

const INTERVAL_MS = 40;

/** Calls `read` until `isGood` accepts its result or the time is up, and returns the last result. */
export async function poll(read, isGood, timeoutMs) {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    const value = await read();
    if (isGood(value) || performance.now() > deadline) return value;
    await setTimeout(INTERVAL_MS);
  }
}
