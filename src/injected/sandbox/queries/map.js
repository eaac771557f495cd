// Lists the controls of a page and describes each, for `map` and `find`.

import { isLoadingNoise } from "../actions/activity.js";
import { accessibleName, labelsOf, nameFromContent } from "../aria/names.js";
import { implicitRole, isEditingHost, roleOf } from "../aria/roles.js";
import { boundsOf, frameBox } from "../dom/geometry.js";
import { inertTest } from "../dom/inert.js";
import { hasAttribute } from "../dom/native.js";
import { renderedText } from "../dom/text.js";
import { contains, isFrame } from "../dom/traversal.js";
import { isVisible } from "../dom/visibility.js";
import { notFound } from "../errors.js";
import { locate, locateAll, preferReachable } from "../locate.js";
import { assignSlots, documentId, pinElement } from "../refs/slots.js";
import { normalizeSpace, truncate } from "../strings.js";
import { observeAll, waitFor } from "../waiting.js";
import { addContexts } from "./context.js";
import { controlsIn } from "./controls.js";
import { factsOf, hintOf } from "./entry.js";

/** @import { Locator } from "../locate.js" */

/**
 * The data for one line of a map. The service's `Entry` has the same shape.
 * @param {{element: Element, slot: number}} remembered
 * @param {boolean} inert
 */
function mapEntry({ element, slot }, inert) {
  const role = roleOf(element);
  const facts = factsOf(element, role, accessibleName(element, role));
  const { tag, type, isField, placeholder, value } = facts;
  const name =
    facts.name ||
    (isField || isFrame(element)
      ? ""
      : normalizeSpace(nameFromContent(element, { visited: new Set([element]) }) || renderedText(element)));
  const states = inert ? [...facts.states.filter((state) => state !== "covered"), "inert"] : facts.states;
  return {
    slot,
    tag,
    type,
    role,
    explicit:
      (hasAttribute(element, "role") && role !== implicitRole(element)) ||
      isEditingHost(element) ||
      undefined,
    name: truncate(name, 100),
    hint: name || placeholder ? undefined : hintOf(element),
    placeholder: truncate(placeholder, 60) || undefined,
    value: truncate(value, 100) || undefined,
    states: states.length > 0 ? states : undefined,
    frame: isFrame(element) ? pinElement(element).slot : undefined,
    row: /** @type {string | undefined} */ (undefined),
  };
}

/** @param {Element[]} elements */
export function mapEntries(elements) {
  const isInert = inertTest();
  const items = assignSlots(elements).map((each) => ({
    ...each,
    entry: mapEntry(each, isInert(each.element)),
    next: 0,
  }));
  addContexts(items);
  return items.map(({ entry }) => entry);
}

/** @type {MutationObserver | undefined} */
let outsideObserver;
let hasChangedOutside = false;

/**
 * Starts to look out for the first change outside the scope of a map, if it has one.
 * @param {Element | undefined} scope
 */
function watchOutside(scope) {
  outsideObserver?.disconnect();
  hasChangedOutside = false;
  outsideObserver =
    scope &&
    observeAll((records, observer) => {
      hasChangedOutside = records.some(
        (record) => !contains(scope, record.target) && !isLoadingNoise(record),
      );
      if (hasChangedOutside) observer.disconnect();
    });
}

/** Whether the page has changed outside the scope of the last map. */
export function changedOutside() {
  return hasChangedOutside;
}

/** @param {{locator?: Locator, boxes?: boolean}} args */
export function mapControls({ locator, boxes }) {
  const scope = locator ? locate(locator) : (document.body ?? document.documentElement);
  const elements = scope ? controlsIn(scope) : [];
  watchOutside(locator && scope);
  const entries = mapEntries(elements);
  if (!boxes) return { document: documentId, entries };
  return {
    document: documentId,
    entries: entries.map((entry, index) => ({ ...entry, box: drawnBox(elements[index]) })),
  };
}

/**
 * Where a user sees the control, in the viewport; for a frame, where its document begins.
 * @param {Element} element
 */
function drawnBox(element) {
  if (isFrame(element)) return frameBox(element);
  return boundsOf([element, ...labelsOf(element)].find(isVisible) ?? element);
}

/** @param {{locator: Locator, wait: number}} args */
export function find({ locator, wait }) {
  return waitFor(wait, () => {
    const first = locate(locator);
    // Other commands take the first match of a selector, whatever its state.
    const element =
      first && inertTest()(first)
        ? (preferReachable([first, ...locateAll(locator)]).find(isVisible) ?? first)
        : first;
    return element ? { document: documentId, entries: mapEntries([element]) } : notFound();
  });
}

/** @param {{locator: Locator, limit: number}} args */
export function findAll({ locator, limit }) {
  const all = locateAll(locator);
  return {
    document: documentId,
    entries: mapEntries(limit > 0 ? all.slice(0, limit) : all),
    total: all.length,
  };
}
