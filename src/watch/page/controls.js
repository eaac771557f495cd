// The person's mouse and keyboard. A transparent text area over the picture takes both, so that pasting and input
// methods work as they do in any field.

import { find, toast } from "./dom.js";
import { send } from "./link.js";

/** @import { Point } from "./link.js" */

const DOUBLE_ESCAPE_TIME = 500;
const MAX_TEXT = 1_000_000;
/** A line of a wheel that counts in lines, in pixels. */
const LINE_HEIGHT = 40;
/** Each button's bit in `MouseEvent.buttons`, in the order of their numbers. */
const BUTTON_BITS = [1, 4, 2, 8, 16];
const IS_MAC = navigator.platform.startsWith("Mac");

const field = find("#keyboard", HTMLTextAreaElement);
const viewport = { width: 1, height: 1 };

/** @type {Map<string, string>} The key that each physical key was sent as when it went down. */
const keysDown = new Map();
let lastEscape = -Infinity;
/** Whether the person has copied in the session since they last left the picture, so that a paste is of that. */
let hasCopied = false;
/** The mouse buttons that were sent as down, as `MouseEvent.buttons` has them. */
let buttonsDown = 0;

/**
 * @param {number} width In the session's CSS pixels.
 * @param {number} height
 */
export function setViewport(width, height) {
  Object.assign(viewport, { width, height });
  find(".stage").style.setProperty("--ratio", String(width / height));
}

/**
 * Puts an element over a point of the session's viewport.
 * @param {HTMLElement} element
 * @param {Point} point
 */
export function placeAt(element, { x, y }) {
  element.style.left = `${(100 * x) / viewport.width}%`;
  element.style.top = `${(100 * y) / viewport.height}%`;
}

/** @param {MouseEvent} event */
function pointOf({ clientX, clientY }) {
  const box = field.getBoundingClientRect();
  const scale = (/** @type {number} */ part, /** @type {number} */ whole) =>
    Math.min(Math.max(Math.round(part * whole), 0), whole - 1);
  return {
    x: scale((clientX - box.left) / box.width, viewport.width),
    y: scale((clientY - box.top) / box.height, viewport.height),
  };
}

/**
 * The session may run on another system than the person's, so Command becomes whichever key makes shortcuts there.
 * @param {MouseEvent | KeyboardEvent} event
 */
function modifiersOf({ shiftKey, ctrlKey, altKey, metaKey }) {
  const names = [shiftKey && "Shift", ctrlKey && "Control", altKey && "Alt", metaKey && "ControlOrMeta"];
  return names.filter(Boolean).join("+");
}

/**
 * @param {{kind: string} & Record<string, unknown>} gesture
 * @param {string} modifiers
 */
function make(gesture, modifiers) {
  send({ type: "gesture", gesture, modifiers });
}

/**
 * Whether the modifiers have only served to choose a character. The session's keyboard is an American one, on which
 * they would choose another.
 * @param {KeyboardEvent} event
 */
function isComposed(event) {
  if ([...event.key].length !== 1 || /^[A-Z ]$/.test(event.key)) return false;
  const choosesByAlt = event.getModifierState("AltGraph") || (IS_MAC && event.altKey);
  return choosesByAlt || !(event.ctrlKey || event.altKey || event.metaKey);
}

/**
 * @param {KeyboardEvent} event
 * @param {string} letter
 */
function isShortcut({ key, ctrlKey, metaKey, altKey }, letter) {
  return (ctrlKey || metaKey) && !altKey && key.toLowerCase() === letter;
}

/**
 * Whether it pastes from the person's own clipboard.
 * @param {KeyboardEvent} event
 */
function isPaste(event) {
  return !hasCopied && (isShortcut(event, "v") || (event.shiftKey && event.key === "Insert"));
}

/** Lets go of every key, for when their key-ups will not come here. */
export function releaseKeys() {
  for (const key of [...keysDown.values(), ""]) make({ kind: "key", key, down: false }, "");
  keysDown.clear();
}

field.addEventListener("keydown", (event) => {
  // These come as text instead.
  if (event.isComposing || ["Process", "Dead", "Unidentified"].includes(event.key) || isPaste(event)) return;
  event.preventDefault();
  hasCopied ||= isShortcut(event, "c") || isShortcut(event, "x");
  if (event.key === "Escape" && !event.repeat) {
    if (event.timeStamp - lastEscape < DOUBLE_ESCAPE_TIME) return find("#take").focus();
    lastEscape = event.timeStamp;
  }
  const key = ["Shift", "Control", "Alt", "Meta"].includes(event.key) ? "" : event.key;
  keysDown.set(event.code, key);
  make({ kind: "key", key, down: true }, isComposed(event) ? "" : modifiersOf(event));
});

field.addEventListener("keyup", (event) => {
  // macOS sends no key-up for a key that was pressed with Command.
  if (event.key === "Meta") return releaseKeys();
  const key = keysDown.get(event.code);
  if (keysDown.delete(event.code)) make({ kind: "key", key, down: false }, modifiersOf(event));
});

field.addEventListener("blur", () => {
  hasCopied = false;
  releaseKeys();
});

/** @param {Event} event */
function sendText(event) {
  const pasted = event instanceof InputEvent && event.inputType === "insertFromPaste";
  if (field.value.length > MAX_TEXT) toast("That is more than a million characters, and was not pasted.");
  else if (field.value) make({ kind: "text", text: field.value, pasted }, "");
  field.value = "";
}

field.addEventListener("compositionend", sendText);
field.addEventListener("input", (event) => /** @type {InputEvent} */ (event).isComposing || sendText(event));

/**
 * Sends each button that has gone down or up. While one is down, the others' changes come as moves.
 * @param {PointerEvent} event
 */
function followButtons(event) {
  BUTTON_BITS.forEach((bit, button) => {
    const down = Boolean(event.buttons & bit);
    if (down === Boolean(buttonsDown & bit)) return;
    make({ kind: "button", at: pointOf(event), button, down }, modifiersOf(event));
  });
  buttonsDown = event.buttons;
}

field.addEventListener("pointerdown", (event) => {
  event.preventDefault();
  field.focus({ preventScroll: true });
  field.setPointerCapture(event.pointerId);
  followButtons(event);
});
field.addEventListener("pointerup", followButtons);
field.addEventListener("pointercancel", followButtons);
field.addEventListener("pointermove", (event) => {
  make({ kind: "move", at: pointOf(event) }, modifiersOf(event));
  if (buttonsDown) followButtons(event);
});
field.addEventListener("contextmenu", (event) => event.preventDefault());
field.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    const unit = [1, LINE_HEIGHT, viewport.height][event.deltaMode];
    const by = { x: event.deltaX * unit, y: event.deltaY * unit };
    make({ kind: "wheel", at: pointOf(event), by }, modifiersOf(event));
  },
  { passive: false },
);
