// Checks and unchecks checkboxes, radio buttons and switches.

import { roleOf } from "../aria/roles.js";
import { ariaState, checkedState, isCheckboxOrRadio, ledByAria } from "../aria/states.js";
import { checkableFor, requireCheckedState } from "../controls.js";
import { attributeOf } from "../dom/native.js";
import { matchesSelector } from "../dom/traversal.js";
import { customElementUndefined, notFound } from "../errors.js";
import { locate, locateAll } from "../locate.js";
import { waitFor } from "../waiting.js";
import { afterHandlers, liveElement, SETTLE_MS } from "./verify.js";
import { endsAction } from "./watch.js";

/** @import { Locator } from "../locate.js" */
/** @import { ActionWatch } from "./watch.js" */

/** @param {{locator: Locator, wait: number}} args */
export function waitForCheckedState({ locator, wait }) {
  return waitFor(wait, () => {
    const named = locate(locator);
    if (!named) return notFound();
    const box = checkableFor(named);
    return checkedState(box) === undefined && !matchesSelector(named, ":defined")
      ? customElementUndefined()
      : requireCheckedState(box);
  });
}

/** @param {ActionWatch} watch */
export function watchCheckable(watch) {
  watch.ariaChecked = attributeOf(watch.element, "aria-checked");
  if (watch.locator && !watch.locator.handle) watch.matches = locateAll(watch.locator).length;
}

/**
 * Whether the page took the click and answered by removing the row, as a list of open tasks does.
 * @param {ActionWatch} watch
 */
function wasRemovedByClick(watch) {
  const { element, locator, matches } = watch;
  if (isCheckboxOrRadio(element) && !watch.edited.has(element)) return false;
  return !locator || locator.handle ? watch.whyGone() !== "" : locateAll(locator).length < matches;
}

/** Verifies the state after a click. If `wanted` is null, any state but "mixed" will do. */
export const verifyChecked = endsAction(async (watch, /** @type {{wanted: boolean | null}} */ { wanted }) => {
  const state = () => {
    const box = liveElement(watch, checkableFor);
    const aria = attributeOf(box, "aria-checked");
    if (aria !== null && watch.ariaChecked !== null && aria !== watch.ariaChecked) ledByAria.add(box);
    return checkedState(box) ?? ariaState(box, "aria-pressed");
  };
  await afterHandlers(watch);
  const isDone = () =>
    (wanted === null ? state() !== "mixed" : state() === wanted) || wasRemovedByClick(watch);
  const result = await waitFor(SETTLE_MS * 2, () => isDone() || notFound());
  if ("done" in result) return {};
  const hint =
    !wanted && roleOf(watch.element) === "radio" ? "; a radio button is cleared by checking another" : "";
  return {
    failure: `the page left it ${state() === "mixed" ? "mixed" : wanted ? "unchecked" : "checked"}${hint}`,
  };
});
