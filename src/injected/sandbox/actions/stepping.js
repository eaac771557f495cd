// Takes a slider or a spin button to a number with real keys, since pages commit on their release.

import { fieldFor, fieldValue } from "../controls.js";
import { attributeOf } from "../dom/native.js";
import { CommandError, notActionable, notFound } from "../errors.js";
import { quoted } from "../strings.js";
import { waitFor } from "../waiting.js";
import { takeFocus } from "./focus.js";
import { dispatchEvents, dispatchKey } from "./input-events.js";
import { checkFits } from "./limits.js";
import { afterHandlers, liveElement, SETTLE_MS, verifyText } from "./verify.js";
import { currentWatch, endsAction } from "./watch.js";

/** @import { ActionWatch } from "./watch.js" */

/** @typedef {{key: string, count: number}} Presses */

/** Past this many presses of an arrow key, the page keys are tried. */
const MANY_PRESSES = 20;

/** The most presses that are asked for at once, so that a command can be cancelled between them. */
const MAX_PRESSES = 50;

/** @type {(one: number, other: number) => boolean} */
const isSame = (one, other) => Math.abs(one - other) < 1e-9;

/** @type {WeakMap<ActionWatch, AsyncGenerator<Presses>>} */
const plans = new WeakMap();

/** @param {ActionWatch} watch */
const numberOf = (watch) => Number(fieldValue(liveElement(watch, fieldFor)) || NaN);

/**
 * Puts a native slider one step from the target, and has a key do the rest.
 * @param {ActionWatch} watch
 * @param {HTMLInputElement} slider
 * @param {number} target
 * @returns {AsyncGenerator<Presses>}
 */
async function* slideNative(watch, slider, target) {
  const step = Number(slider.step) || 1;
  const isUp = target - step >= Number(slider.min);
  // A page that handles the key itself starts from its own value, and must be told of the jump first.
  for (const isTold of slider.step === "any" ? [] : [false, true]) {
    slider.value = String(isUp ? target - step : target + step);
    if (isTold) dispatchEvents(slider, "input", "change");
    await afterHandlers(watch);
    yield { key: isUp ? "ArrowUp" : "ArrowDown", count: 1 };
    await afterHandlers(watch);
    if (isSame(numberOf(watch), target)) return;
  }
  slider.value = String(target);
  dispatchEvents(slider, "input", "change");
  dispatchKey(slider, "keyup");
}

/**
 * Presses a key, and gives the distance that the value moved.
 * @param {ActionWatch} watch
 * @param {string} key
 * @returns {AsyncGenerator<Presses, number>}
 */
async function* pressAndMeasure(watch, key, count = 1) {
  const before = numberOf(watch);
  yield { key, count };
  await waitFor(SETTLE_MS, () => !Object.is(numberOf(watch), before) || notFound());
  await afterHandlers(watch);
  return Math.abs(numberOf(watch) - before);
}

/**
 * Approaches the target with one pair of keys, whose step it learns from the first press.
 * @param {ActionWatch} watch
 * @param {number} target
 * @param {"Arrow" | "Page"} keys
 * @returns {AsyncGenerator<Presses>}
 */
async function* approach(watch, target, keys) {
  const distance = () => Math.abs(target - numberOf(watch));
  const key = () => keys + (target > numberOf(watch) ? "Up" : "Down");
  const step = isSame(distance(), 0) ? 0 : yield* pressAndMeasure(watch, key());
  if (step === 0) return;
  if (keys === "Arrow" && distance() / step > MANY_PRESSES) yield* approach(watch, target, "Page");
  for (let last = Infinity; distance() < last && Math.round(distance() / step) > 0;) {
    last = distance();
    yield* pressAndMeasure(watch, key(), Math.min(Math.round(last / step), MAX_PRESSES));
  }
}

/**
 * @param {ActionWatch} watch
 * @param {string} text
 * @returns {AsyncGenerator<Presses>}
 */
async function* plan(watch, text) {
  const { element } = watch;
  const [start, target] = [numberOf(watch), Number(text)];
  checkFits(element, text);
  const [min, max] = ["min", "max"].map((end) => attributeOf(element, `aria-value${end}`));
  if (text.trim() === "" || !(target >= Number(min ?? -Infinity) && target <= Number(max ?? Infinity))) {
    const range = min === null || max === null ? "" : ` from ${Number(min)} to ${Number(max)}`;
    throw notActionable(`it takes a number${range}, and cannot be at ${quoted(text)}`);
  }
  if (!takeFocus(element, false)) throw new CommandError("no_effect", "it does not take the focus");
  if (isSame(start, target)) return;
  if (element instanceof HTMLInputElement) {
    yield* slideNative(watch, element, target);
    for (const Kind of [PointerEvent, MouseEvent]) {
      const type = Kind === PointerEvent ? "pointerup" : "mouseup";
      element.dispatchEvent(new Kind(type, { bubbles: true, composed: true }));
    }
    return;
  }
  // An empty spin button has a number only after its first key.
  if (isNaN(start)) yield* pressAndMeasure(watch, "ArrowUp");
  if (isNaN(numberOf(watch))) throw new CommandError("no_effect", "it shows no number in `aria-valuenow`");
  yield* approach(watch, target, "Arrow");
  if (isSame(numberOf(watch), target)) return;
  const nearest = numberOf(watch);
  if (!isNaN(start)) yield* approach(watch, start, "Arrow");
  throw new CommandError("no_effect", `its arrow keys take it to ${nearest}, not to ${target}`);
}

/**
 * The keys to press next on the watched element, or null once none is left.
 * @param {{text: string}} args
 */
export async function nextPresses({ text }) {
  const watch = currentWatch;
  if (!watch) return null;
  const presses = plans.get(watch) ?? plan(watch, text);
  plans.set(watch, presses);
  return (await presses.next()).value ?? null;
}

export const verifyStepped = endsAction((watch, /** @type {{text: string}} */ { text }) => {
  watch.changed = true;
  const read = () => String(isSame(numberOf(watch), Number(text)) ? Number(text) : numberOf(watch));
  return verifyText(watch, String(Number(text)), { read });
});
