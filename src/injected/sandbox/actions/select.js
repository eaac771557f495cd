// Selects an option of a `<select>`, or of an ARIA combobox or listbox.

import { accessibleName } from "../aria/names.js";
import { roleOf } from "../aria/roles.js";
import { shownValue, whyDisabled } from "../aria/states.js";
import { dropdownFor, fieldValue, isTextControl, whyUneditable } from "../controls.js";
import { attributeOf, hasAttribute, native } from "../dom/native.js";
import { renderedText } from "../dom/text.js";
import {
  flatContains,
  flatDescendants,
  flatParent,
  matchesSelector,
  referencedElements,
} from "../dom/traversal.js";
import { isVisible } from "../dom/visibility.js";
import { CommandError, notActionable, notFound, Obstacle } from "../errors.js";
import { locateNow } from "../locate.js";
import { pinElement, resolveHandle } from "../refs/slots.js";
import { normalizeSpace, quoted } from "../strings.js";
import { sleep, waitFor } from "../waiting.js";
import { dispatchEvents } from "./input-events.js";
import { afterHandlers, liveElement, SETTLE_MS } from "./verify.js";
import { currentWatch, endsAction } from "./watch.js";

/** @import { Locator } from "../locate.js" */
/** @import { Handle } from "../refs/slots.js" */

/** @param {Element} option */
function optionFacts(option) {
  const isNative = option instanceof HTMLOptionElement;
  const label = isNative ? normalizeSpace(option.label) : accessibleName(option);
  const value = isNative ? option.value : (attributeOf(option, "value") ?? attributeOf(option, "data-value"));
  return { option, label, value, disabled: whyDisabled(option) !== "" };
}

/**
 * The option with this value, or else with this label; or why there is none.
 * @param {Element[]} options
 * @param {string} wanted
 */
function pickOption(options, wanted) {
  const all = options.map(optionFacts);
  const label = normalizeSpace(wanted);
  const matches = [
    ...all.filter((each) => each.value === wanted),
    ...all.filter((each) => each.label === label),
    ...all.filter((each) => each.label.toLowerCase() === label.toLowerCase()),
  ];
  if (matches.length > 0 && !matches[0].disabled) return matches[0];
  if (matches.length > 0) throw notActionable(`the option ${quoted(wanted)} is disabled`);
  const listed = all.slice(0, 30).map(({ label, value, disabled }) => {
    return (
      quoted(label) +
      (value === null || value === label ? "" : ` (value ${quoted(value)})`) +
      (disabled ? " (disabled)" : "")
    );
  });
  if (all.length > listed.length) listed.push(`and ${all.length - listed.length} more`);
  const offer = listed.length > 0 ? `the options are ${listed.join(", ")}` : "there are no options";
  return new Obstacle(`no <option> matches ${quoted(wanted)}; ${offer}`, "element_not_found");
}

export const selectNativeOption = endsAction(async (watch, /** @type {{value: string}} */ { value }) => {
  const select = /** @type {HTMLSelectElement} */ (watch.element);
  watch.blocked = watch.whyGone();
  if (watch.blocked) return {};
  const picked = pickOption([...select.options], value);
  if (picked instanceof Obstacle) throw new CommandError(picked.code, picked.reason);
  select.focus();
  for (const option of select.options) option.selected = option === picked.option;
  dispatchEvents(select, "input", "change");
  await afterHandlers(watch);
  const held = () => liveElement(watch, dropdownFor);
  const result = await waitFor(SETTLE_MS, () => fieldValue(held()) === picked.value || notFound());
  return "done" in result
    ? {}
    : { failure: `the page set it back to ${quoted(shownValue(held(), "combobox"))}` };
});

/**
 * Why typing `text` did not choose an option of a `<select>`, or null if it did. Typing chooses the
 * option that starts with the text, or with the one letter that the text repeats.
 * @param {{locator: Locator, text: string}} args
 */
export function whyTypeAheadFailed({ locator, text }) {
  const label = normalizeSpace(
    /** @type {HTMLSelectElement} */ (locateNow(locator)).selectedOptions[0]?.label ?? "",
  );
  const start = normalizeSpace(text)
    .toLowerCase()
    .replace(/^(.)\1+$/u, "$1");
  return label.toLowerCase().startsWith(start) ? null : `it shows ${quoted(label)}, not ${quoted(text)}`;
}

/** @param {Element} element */
const isShownOption = (element) => attributeOf(element, "role") === "option" && isVisible(element);

