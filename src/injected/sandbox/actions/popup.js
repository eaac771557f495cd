// Finds the options that an ARIA combobox or listbox shows, with or without a role, and its search field.

import { roleOf } from "../aria/roles.js";
import { isTextControl, whyUneditable } from "../controls.js";
import { boundsOf } from "../dom/geometry.js";
import { attributeOf, hasAttribute, native } from "../dom/native.js";
import { ownText } from "../dom/text.js";
import {
  flatClosest,
  flatContains,
  flatDescendants,
  flatParent,
  focusedElement,
  matchesSelector,
  referencedElements,
} from "../dom/traversal.js";
import { isVisible } from "../dom/visibility.js";

/** @param {Element} element */
const isShownOption = (element) => attributeOf(element, "role") === "option" && isVisible(element);

/** @param {Element} element */
const isSearchField = (element) => isTextControl(element) && !element.readOnly && isVisible(element);

/** @param {Element} element */
const isShownText = (element) => ownText(element) !== "" && isVisible(element);

/** @type {WeakSet<Element>} What the page showed before the dropdown was opened. */
let shownBefore = new WeakSet();
let hasNoted = false;

/** @param {boolean} open Whether the dropdown is open already, so that nothing can be told to be new. */
export function noteWhatShows(open) {
  const shows = (/** @type {Element} */ each) =>
    isShownOption(each) || isShownText(each) || isSearchField(each);
  hasNoted = !open;
  shownBefore = new WeakSet(open ? [] : flatDescendants(document.documentElement, shows));
}

/** @param {Element} dropdown */
function namedLists(dropdown) {
  return ["aria-controls", "aria-owns"].flatMap((attribute) => referencedElements(dropdown, attribute));
}

/**
 * The options with a role that a dropdown shows now.
 * @param {Element} dropdown
 */
function optionsWithRole(dropdown) {
  const lists = [dropdown, ...namedLists(dropdown)];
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
 * The popup around the list that a dropdown names. The list itself may exist only for screen readers.
 * @param {Element} dropdown
 */
function popupOf(dropdown) {
  const popup = flatClosest(namedLists(dropdown)[0] ?? null, isVisible);
  return popup && !flatContains(popup, dropdown) ? popup : null;
}

/**
 * The options that a dropdown shows now. Where none has the role, each line of text that it has brought
 * up counts as one.
 * @param {Element} dropdown
 */
export function shownOptions(dropdown) {
  const options = optionsWithRole(dropdown);
  if (options.length > 0 || attributeOf(dropdown, "aria-expanded") === "false") return options;
  const scope = popupOf(dropdown) ?? (roleOf(dropdown) === "listbox" ? dropdown : document.documentElement);
  if (scope === document.documentElement && !hasNoted) return [];
  const isEcho = (/** @type {Element} */ each) =>
    flatClosest(each, (it) => matchesSelector(it, "[aria-live], [role=status], [role=log], [role=alert]")) !==
      null ||
    (scope === document.documentElement && overlaps(each, dropdown));
  const texts = flatDescendants(
    scope,
    (each) => !shownBefore.has(each) && isShownText(each) && !isEcho(each),
  );
  // The part of a label that matches a search is often set apart.
  const lines = texts.map(
    (each) => flatClosest(each, (it) => getComputedStyle(it).display !== "inline") ?? each,
  );
  return [...new Set(lines)];
}

/**
 * Whether two elements stand on the same line.
 * @param {Element} one
 * @param {Element} other
 */
function overlaps(one, other) {
  const [a, b] = [boundsOf(one), boundsOf(other)];
  return a.y + a.height / 2 > b.y && a.y + a.height / 2 < b.y + b.height;
}

/**
 * The field that filters the options of an open dropdown: itself, or one that has appeared with them.
 * @param {Element} dropdown
 */
export function searchFieldOf(dropdown) {
  if (whyUneditable(dropdown) === "") return dropdown;
  const focused = focusedElement();
  const isNew = (/** @type {Element} */ each) => isSearchField(each) && !shownBefore.has(each);
  if (focused && isSearchField(focused) && (flatContains(dropdown, focused) || (hasNoted && isNew(focused))))
    return focused;
  const popup = popupOf(dropdown);
  const around = popup && (flatParent(popup) ?? popup);
  const scope = around && !flatContains(around, dropdown) ? around : popup;
  return scope ? flatDescendants(scope, isNew)[0] : undefined;
}

/**
 * What scrolls a list of options. A list that draws only its visible rows may hide its scroll bar.
 * @param {Element} option
 * @param {Element} dropdown
 */
export function scrollerOf(option, dropdown) {
  const scroller = flatClosest(flatParent(option), (each) => {
    const { scrollHeight, clientHeight } = native(each);
    return scrollHeight > clientHeight + 2 && getComputedStyle(each).overflowY !== "visible";
  });
  return scroller && (scroller === dropdown || !flatContains(scroller, dropdown)) ? scroller : null;
}
