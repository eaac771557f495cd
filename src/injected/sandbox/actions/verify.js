// Helpers for reading an action's result back after the page has reacted to it.

import { isSecret } from "../aria/states.js";
import { fieldFor, fieldValue, isRichText } from "../controls.js";
import { native } from "../dom/native.js";
import { notFound } from "../errors.js";
import { locate } from "../locate.js";
import { quoted } from "../strings.js";
import { nextFrame, nextTask, sleep, waitFor } from "../waiting.js";
import { asCompleted, isReformatted } from "./input-masks.js";

/** @import { ActionWatch, Verdict } from "./watch.js" */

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
 * Rich text without what editors add by themselves: other kinds of spaces, and space at the ends of lines.
 * @param {string} text
 */
export function asLines(text) {
  return text
    .replace(/[\u200b\ufeff]/g, "")
    .replace(/\u00a0/g, " ")
    .split("\n")
    .map((line) => line.trimEnd())
    .join("\n")
    .trimEnd();
}

/**
 * Reads the field back once the page's handlers have run, and compares it with `wanted`.
 * @param {ActionWatch} watch
 * @param {string} wanted
 * @param {{read?: () => string, explain?: (held: string) => string | undefined}} [how] `explain` words
 * the notice for another text that is no failure.
 * @returns {Promise<Verdict>}
 */
export async function verifyText(watch, wanted, how = {}) {
  const { element } = watch;
  const read = how.read ?? (() => fieldValue(liveElement(watch, fieldFor)));
  const secret = isSecret(element);
  /** @type {(held: string) => Verdict | undefined} */
  const judge = (held) => {
    if (held === wanted || (isRichText(element) && asLines(held) === asLines(wanted))) return {};
    if (secret) return undefined;
    const message = isReformatted(asLines(held), wanted)
      ? `the field reformatted the text to ${quoted(held)}`
      : (asCompleted(element, wanted) ?? how.explain?.(held));
    return message ? { notices: [{ kind: "reformatted", message }] } : undefined;
  };
  await afterHandlers(watch);
  const result = await waitFor(SETTLE_MS, () => judge(read()) ?? notFound());
  if ("done" in result) return result.done;
  return {
    failure: secret
      ? "the field does not hold the text"
      : `the field holds ${quoted(read())}, not ${quoted(wanted)}`,
  };
}
