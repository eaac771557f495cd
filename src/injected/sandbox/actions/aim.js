// Chooses where the pointer goes to operate an element.

import { labelsOf } from "../aria/names.js";
import { isEditingHost } from "../aria/roles.js";
import { isCheckboxOrRadio } from "../aria/states.js";
import { isFileInput, isStepped, isTextControl, takesKeys, VALUE_INPUTS } from "../controls.js";
import { elementAt } from "../dom/geometry.js";
import { native } from "../dom/native.js";
import { flatClosest, flatContains, flatParent, focusedElement } from "../dom/traversal.js";
import { editorViewOf } from "../editors.js";
import { hitReaches, innerTaker, isFieldDecoration, mayTakeClick, takesClicks } from "./hit-test.js";
import { allPoints } from "./points.js";

/** @import { Point } from "../dom/geometry.js" */
/** @import { ActionWatch } from "./watch.js" */

/** Chrome moves a touch onto a control that is this many pixels away. */
const FINGER_REACH = 10;

/**
 * Guards the click with which typing begins, in a field that does not have the focus yet.
 * @param {ActionWatch} watch
 */
export function guardFirstClick(watch) {
  const { element } = watch;
  if (!wantsClick(element)) return;
  watch.reaches = (hit) => hitReaches(element, hit) || isFieldDecoration(element, hit);
  watch.guard("pointerdown");
}

/** @param {Element} field */
export function wantsClick(field) {
  const isPicker = isStepped(field) || (field instanceof HTMLInputElement && VALUE_INPUTS.has(field.type));
  return (
    !isPicker &&
    !takesKeys(field) &&
    !flatContains(flatClosest(field, isEditingHost) ?? field, focusedElement())
  );
}

/**
 * The elements that a user could point at to operate `element`.
 * @param {Element} element
 * @param {string} kind
 */
export function pointerTargets(element, kind) {
  // Styled checkboxes and file fields hide the input and show its label.
  if (isCheckboxOrRadio(element) || isFileInput(element)) return [element, ...labelsOf(element)];
  const view = editorViewOf(element);
  if (view) return [view];
  // A combobox that takes no text may keep its input off the screen.
  const widget =
    kind === "choose" && isTextControl(element) && native(element).checkVisibility() && flatParent(element);
  return widget ? [element, widget] : [element];
}

/**
 * The best point on `faces` at which a pointer operates `element`, or else the control that is in the way.
 * @param {Element} element
 * @param {Element[]} faces
 * @param {string} kind
 * @param {{presses?: boolean, editable?: boolean, finger?: boolean}} needs
 * @returns {{point?: Point, taker?: Element}}
 */
export function choosePoint(element, faces, kind, { presses, editable, finger }) {
  /** @type {Partial<Record<"crowded" | "suspect" | "decoration" | "taken", Point>>} */
  const lesser = {};
  /** @type {Element | undefined} */
  let taker;
  for (const face of faces) {
    for (const point of allPoints(face)) {
      const hit = elementAt(point.x, point.y);
      if (face !== element && face === editorViewOf(element) && flatContains(face, hit)) return { point };
      if (!hitReaches(element, hit)) {
        if ((editable || kind === "choose") && isFieldDecoration(element, hit)) {
          // A button in the widget, such as one that clears it, is not where the pointer may press.
          const control = flatClosest(hit, takesClicks);
          if (kind === "edit" || !control || flatContains(control, element)) lesser.decoration ??= point;
        }
        continue;
      }
      if (kind === "hover" || kind === "edit") return { point };
      const inner = innerTaker(element, hit);
      if (inner) {
        taker ??= inner;
        lesser.taken ??= point;
      } else if (presses && mayTakeClick(element, hit)) lesser.suspect ??= point;
      else if (finger && isCrowded(element, point)) lesser.crowded ??= point;
      else return { point };
    }
  }
  const { crowded, suspect, decoration, taken } = lesser;
  return { point: crowded ?? suspect ?? decoration ?? (presses ? undefined : taken), taker };
}

/**
 * Whether a control other than `element` and those around it lies within a finger's reach of `point`.
 * @param {Element} element
 * @param {Point} point
 */
function isCrowded(element, { x, y }) {
  const offsets = [-FINGER_REACH, 0, FINGER_REACH];
  return offsets
    .flatMap((across) => offsets.map((down) => elementAt(x + across, y + down)))
    .some((hit) => {
      if (hitReaches(element, hit)) return innerTaker(element, hit);
      const control = flatClosest(hit, takesClicks);
      return control && !flatContains(control, element);
    });
}