/** @type {WeakSet<Element>} The options that the page showed before the dropdown was opened. */
let shownBefore = new WeakSet();

/**
 * The options that an ARIA combobox or listbox shows now.
 * @param {Element} dropdown
 */
function shownOptions(dropdown) {
  const lists = [
    dropdown,
    ...referencedElements(dropdown, "aria-controls"),
    ...referencedElements(dropdown, "aria-owns"),
  ];
  const own = lists.flatMap((list) => flatDescendants(list, isShownOption));
  if (own.length > 0 || lists.length > 1 || attributeOf(dropdown, "aria-expanded") === "false")
    return [...new Set(own)];
  if (roleOf(dropdown) === "listbox") return [];
  // No attribute names the list and the page may show others, so prefer options that are new and near.
  const all = flatDescendants(document.documentElement, isShownOption);
  const parent = flatParent(dropdown);
  const widget = parent && !matchesSelector(parent, "body, main, form") ? parent : dropdown;
  const near = all.filter((option) => flatContains(widget, option));
  const fresh = all.filter((option) => !shownBefore.has(option));
  const both = fresh.filter((option) => near.includes(option));
  if (fresh.length > 0) return both.length > 0 ? both : fresh;
  // A dropdown without `aria-expanded` may have been open all along.
  return hasAttribute(dropdown, "aria-expanded") ? [] : near;
}

/**
 * Says whether a dropdown is open and takes text, and notes the options that show before it is opened.
 * @param {{locator: Locator}} args
 */
export function inspectDropdown({ locator }) {
  currentWatch?.end();
  const dropdown = locateNow(locator);
  const role = roleOf(dropdown);
  if (role !== "combobox" && role !== "listbox" && !matchesSelector(dropdown, "[aria-haspopup=listbox]")) {
    throw notActionable("not a <select> element, nor an ARIA combobox or listbox");
  }
  const open = role === "listbox" || attributeOf(dropdown, "aria-expanded") === "true";
  shownBefore = new WeakSet(open ? [] : flatDescendants(document.documentElement, isShownOption));
  return { open, editable: whyUneditable(dropdown) === "" };
}

/** @param {{locator: Locator, value: string, wait: number}} args */
export function waitForOption({ locator, value, wait }) {
  return waitFor(wait, () => {
    const picked = pickOption(shownOptions(locateNow(locator)), value);
    if (picked instanceof Obstacle) return picked;
    const toggles = matchesSelector(picked.option, "[aria-multiselectable=true] [aria-selected=true]");
    return { handle: pinElement(picked.option), label: picked.label, toggles };
  });
}

/**
 * Waits for the animations around `option`. A list that is still closing would take the next action's
 * click, and then the focus.
 * @param {Element | string} option
 */
async function waitForListAnimations(option) {
  if (typeof option !== "object") return;
  /** @type {Animation[]} */
  const animations = [];
  for (let each = flatParent(option); each; each = flatParent(each))
    animations.push(...native(each).getAnimations());
  const ending = animations.filter((it) => Number(it.effect?.getComputedTiming().endTime) <= 1000);
  await Promise.race([Promise.allSettled(ending.map((it) => it.finished)), sleep(SETTLE_MS * 2)]);
}

/**
 * Waits until the dropdown shows that the option was chosen.
 * @param {{locator: Locator, option: Handle, label: string, wait: number}} args
 */
export function verifyOptionChosen({ locator, option, label, wait }) {
  return waitFor(wait, async () => {
    await waitForListAnimations(resolveHandle(option));
    const dropdown = locator.handle && resolveHandle(locator.handle);
    const picked = resolveHandle(option);
    if (typeof dropdown !== "object") return true;
    const listed = typeof picked === "object" && isVisible(picked);
    if (typeof picked === "object" && matchesSelector(picked, "[aria-selected=true], [aria-checked=true]"))
      return true;
    // Some dropdowns show the choice beside an empty input, and some show only its first words.
    const parent = flatParent(dropdown);
    const widget = isTextControl(dropdown) && parent ? (flatParent(parent) ?? parent) : dropdown;
    const value = normalizeSpace(fieldValue(dropdown));
    const shows =
      (value !== "" && label.includes(value)) ||
      normalizeSpace(`${value} ${renderedText(widget)}`).includes(label);
    return (
      (shows && !listed) || new Obstacle(`the page does not show ${quoted(label)} as chosen`, "no_effect")
    );
  });
}
