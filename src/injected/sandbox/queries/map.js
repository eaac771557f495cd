// Lists the controls of a page and describes each, for `map` and `find`.

import { accessibleName, labelsOf, NAMED_BY_VALUE, nameFromContent, placeholderOf } from "../aria/names.js";
import { implicitRole, isEditingHost, roleOf } from "../aria/roles.js";
import { shownValue, statesOf } from "../aria/states.js";
import { addsText, isInteractive } from "../controls.js";
import { boundsOf, frameBox } from "../dom/geometry.js";
import { inertTest } from "../dom/inert.js";
import { attributeOf, hasAttribute, native } from "../dom/native.js";
import { renderedText } from "../dom/text.js";
import { forEachFlatChild, isFrame, matchesSelector, tagOf } from "../dom/traversal.js";
import { isVisible } from "../dom/visibility.js";
import { editorViewOf } from "../editors.js";
import { notFound } from "../errors.js";
import { locate, locateAll, preferReachable } from "../locate.js";
import { isRepeated } from "../refs/row-reuse.js";
import { isListRow, rowTitle } from "../refs/rows.js";
import { assignSlots, documentId, pinElement } from "../refs/slots.js";
import { normalizeSpace, truncate } from "../strings.js";
import { waitFor } from "../waiting.js";

/** @import { Locator } from "../locate.js" */
/** @import { Row } from "../refs/rows.js" */

/** Attributes that identify an element without a name, best first. */
const HINT_ATTRIBUTES = ["name", "id", "href", "src", "class"];

/** A hidden input that a widget keeps only to submit its value. No user can reach it. */
const HELPER_INPUT = "input[aria-hidden=true][tabindex='-1']:not([type=checkbox], [type=radio], [type=file])";

/**
 * The controls and frames in `scope`, in order. Listeners cannot be seen from here, so a pointer
 * cursor or a tab stop stands for one, unless a proper control lies around or inside the element.
 * @param {Element} scope
 */
function controlsIn(scope) {
  /** @type {Element[]} */
  const found = [];
  /** @type {(element: Element, inControl: boolean, inPointer: boolean) => void} */
  const visit = (element, inControl, inPointer) => {
    const tag = tagOf(element);
    const style = getComputedStyle(element);
    const plain = !native(element).hasAttributes();
    const proper = isInteractive(element) || isFrame(element);
    // Styled checkboxes and file fields hide the input and show its label.
    const shown = () =>
      isVisible(element) ||
      (tag === "input" ? labelsOf(element).some(isVisible) : editorViewOf(element) !== null);
    if (proper && !(!plain && matchesSelector(element, HELPER_INPUT)) && shown()) found.push(element);
    if (tag === "select" || style.display === "none") return;
    const pointer = style.cursor === "pointer";
    const hinted =
      !proper &&
      !inControl &&
      ((pointer && !inPointer) || (!plain && attributeOf(element, "tabindex") === "0"));
    const labels = tag === "label" && element instanceof HTMLLabelElement && element.control !== null;
    const place = found.length;
    forEachFlatChild(element, (child) => visit(child, inControl || proper || labels, pointer));
    if (!hinted || labels || !isVisible(element)) return;
    // A clickable card differs from the buttons in it; a mere wrapper of one control does not.
    const inner = found.slice(place);
    if (inner.length === 0 || (pointer && (inner.length > 1 || addsText(element, inner[0]))))
      found.splice(place, 0, element);
  };
  visit(scope, false, false);
  return found.filter((each) => each !== document.body || isEditingHost(each));
}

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

/**
 * Describes `elements`. Entries that would read the same get the title of their row, to tell them apart.
 * @param {Element[]} elements
 */
function mapEntries(elements) {
  const isInert = inertTest();
  const items = assignSlots(elements).map((each) => ({
    entry: mapEntry(each, isInert(each.element)),
    rows: each.rows,
    next: 0,
  }));
  let twins = items;
  // Rows of different lists may read the same too, so a second round adds the title of the outer row.
  for (let round = 0; round < 2; round++) {
    const alike = Map.groupBy(twins, ({ entry }) =>
      [entry.tag, entry.role, entry.name, entry.hint, entry.placeholder, entry.row].join("\n"),
    );
    twins = [...alike.values()].filter((group) => group.length > 1).flat();
    for (const twin of twins) addRowTitle(twin, round === 0);
  }
  return items.map(({ entry }) => entry);
}

/**
 * Adds the title of the nearest row that tells the entry apart, preferring a row of a list.
 * @param {{entry: ReturnType<typeof mapEntry>, rows: Row[], next: number}} twin Rows before `next` are used up.
 * @param {boolean} first
 */
function addRowTitle(twin, first) {
  const { entry, rows } = twin;
  /** @param {(row: Row) => boolean} fits */
  const take = (fits) => {
    for (let index = twin.next; index < rows.length; index++) {
      const title =
        rows[index].texts.length + rows[index].values.length > 0 && truncate(rowTitle(rows[index]), 60);
      // A row that goes by this field's own value needs no other name, and that of the list would mislead.
      if (title && title === entry.value && isListRow(rows[index].node)) return true;
      if (!title || [entry.name, entry.value, entry.row].includes(title) || !fits(rows[index])) continue;
      entry.row = entry.row ? `${entry.row}, ${title}` : title;
      twin.next = index + 1;
      return true;
    }
    return false;
  };
  if (!take(isRepeated)) take((row) => first || row.peers.rows.length > 1);
}

/** @param {{locator?: Locator, boxes?: boolean}} args */
export function mapControls({ locator, boxes }) {
  const scope = locator ? locate(locator) : (document.body ?? document.documentElement);
  const elements = scope ? controlsIn(scope) : [];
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
