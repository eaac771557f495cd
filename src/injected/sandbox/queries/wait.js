// The conditions of the `wait` commands.

import { pageText } from "../dom/text.js";
import { isVisibleToUser, whyHidden } from "../dom/visibility.js";
import { notFound, Obstacle } from "../errors.js";
import { locate, locateAll } from "../locate.js";
import { resolveHandle } from "../refs/slots.js";
import { normalizeSpace } from "../strings.js";
import { waitFor } from "../waiting.js";

/** @import { Locator } from "../locate.js" */

/**
 * Waits until the element is in `state`. With `any`, a visible match counts even if it is not the first.
 * @param {{locator: Locator, state: "attached" | "detached" | "visible" | "hidden", any?: boolean, wait: number}} args
 */
export function waitForState({ locator, state, any, wait }) {
  return waitFor(wait, () => {
    if (any && locateAll(locator).some(isVisibleToUser)) return true;
    const leaving = state === "hidden" || state === "detached";
    const gone = leaving && locator.handle && typeof resolveHandle(locator.handle) === "string";
    const element = gone ? undefined : locate(locator);
    if (!element) return leaving || notFound();
    if (state === "detached") return new Obstacle("it is still in the page", "timeout");
    if (state === "hidden")
      return !isVisibleToUser(element) || new Obstacle("it is still visible", "timeout");
    return (
      state === "attached" ||
      isVisibleToUser(element) ||
      new Obstacle(`it is hidden (${whyHidden(element) || "opacity: 0"})`, "timeout")
    );
  });
}

/** @param {{text: string, wait: number}} args */
export function waitForText({ text, wait }) {
  return waitFor(
    wait,
    () =>
      normalizeSpace(pageText()).includes(normalizeSpace(text)) || new Obstacle("no such text", "timeout"),
  );
}
