// The steps of choosing in an ARIA combobox or listbox. The service does the clicking and typing between them.

import { chosenLabels } from "../aria/choices.js";
import { roleOf } from "../aria/roles.js";
import { adviceFor, fieldFor, fieldValue, isTextControl } from "../controls.js";
import { boundsOf } from "../dom/geometry.js";
import { attributeOf, native } from "../dom/native.js";
import { renderedText } from "../dom/text.js";
import { closestOf, flatParent, matchesSelector } from "../dom/traversal.js";
import { CommandError, notActionable, notFound, Obstacle } from "../errors.js";
import { locateNow } from "../locate.js";
import { wordsOf } from "../refs/rows.js";
import { pinElement, resolveHandle } from "../refs/slots.js";
import { normalizeSpace, quoted } from "../strings.js";
import { nextFrame, sleep, waitFor } from "../waiting.js";
import { optionFacts, pickOption } from "./options.js";
import { noteWhatShows, scrollerOf, searchFieldOf, shownOptions } from "./popup.js";
import { SETTLE_MS } from "./verify.js";
import { currentWatch } from "./watch.js";

/** @import { Locator } from "../locate.js" */
/** @import { Handle } from "../refs/slots.js" */

const MULTIPLE = "[aria-multiselectable=true]";

/**
 * Says whether a dropdown is open, and notes what shows before it is opened. For a field with a
 * `<datalist>`, whose list only the browser draws, gives the text to fill in.
 * @param {{locator: Locator, value: string}} args
 */
export function inspectDropdown({ locator, value }) {
  currentWatch?.end();
  const dropdown = locateNow(locator);
  if (dropdown instanceof HTMLInputElement && dropdown.list) {
    const picked = pickOption([...dropdown.list.options], value);
    if (picked instanceof Obstacle) throw new CommandError(picked.code, picked.reason);
    return { open: false, suggestion: picked.value };
  }
  const role = roleOf(dropdown);
  if (role !== "combobox" && role !== "listbox" && !matchesSelector(dropdown, "[aria-haspopup=listbox]")) {
    throw notActionable(
      `not a <select> element, nor an ARIA combobox or listbox${adviceFor(fieldFor(dropdown))}`,
    );
  }
  const open = role === "listbox" || attributeOf(dropdown, "aria-expanded") === "true";
  noteWhatShows(open);
  return { open };
}

/**
 * The open dropdown's search field, and what that holds.
 * @param {{locator: Locator}} args
 */
export function findSearchField({ locator }) {
  const field = searchFieldOf(locateNow(locator));
  return field ? { handle: pinElement(field), text: fieldValue(field) } : null;
}

/**
 * Describes the shown option that `value` names, or says why there is none.
 * @param {Element} dropdown
 * @param {string} value
 */
function describeOption(dropdown, value) {
  const picked = pickOption(shownOptions(dropdown), value);
  if (picked instanceof Obstacle) return picked;
  const { option, label, notices } = picked;
  // Where one option is chosen at a time, `aria-selected` may only follow the pointer.
  const isMarked =
    closestOf(option, MULTIPLE) !== null &&
    matchesSelector(option, "[aria-selected=true], [aria-checked=true]");
  const isChosen = isMarked || (isTextControl(dropdown) && chosenLabels(dropdown).includes(label));
  return { handle: pinElement(option), label, isChosen, notices };
}

/**
 * Waits for an option. With `patient` unset, any other option that shows ends the wait with null.
 * @param {{locator: Locator, value: string, patient: boolean, wait: number}} args
 */
export function waitForOption({ locator, value, patient, wait }) {
  return waitFor(wait, () => {
    const dropdown = locateNow(locator);
    const found = describeOption(dropdown, value);
    const [other] = found instanceof Obstacle && !patient ? shownOptions(dropdown) : [];
    return other && (scrollerOf(other, dropdown) || searchFieldOf(dropdown)) ? null : found;
  });
}

/** @type {WeakSet<Element>} The lists whose search has begun at their top. */
const scanning = new WeakSet();

/**
 * Scrolls through a list that draws only its visible rows. Gives the option, or null at the list's end.
 * @param {{locator: Locator, value: string, wait: number}} args
 */
