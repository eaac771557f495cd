// Helpers for reading an action's result back after the page has reacted to it.

import { isSecret } from "../aria/states.js";
import { fieldFor, fieldValue, isTextControl, VALUE_INPUTS } from "../controls.js";
import { native } from "../dom/native.js";
import { notFound } from "../errors.js";
import { locate } from "../locate.js";
import { normalizeSpace, quoted } from "../strings.js";
import { nextFrame, nextTask, sleep, waitFor } from "../waiting.js";
import { isReformatted } from "./input-masks.js";

/** @import { ActionWatch } from "./watch.js" */

/** How long a page may take to show a value that it stores first and draws later. */
export const SETTLE_MS = 400;

/** How long a handler that set a timer is given to undo the action. */
const UNDO_MS = 60;

/**
 * Lets the page undo the action, if it means to: at once, or in a frame or a short timer that a handler set.
 * @param {ActionWatch} watch
 */
export async function afterHandlers(watch) {
  watch.hasActivity();
  await Promise.resolve();
  if (watch.scheduled) await (document.hidden ? nextTask() : Promise.all([sleep(UNDO_MS), nextFrame()]));
}

/**
 * The watched element, or its successor where the page has rebuilt it.
 * @param {ActionWatch} watch
 * @param {(element: Element) => Element} target
 */
export function liveElement({ element, locator }, target) {
  const successor = !native(element).isConnected && locator && !locator.handle && locate(locator);
  return successor ? target(successor) : element;
}

/**
 * Reads the field back once the page's handlers have run, and compares it with `wanted`.
 * @param {ActionWatch} watch
 * @param {string} wanted
 * @param {() => string} read
 */
export async function verifyText(watch, wanted, read = () => fieldValue(liveElement(watch, fieldFor))) {
  const { element } = watch;
  const exact = isTextControl(element) && !VALUE_INPUTS.has(element.type);
  // Compare rich text loosely, since editors rewrite spaces and paragraphs.
  const holds = () =>
    exact
      ? read() === wanted
      : normalizeSpace(read().replace(/[\u200b\ufeff]/g, "")) === normalizeSpace(wanted);
  const secret = isSecret(element);
  const masked = () => !secret && isReformatted(read(), wanted);
  await afterHandlers(watch);
  await waitFor(SETTLE_MS, () => holds() || masked() || notFound());
  if (holds()) return {};
  if (masked()) return { reformatted: quoted(read()) };
  return {
    failure: secret
      ? "the field does not hold the text"
      : `the field holds ${quoted(read())}, not ${quoted(wanted)}`,
  };
}
