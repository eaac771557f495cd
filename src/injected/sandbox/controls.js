// Classifies form controls, and finds the control that a label or a wrapper stands for.

import { accessibleName } from "./aria/names.js";
import { isEditingHost, roleOf, WIDGET_ROLES } from "./aria/roles.js";
import { ariaState, checkedState } from "./aria/states.js";
import { boundsOf } from "./dom/geometry.js";
import { attributeOf, hasAttribute, native } from "./dom/native.js";
import { richTextOf } from "./dom/rich-text.js";
import { renderedText } from "./dom/text.js";
import { closestOf, flatDescendants, matchesSelector, shadowRootOf, tagOf } from "./dom/traversal.js";
import { isVisible } from "./dom/visibility.js";
import { editContextOf, editorViewOf, isCodeEditor } from "./editors.js";
import { notActionable } from "./errors.js";
import { normalizeSpace, wordSet } from "./strings.js";

const NATIVE_CONTROLS = wordSet("button input select summary textarea");
const NOT_TEXT_INPUTS = wordSet("button checkbox file hidden image radio reset submit");

/** Input types whose value is set as a whole rather than typed, each with an example for error messages. */
export const VALUE_INPUTS = new Map(
  Object.entries({
    color: "#ff8800",
    date: "2030-12-31",
    "datetime-local": "2030-12-31T23:59",
    month: "2030-12",
    range: "5",
    time: "23:59",
    week: "2030-W52",
  }),
);

/**
 * Whether the markup says that `element` can be operated.
 * @param {Element} element
 */
export function isInteractive(element) {
  if (NATIVE_CONTROLS.has(tagOf(element))) return true;
  if (!native(element).hasAttributes()) return false;
  if (hasAttribute(element, "role") && WIDGET_ROLES.has(roleOf(element))) return true;
  const marked =
    ":is(a, area)[href], [onclick], [ondblclick], [onmousedown], [draggable=true], :is(audio, video)[controls]";
  return matchesSelector(element, marked) || isEditingHost(element);
}

/**
 * Whether `outer` shows text that is not that of the control inside it.
 * @param {Element} outer
 * @param {Element} inner
 */
export function addsText(outer, inner) {
  const text = normalizeSpace(renderedText(outer));
  return text !== "" && text !== normalizeSpace(renderedText(inner)) && accessibleName(inner) !== text;
}

/**
 * @param {Element} element
 * @returns {element is HTMLInputElement | HTMLTextAreaElement}
 */
export function isTextControl(element) {
  return (
    element instanceof HTMLTextAreaElement ||
    (element instanceof HTMLInputElement && !NOT_TEXT_INPUTS.has(element.type))
  );
}

/** @param {Element} element */
export function isRichText(element) {
  return element instanceof HTMLElement && native(element).isContentEditable && !isTextControl(element);
}

/**
 * @param {Element} element
 * @returns {element is HTMLInputElement}
 */
export function isFileInput(element) {
  return element instanceof HTMLInputElement && element.type === "file";
}

/**
 * Whether keys operate `element` though it holds no text.
 * @param {Element} element
 */
export function takesKeys(element) {
  return matchesSelector(element, "select, canvas, [role=application]") && !isRichText(element);
}

/**
 * The control of a label, or else `element` itself.
 * @param {Element} element
 */
export function controlFor(element) {
  return (element instanceof HTMLLabelElement && element.control) || element;
}

/**
 * Returns `element` if it passes `test`. For a label, a web component or a wrapper with a role, returns
 * the one element inside it that passes.
 * @param {Element} element
 * @param {(element: Element) => boolean} test
 * @param {boolean} anyWrapper
 */
export function innerControl(element, test, anyWrapper = false) {
  const control = controlFor(element);
  if (test(control)) return control;
  const wraps =
    anyWrapper || shadowRootOf(control) || matchesSelector(control, "[role], :has(> [contenteditable])");
  const inner = wraps ? flatDescendants(control, test) : [];
  const shown = inner.length > 1 ? inner.filter(isVisible) : inner;
  return shown.length === 1 ? shown[0] : control;
}

