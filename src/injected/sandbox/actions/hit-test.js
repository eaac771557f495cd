// Finds the points at which a pointer reaches an element.

import { accessibleName, NAMED_BY_VALUE } from "../aria/names.js";
import { isEditingHost, roleOf } from "../aria/roles.js";
import { checkedState } from "../aria/states.js";
import { addsText, controlFor, isInteractive, isTextControl } from "../controls.js";
import { elementAt } from "../dom/geometry.js";
import { native } from "../dom/native.js";
import { previewElement } from "../dom/text.js";
import {
  flatClosest,
  flatContains,
  flatDescendants,
  flatParent,
  isFrame,
  matchesSelector,
  rootOf,
} from "../dom/traversal.js";
import { isVisible } from "../dom/visibility.js";
import { editorViewOf } from "../editors.js";
import { checkFailed } from "../errors.js";

/** @import { Point } from "../dom/geometry.js" */

/**
 * Whether a pointer on `hit` operates `element`.
 * @param {Element} element
 * @param {Element | null} hit
 */
export function hitReaches(element, hit) {
  if (flatContains(element, hit)) return true;
  const host = /** @type {ShadowRoot} */ (rootOf(element)).host;
  // A point on slotted text is reported as the host, though events pass through the slot.
  if (
    host &&
    hit === host &&
    native(element).querySelector("slot") &&
    getComputedStyle(element).pointerEvents !== "none"
  )
    return true;
  // A link inside a label takes the click for itself.
  const taker = flatClosest(hit, (each) =>
    matchesSelector(each, "label, a[href], button, input, select, textarea"),
  );
  return taker instanceof HTMLLabelElement && taker.control === element;
}

/**
 * Whether `hit` is part of the field's own widget, such as a placeholder drawn over it.
 * @param {Element} field
 * @param {Element | null} hit
 */
export function isFieldDecoration(field, hit) {
  const view = editorViewOf(field);
  if (view) return flatContains(view, hit);
  const parent = flatParent(field);
  const wrapper = [parent, parent && flatParent(parent)].find((each) => each && flatContains(each, hit));
  if (!hit || !wrapper || wrapper === document.body || wrapper === document.documentElement) return false;
  const floats =
    flatClosest(hit, (each) => each === wrapper || getComputedStyle(each).position === "fixed") !== wrapper;
  return (
    !floats &&
    native(wrapper).getBoundingClientRect().height <
      3 * Math.max(native(field).getBoundingClientRect().height, 20)
  );
}

/**
 * Whether a press on `element` does something of its own.
 * @param {Element} element
 */
export function takesClicks(element) {
  if (element instanceof HTMLLabelElement) return element.control !== null;
  const merelyDrags = matchesSelector(element, "[draggable=true]:not(a, button, [role], [onclick])");
  return (isInteractive(element) && !merelyDrags) || isFrame(element);
}

/**
 * Whether pressing `inner` is the way to operate `outer`, as with the one link of a list item.
 * @param {Element} outer
 * @param {Element} inner
 */
function standsFor(outer, inner) {
  const control = controlFor(inner);
  if (control === controlFor(outer)) return true;
  const role = roleOf(outer);
  if (checkedState(outer) !== undefined && checkedState(control) !== undefined) return true;
  if (NAMED_BY_VALUE.has(role) && (isTextControl(control) || isEditingHost(control))) return true;
  const others = flatDescendants(outer, (each) => isInteractive(each) && isVisible(each));
  if (others.some((each) => each !== control && !flatContains(inner, each) && !flatContains(each, inner)))
    return false;
  // Pressing a text field only moves the focus there.
  if (isTextControl(control) && !isInteractive(outer)) return true;
  const pictures = flatDescendants(outer, (each) => matchesSelector(each, "img, video, canvas"));
  if (pictures.some((each) => !flatContains(inner, each))) return false;
  const name = isInteractive(outer) ? accessibleName(outer, role) : "";
  return !addsText(outer, inner) && (name === "" || accessibleName(control).includes(name));
}

/**
 * The other control inside `element` that would take a press on `hit` for itself, if there is one.
 * @param {Element} element
 * @param {Element | null} hit
 */
export function innerTaker(element, hit) {
  if (!flatContains(element, hit)) return null;
  const control = flatClosest(hit, (each) => each === element || takesClicks(each));
  return control && control !== element && !standsFor(element, control) ? control : null;
}

/**
 * Whether `hit` is part of an icon or a tab stop inside `element`, which may have a listener of its own.
 * @param {Element} element
 * @param {Element | null} hit
 */
export function mayTakeClick(element, hit) {
  if (element instanceof SVGElement || matchesSelector(element, "a, button, summary, label")) return false;
  /** @param {Element} each */
  const isSuspect = (each) => matchesSelector(each, "svg, img, i, [tabindex], [title], [aria-label]");
  const suspect = flatClosest(hit, (each) => each === element || isSuspect(each));
  return (
    suspect !== null && suspect !== element && flatContains(element, suspect) && addsText(element, suspect)
  );
}

/**
 * @param {Element} element
 * @param {Point | undefined} candidate
 */
export function whyObscured(element, candidate) {
  const hit = candidate && elementAt(candidate.x, candidate.y);
  if (!hit) return checkFailed("receivesEvents", "element is outside the viewport");
  if (getComputedStyle(element).pointerEvents === "none")
    return checkFailed("receivesEvents", "element has pointer-events: none");
  // Name the whole overlay, which says more than the part of it that happens to be in the way.
  const layer = flatClosest(hit, (each) => /fixed|sticky|absolute/.test(getComputedStyle(each).position));
  return checkFailed(
    "receivesEvents",
    `element is obscured by ${previewElement(layer && !flatContains(layer, element) ? layer : hit)}`,
  );
}
