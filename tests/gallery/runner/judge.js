// Runs one case, and names its outcome from the tool's answer and the application's state.

import { isDeepStrictEqual } from "node:util";
import { poll } from "./poll.js";
import { shorten } from "./shorten.js";

export const DONE = "done";
export const REFUSED = "refused";
export const WRONG = "wrong behind exit 0";
export const FALSE_ALARM = "told wrongly that it failed";

const START_TIMEOUT_MS = 30_000;
// A state may follow late, after a debounce or a round trip. The wait after a success is the longer one,
// so that a slow machine does not turn a case that is done into a wrong one.
const AFTER_SUCCESS_MS = 8000;
const AFTER_FAILURE_MS = 1500;

/** Resolves when the page has drawn a frame and has run the work that it had queued. */
const IDLE = `new Promise((resolve) =>
  requestAnimationFrame(() => requestIdleCallback(() => resolve(true), { timeout: 500 })))`;

function outcomeOf(ok, isRight) {
  if (ok) return isRight ? DONE : WRONG;
  return isRight ? FALSE_ALARM : REFUSED;
}

function differences(state, expected) {
  const show = (value) => shorten(`${JSON.stringify(value)}`, 120);
  return Object.keys({ ...expected, ...state })
    .filter((key) => !isDeepStrictEqual(state[key], expected[key]))
    .map((key) => `${key} is ${show(state[key])}, not ${show(expected[key])}`);
}

/** Throws if the case itself is broken: its page does not start, or it would pass with nothing done. */
export async function judge(driver, site, { name, steps, change }) {
  const readState = () => site.readState(driver);
  await driver.open(site.url());
  if (!(await poll(readState, Boolean, START_TIMEOUT_MS))) throw new Error(`${name}: the page did not start`);
  await driver.evaluate(IDLE);

  const initial = await readState();
  const expected = { ...initial, ...change };
  const isRight = (state) => isDeepStrictEqual(state, expected);
  if (isRight(initial)) throw new Error(`${name}: the state is right before anything is done`);

  const results = [];
  for (const step of steps) {
    results.push(await driver.perform(step));
    if (!results.at(-1).ok) break;
  }

  const { ok } = results.at(-1);
  await poll(readState, isRight, ok ? AFTER_SUCCESS_MS : AFTER_FAILURE_MS);
  // Read once more, so that a state which the page passes through and then undoes does not count.
  await driver.evaluate(IDLE);
  const state = await readState();
  return {
    outcome: outcomeOf(ok, isRight(state)),
    details: [...results.map((it) => it.log), ...differences(state, expected)],
  };
}
