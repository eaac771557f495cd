// Lists the controls of a page and describes each, for `map` and `find`.

import { isLoadingNoise } from "../actions/activity.js";
import { accessibleName, labelsOf, NAMED_BY_VALUE, nameFromContent, placeholderOf } from "../aria/names.js";
import { implicitRole, isEditingHost, roleOf } from "../aria/roles.js";
import { shownValue, statesOf } from "../aria/states.js";
import { boundsOf, frameBox } from "../dom/geometry.js";
import { inertTest } from "../dom/inert.js";
import { attributeOf, hasAttribute } from "../dom/native.js";
import { renderedText } from "../dom/text.js";
import { contains, isFrame, tagOf } from "../dom/traversal.js";
import { isVisible } from "../dom/visibility.js";
import { editorViewOf } from "../editors.js";
import { notFound } from "../errors.js";
import { locate, locateAll, preferReachable } from "../locate.js";
import { assignSlots, documentId, pinElement } from "../refs/slots.js";
import { normalizeSpace, truncate } from "../strings.js";
import { observeAll, waitFor } from "../waiting.js";
import { addContexts } from "./context.js";
import { controlsIn } from "./controls.js";

/** @import { Locator } from "../locate.js" */

/** Attributes that identify an element without a name, best first. */
const HINT_ATTRIBUTES = ["name", "id", "href", "src", "class"];

/**
 * The data for one line of a map. The service's `Entry` has the same shape.
 * @param {{element: Element, slot: number}} remembered
 * @param {boolean} inert
 */
function mapEntry({ element, slot }, inert) {
  const tag = tagOf(element);
  const role = roleOf(element);
  const field = NAMED_BY_VALUE.has(role) || tag === "input";
  const accessible = accessibleName(element, role);
  const name =
    accessible ||
    (field || isFrame(element)
      ? ""
      : normalizeSpace(nameFromContent(element, { visited: new Set([element]) }) || renderedText(element)));
  const placeholder = field ? normalizeSpace(placeholderOf(element)) : "";
  const states = [];
  for (const [state, value] of Object.entries(statesOf(element))) {
    if (value) states.push(value === "mixed" ? value : state);
  }
  if (inert) states.push("inert");
  else if (field && editorViewOf(element)) states.push("covered");
  const hint = name || placeholder ? undefined : HINT_ATTRIBUTES.find((each) => attributeOf(element, each));
  return {
    slot,
    tag,
    type: attributeOf(element, "type") ?? undefined,
    role,
    explicit:
      (hasAttribute(element, "role") && role !== implicitRole(element)) ||
      isEditingHost(element) ||
      undefined,
    name: truncate(name, 100),
    hint: hint && [hint, truncate(attributeOf(element, hint) ?? "", 60)],
    placeholder: placeholder && placeholder !== name ? truncate(placeholder, 60) : undefined,
    value: (field && truncate(shownValue(element, role), 100)) || undefined,
    states: states.length > 0 ? states : undefined,
    frame: isFrame(element) ? pinElement(element).slot : undefined,
    row: /** @type {string | undefined} */ (undefined),
  };
}

/** @param {Element[]} elements */
function mapEntries(elements) {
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
