// Waits until an element is ready for an action: visible, enabled, editable, stable and uncovered.

import { isSecret, markSecret, whyDisabled } from "../aria/states.js";
import {
  adviceFor,
  checkableFor,
  controlFor,
  dropdownFor,
  fieldFor,
  innerControl,
  isFileInput,
  isInteractive,
  isStepped,
  isTextControl,
  requireCheckedState,
  takesKeys,
  whyUneditable,
} from "../controls.js";
import { elementAt } from "../dom/geometry.js";
import { inertTest } from "../dom/inert.js";
import { native } from "../dom/native.js";
import { imageOrSelf } from "../dom/shapes.js";
import { previewElement } from "../dom/text.js";
import { matchesSelector, rootOf } from "../dom/traversal.js";
import { isVisible, whyHidden } from "../dom/visibility.js";
import { editorViewOf, isCodeEditor } from "../editors.js";
import { checkFailed, customElementUndefined, notActionable, notFound, Obstacle } from "../errors.js";
import { locate, locateNow } from "../locate.js";
import { markActedOn } from "../refs/rows.js";
import { pinElement } from "../refs/slots.js";
import { nextFrame, waitFor } from "../waiting.js";
import { choosePoint, guardFirstClick, pointerTargets, wantsClick } from "./aim.js";
import { watchCheckable } from "./check.js";
import { watchDrag } from "./drag.js";
import { hitReaches, isFieldDecoration, whyObscured } from "./hit-test.js";
import { allPoints, candidatePoints } from "./points.js";
import { isMoving } from "./stability.js";
import { interceptFileDialog } from "./upload.js";
import { startWatch } from "./watch.js";

/** @import { Point } from "../dom/geometry.js" */
/** @import { Locator } from "../locate.js" */
/** @import { ActionWatch } from "./watch.js" */

/**
 * @typedef {object} Requirements What a kind of action requires, besides a visible element.
 * @property {(element: Element) => Element} [target] Maps the located element to the one acted on.
 * @property {boolean} [enabled]
 * @property {boolean} [editable]
 * @property {boolean} [keyed] An element that takes keys but holds no text need not be editable.
 * @property {boolean} [pointer] The element must be stable and uncovered.
 * @property {boolean} [presses] The point must belong to no other control inside the element.
 * @property {boolean} [finger] The point should not be near another control either.
 * @property {string} [guard] The event whose real target is checked.
 * @property {(watch: ActionWatch) => void} [prepare]
 */

/** @type {Record<string, Requirements>} */
const REQUIREMENTS = {
  click: { enabled: true, pointer: true, presses: true, guard: "pointerdown" },
  tap: { enabled: true, pointer: true, presses: true, finger: true, guard: "pointerdown" },
  drag: { pointer: true, guard: "pointerdown", prepare: watchDrag },
  upload: { enabled: true, pointer: true, presses: true, guard: "pointerdown", prepare: interceptFileDialog },
  hover: { pointer: true, guard: "pointermove" },
  tick: {
    target: checkableFor,
    enabled: true,
    pointer: true,
    presses: true,
    guard: "pointerdown",
    prepare: watchCheckable,
  },
  edit: { target: fieldFor, enabled: true, editable: true, pointer: true },
  type: {
    target: fieldFor,
    enabled: true,
    editable: true,
    keyed: true,
    pointer: true,
    prepare: guardFirstClick,
  },
  caret: { enabled: true, editable: true, keyed: true },
  choose: { target: dropdownFor, enabled: true, pointer: true },
  focus: { target: (element) => innerControl(element, isInteractive), enabled: true },
};

/**
 * Whether waiting will not make `element` visible: only the browser draws the options of a dropdown, and
 * a file field that is hidden by itself is opened by a button.
 * @param {Element} element
 */
function staysHidden(element) {
  if (isFileInput(element)) return getComputedStyle(element).display === "none";
  const list = element instanceof HTMLOptionElement && element.closest("select, datalist");
  return (
    matchesSelector(element, "input[type=hidden]") ||
    (list ? !matchesSelector(list, "select:is([multiple], [size])") : false)
  );
}

/**
 * Runs the checks once. Returns the control and a point on it, or the first check that fails.
 * @param {Element} named
 * @param {string} kind A key of `REQUIREMENTS`.
 * @param {{careful: boolean, alignments: ScrollLogicalPosition[]}} tries The scrolls not yet tried.
 * @returns {Promise<{element: Element, point: Point} | Obstacle>}
 */