/**
 * Whether arrow keys set the number that `element` holds, and no text can be typed into it.
 * @param {Element} element
 */
export function isStepped(element) {
  if (element instanceof HTMLInputElement) return element.type === "range";
  return /^(slider|spinbutton)$/.test(attributeOf(element, "role") ?? "") && !isRichText(element);
}

/** @param {Element} element */
export function fieldFor(element) {
  if (isRichText(element) || editContextOf(element)) return element;
  /** @param {Element} each */
  const holdsText = (each) => isTextControl(each) || isEditingHost(each) || editContextOf(each) !== undefined;
  /** @param {Element} each */
  const isField = (each) =>
    holdsText(each) && (each === element || !matchesSelector(each, "[readonly][aria-hidden=true]"));
  const field = innerControl(element, isField);
  if (isField(field)) return field;
  const stepped = innerControl(element, isStepped);
  if (isStepped(stepped)) return stepped;
  // A code editor is mounted in a plain element of the author's, which it fills.
  const editor = innerControl(element, isCodeEditor, true);
  const view = isCodeEditor(editor) && boundsOf(editorViewOf(editor) ?? editor);
  return view && 2 * view.height >= boundsOf(element).height ? editor : field;
}

/** @param {Element} element */
export function checkableFor(element) {
  const box = innerControl(
    element,
    (each) => checkedState(each) !== undefined || hasAttribute(each, "aria-pressed"),
  );
  // `find text` gives the text inside a label, which stands for the label's control too.
  const label = box === element && checkedState(box) === undefined && closestOf(element, "label");
  return label ? controlFor(label) : box;
}

/** @param {Element} element */
export function dropdownFor(element) {
  /** @param {Element} each */
  const chooses = (each) =>
    roleOf(each) === "combobox" || matchesSelector(each, "select, [aria-haspopup=listbox]");
  // Accept any wrapper, because component libraries put the author's id on a plain one.
  return innerControl(element, chooses, true);
}

/**
 * The end of an error's message, which names the command that operates `element`; "" if there is none.
 * @param {Element} element
 */
export function adviceFor(element) {
  const role = roleOf(element);
  if (isFileInput(element)) return "; use `upload`";
  if (checkedState(element) !== undefined) return "; use `check` or `uncheck`";
  if (tagOf(element) === "select" || role === "listbox") return "; use `select`";
  if (role === "option") return "; use `select` on its list";
  if (whyUneditable(element) === "") return "; use `fill`";
  if (role === "combobox") return "; use `select`";
  return role === "button" || role === "link" ? "; use `click`" : "";
}

/** @param {Element} element */
export function requireCheckedState(element) {
  const state = checkedState(element) ?? ariaState(element, "aria-pressed");
  if (state === undefined) throw notActionable(`not a checkbox or radio element${adviceFor(element)}`);
  return state;
}

/**
 * Why text cannot be put in `element`, or "" if it can.
 * @param {Element} element
 */
export function whyUneditable(element) {
  if (!isTextControl(element) && !isRichText(element) && !isStepped(element) && !editContextOf(element)) {
    return element instanceof HTMLInputElement
      ? `input type ${element.type} not editable`
      : "not a text input element";
  }
  if (isTextControl(element) && element.readOnly) return "readonly attribute";
  return attributeOf(element, "aria-readonly") === "true" ? "aria-readonly attribute" : "";
}

/** @param {Element} element */
export function fieldValue(element) {
  if (isRichText(element)) return richTextOf(element);
  const context = editContextOf(element);
  if (context) return context.text;
  if (isStepped(element) && !isTextControl(element)) return attributeOf(element, "aria-valuenow") ?? "";
  return "value" in element &&
    matchesSelector(element, "input, textarea, select, option, button, output, progress, meter")
    ? String(element.value)
    : "";
}