export function scrollToOption({ locator, value, wait }) {
  return waitFor(wait, async () => {
    const dropdown = locateNow(locator);
    const found = describeOption(dropdown, value);
    const [first] = shownOptions(dropdown);
    const scroller = first && scrollerOf(first, dropdown);
    if (!scroller) return found instanceof Obstacle ? null : found;
    const { scrollTop, clientHeight, scrollHeight } = native(scroller);
    const hasBegun = scanning.has(scroller);
    if (!(found instanceof Obstacle) || (hasBegun && scrollTop + clientHeight >= scrollHeight - 2)) {
      scanning.delete(scroller);
      return found instanceof Obstacle ? null : found;
    }
    scanning.add(scroller);
    native(scroller).scrollTo({ top: hasBegun ? scrollTop + clientHeight : 0, behavior: "instant" });
    await nextFrame().then(nextFrame);
    // The rows for the new position may take longer to draw.
    const covers = () =>
      shownOptions(dropdown).some(
        (each) => boundsOf(each).y + 2 * boundsOf(each).height >= boundsOf(scroller).y + clientHeight,
      );
    await waitFor(SETTLE_MS, () => covers() || notFound());
    return found;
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
 * The text in and around a dropdown. Some show the choice beside an empty input.
 * @param {Element} dropdown
 */
function textAround(dropdown) {
  const parent = flatParent(dropdown);
  const widget = isTextControl(dropdown) && parent ? (flatParent(parent) ?? parent) : dropdown;
  return normalizeSpace(`${fieldValue(dropdown)} ${renderedText(widget)}`);
}

/**
 * Waits until the dropdown shows that the option was chosen.
 * @param {{locator: Locator, option: Handle, label: string, wait: number}} args
 */
export function verifyOptionChosen({ locator, option, label, wait }) {
  return waitFor(wait, async () => {
    await waitForListAnimations(resolveHandle(option));
    const dropdown = locator.handle && resolveHandle(locator.handle);
    if (typeof dropdown !== "object" || chosenLabels(dropdown).includes(label)) return true;
    const node = resolveHandle(option);
    // A list that draws only its visible rows may have given the node to another option.
    const picked = typeof node === "object" && optionFacts(node).label === label ? node : undefined;
    if (picked && matchesSelector(picked, "[aria-selected=true], [aria-checked=true]")) return true;
    // Some dropdowns show only the first words of the choice.
    const value = normalizeSpace(fieldValue(dropdown));
    const shows = (value !== "" && label.includes(value)) || textAround(dropdown).includes(label);
    // The field may hold the label only because it was searched for.
    const listed = shownOptions(dropdown).some((each) => optionFacts(each).label === label);
    return (
      (shows && !listed) || new Obstacle(`the page does not show ${quoted(label)} as chosen`, "no_effect")
    );
  });
}

/**
 * @param {string} text
 * @param {string} part
 */
function hasWords(text, part) {
  return ` ${wordsOf(text).join(" ")} `.includes(` ${wordsOf(part).join(" ")} `);
}

/**
 * Compares what a dropdown shows as chosen with `labels`, and says whether its list is still open.
 * @param {{locator: Locator, labels: string[]}} args
 */
export function reviewChoices({ locator, labels }) {
  const dropdown = locator.handle && resolveHandle(locator.handle);
  if (typeof dropdown !== "object") return {};
  const options = shownOptions(dropdown);
  const marked = options.filter(
    (each) => closestOf(each, MULTIPLE) && matchesSelector(each, "[aria-selected=true], [aria-checked=true]"),
  );
  const shown = marked.length > 0 ? marked.map((each) => optionFacts(each).label) : chosenLabels(dropdown);
  const isShown = (/** @type {string} */ label) =>
    shown.includes(label) ||
    chosenLabels(dropdown).includes(label) ||
    (roleOf(dropdown) !== "listbox" && hasWords(textAround(dropdown), label));
  return {
    text: textAround(dropdown),
    shown,
    missing: labels.filter((label) => !isShown(label)),
    // A single choice may be shown in other words than its option's.
    others: labels.some((label) => shown.includes(label))
      ? shown.filter((label) => !labels.includes(label))
      : [],
    open: attributeOf(dropdown, "aria-expanded") === "true" && options.length > 0,
  };
}
