// Finds what can be operated in a page.

import { labelsOf } from "../aria/names.js";
import { isEditingHost, roleOf } from "../aria/roles.js";
import { addsText, isInteractive } from "../controls.js";
import { hasClickListener } from "../discovery.js";
import { attributeOf, hasAttribute, native } from "../dom/native.js";
import { renderedText } from "../dom/text.js";
import { flatClosest, forEachFlatChild, isFrame, matchesSelector, tagOf } from "../dom/traversal.js";
import { isVisible } from "../dom/visibility.js";
import { editorViewOf } from "../editors.js";
import { isListRow } from "../refs/rows.js";
import { wordSet } from "../strings.js";

/** A hidden input that a widget keeps only to submit its value. No user can reach it. */
const HELPER_INPUT = "input[aria-hidden=true][tabindex='-1']:not([type=checkbox], [type=radio], [type=file])";

/** The cursors by which a page says that an element can be clicked or dragged. */
const OPERABLE_CURSORS = wordSet("pointer grab move");

const MAX_LISTENER_TEXT = 1000;

const GRID_CELL =
  "[role=gridcell], :is([role=grid], [role=treegrid]) :is(td:not([role]), [role=columnheader])";

/**
 * Whether the markup hints that `element` is operated, through the focus or as a cell of a grid.
 * @param {Element} element
 */
function isHinted(element) {
  const tabIndex = attributeOf(element, "tabindex");
  if (tabIndex === "0") return true;
  if (tagOf(element) === "td" || hasAttribute(element, "role")) {
    if (matchesSelector(element, GRID_CELL)) return true;
  }
  // A list that moves the focus among its rows by script, as a list of files does.
  return tabIndex === "-1" && flatClosest(element, isListRow) !== null && renderedText(element).trim() !== "";
}

/**
 * Whether `element` listens for clicks on itself. One that holds a whole page listens for those on others,
 * and a label for its control.
 * @param {Element} element
 */
function listensForItself(element) {
  return (
    hasClickListener(element) &&
    tagOf(element) !== "label" &&
    native(element).textContent.length <= MAX_LISTENER_TEXT
  );
}

/**
 * The controls and frames in `scope`, in order. A pointer cursor, a tab stop or a listener also makes a control,
 * unless a proper one lies around or inside the element.
 * @param {Element} scope
 */
export function controlsIn(scope) {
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
    if (element instanceof HTMLSelectElement && roleOf(element) === "listbox")
      found.push(...[...element.options].filter(isVisible));
    if (tag === "select" || style.display === "none") return;
    const pointer = OPERABLE_CURSORS.has(style.cursor);
    const listens = listensForItself(element);
    const hinted =
      !proper &&
      !inControl &&
      ((pointer && !inPointer) || listens || ((!plain || tag === "td") && isHinted(element)));
    const labels = tag === "label" && element instanceof HTMLLabelElement && element.control !== null;
    const place = found.length;
    forEachFlatChild(element, (child) => visit(child, inControl || proper || labels, pointer));
    if (!hinted || labels || !isVisible(element)) return;
    // A clickable card differs from the buttons in it; a mere wrapper of one control does not.
    const inner = found.slice(place);
    // A grid's cell says more than the part of it that shows the cursor.
    if (
      inner.length === 1 &&
      !pointer &&
      !isInteractive(inner[0]) &&
      !isFrame(inner[0]) &&
      matchesSelector(element, GRID_CELL)
    )
      found[place] = element;
    else if (
      inner.length === 0 ||
      ((pointer || (listens && isListRow(element))) && (inner.length > 1 || addsText(element, inner[0])))
    )
      found.splice(place, 0, element);
  };
  visit(scope, false, false);
  return found.filter((each) => each !== document.body || isEditingHost(each));
}