async function checkActionability(named, kind, tries) {
  const needs = REQUIREMENTS[kind];
  if (kind === "choose" && !matchesSelector(named, ":defined")) return customElementUndefined();
  const element = needs.target?.(named) ?? named;
  const faces = pointerTargets(element, kind).filter(isVisible);
  if (faces.length === 0 && staysHidden(element))
    throw notActionable(checkFailed("visible", whyHidden(element)).reason + adviceFor(element));
  if (faces.length === 0) return checkFailed("visible", whyHidden(element));
  const disabled = needs.enabled && whyDisabled(controlFor(element));
  if (disabled) return checkFailed("enabled", disabled);
  // What has the focus and is no other kind of control may open a field at the first key, as a cell does.
  const mayOpenField = kind === "caret" && !isTextControl(element) && !adviceFor(element);
  const uneditable =
    needs.editable && !(needs.keyed && takesKeys(element)) && !mayOpenField && whyUneditable(element);
  // Fail at once for a control of another kind. Any other element may yet become editable.
  if (uneditable && !isTextControl(element) && adviceFor(element))
    throw notActionable(checkFailed("editable", uneditable).reason + adviceFor(element));
  if (uneditable) return checkFailed("editable", uneditable);
  if (!needs.pointer) return { element, point: { x: 0, y: 0 } };

  if (await isMoving(faces[0], tries.careful)) return checkFailed("stable", "element is moving");
  for (;;) {
    const { point, taker } = choosePoint(element, faces, kind, needs);
    if (point) return { element, point };
    const block = tries.alignments.shift();
    if (!block && taker)
      throw notActionable(
        `every point of it belongs to another control inside it, such as ${previewElement(taker)}`,
      );
    if (!block) return whyObscured(element, faces.flatMap(candidatePoints)[0]);
    native(imageOrSelf(faces[faces.length - 1])).scrollIntoView({
      block,
      inline: "nearest",
      behavior: "instant",
    });
    // The page hears of the scroll with the next frame. A list that redraws its rows then must not do so
    // between the press and the release, and no reaction may be taken for the action's effect.
    await nextFrame();
    if (tries.careful) await nextFrame();
    if (!native(element).isConnected) return notFound();
  }
}

/**
 * Waits until the element is ready, and starts to watch the action that follows.
 * @param {{locator: Locator, kind: string, careful: boolean, secret: boolean, wait: number}} args `secret` if one is about to be entered.
 */
export function prepareAction({ locator, kind, careful, secret, wait }) {
  /** @type {ScrollLogicalPosition[]} Each is tried, since a sticky header or footer may cover some. */
  const alignments = ["center", "end", "start"];
  return waitFor(wait, async () => {
    const named = locate(locator);
    if (!named) return notFound();
    const ready = await checkActionability(named, kind, { careful, alignments });
    if (ready instanceof Obstacle) return ready;
    const { element, point } = ready;
    markActedOn(named);
    if (secret) markSecret(element);
    const watch = startWatch(element, locator, careful);
    const { guard, prepare, presses } = REQUIREMENTS[kind];
    if (editorViewOf(element)) watch.reaches = (hit) => hit === element || isFieldDecoration(element, hit);
    if (guard) watch.guard(guard, presses);
    prepare?.(watch);
    return {
      ...point,
      bounds: watch.bounds,
      handle: pinElement(element),
      secret: isSecret(element),
      native: element instanceof HTMLSelectElement,
      keyed: takesKeys(element),
      entry: isStepped(element) ? "steps" : isCodeEditor(element) ? "code" : "text",
      wantsClick: kind === "type" && wantsClick(element),
      oneLine: element instanceof HTMLInputElement,
      checked: kind === "tick" ? requireCheckedState(element) : undefined,
    };
  });
}

/**
 * Reports each actionability check, without scrolling. An element out of view counts as uncovered.
 * @param {{locator: Locator}} args
 */
export async function actionabilityChecks({ locator }) {
  const element = locateNow(locator);
  const visible = isVisible(element);
  const candidates = [...allPoints(element)];
  const inView = candidates.some(({ x, y }) => rootOf(element).elementsFromPoint(x, y).includes(element));
  const open = !inView && getComputedStyle(element).pointerEvents !== "none" && !inertTest()(element);
  const receivesEvents =
    visible && (open || candidates.some(({ x, y }) => hitReaches(element, elementAt(x, y))));
  const enabled = whyDisabled(controlFor(element)) === "";
  const editable = enabled && whyUneditable(fieldFor(element)) === "";
  return { visible, stable: !(await isMoving(element, true)), receivesEvents, enabled, editable };
}
