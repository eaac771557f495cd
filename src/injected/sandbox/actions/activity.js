// Detects the signs that a page has reacted to an action.

import { accessibleName } from "../aria/names.js";
import { isSecret } from "../aria/states.js";
import { isInteractive, isRichText, isTextControl } from "../controls.js";
import { attributeOf } from "../dom/native.js";
import { focusedElement, isElement, matchesSelector, tagOf } from "../dom/traversal.js";
import { quoted } from "../strings.js";

/** @import { Root } from "../dom/traversal.js" */

/** @typedef {Map<string, {event: Event, path: Element[]}>} EventsByType */

/**
 * Detects that the page has set a timer, without changing the page. The page and the sandbox draw ids
 * from the same counter, so a gap between two of our ids means that the page took one.
 */
export class SchedulingProbe {
  #last = Infinity;

  /**
   * @param {(callback: () => void) => number} schedule
   * @param {(id: number) => void} cancel
   */
  constructor(schedule, cancel) {
    this.schedule = schedule.bind(window);
    this.cancel = cancel.bind(window);
  }

  /** Whether the page has scheduled anything since the last poll. */
  poll() {
    const last = this.#last;
    const id = this.schedule(() => {});
    this.cancel(id);
    this.#last = id;
    return id > last + 1;
  }
}

/**
 * Whether the browser is about to load another document, open a page or download a file.
 * @param {EventsByType} seen
 * @param {Event | undefined} navigateEvent The Navigation API's event, which is not sent for other windows.
 * @param {string} address The URL before the action.
 */
export function willNavigate(seen, navigateEvent, address) {
  const navigate = /** @type {Event & {destination: {url: string, sameDocument: boolean}} | undefined} */ (
    navigateEvent
  );
  if (navigate)
    return (
      !navigate.defaultPrevented && !navigate.destination.sameDocument && isLoadable(navigate.destination.url)
    );
  const submit = seen.get("submit");
  if (submit) {
    const form = submit.path[0];
    const local =
      attributeOf(form, "method") === "dialog" || attributeOf(form, "action")?.startsWith("javascript:");
    return !submit.event.defaultPrevented && !local;
  }
  const other = seen.get("auxclick");
  const click = other?.event instanceof MouseEvent && other.event.button === 1 ? other : seen.get("click");
  const link = click?.path.find((each) => each instanceof HTMLAnchorElement || isInteractive(each));
  if (!(link instanceof HTMLAnchorElement) || click?.event.defaultPrevented || link.isContentEditable)
    return false;
  return (
    isLoadable(link.href) && !(link.href.includes("#") && link.href.split("#")[0] === address.split("#")[0])
  );
}

/** Waits for the task in which a submitted form navigates. HTML queues the `toggle` event behind it. */
export function afterPlannedNavigation() {
  return new Promise((resolve) => {
    const details = document.createElement("details");
    details.addEventListener("toggle", resolve);
    details.open = true;
  });
}

/**
 * Whether the browser's own validation has kept a form from being submitted. A script's `checkValidity()`
 * marks a field as invalid too, with no attempt to submit.
 * @param {EventsByType} seen
 * @param {Element | undefined} invalid
 */
export function wasSubmitStopped(seen, invalid) {
  const form = invalid && "form" in invalid && invalid.form;
  if (!form || seen.has("submit")) return false;
  const [click, key] = [seen.get("click"), seen.get("keydown")];
  /** @param {Element} each */
  const submits = (each) =>
    (each instanceof HTMLButtonElement || each instanceof HTMLInputElement) &&
    /^(submit|image)$/.test(each.type) &&
    each.form === form;
  if (click) return !click.event.defaultPrevented && click.path.some(submits);
  return key?.event instanceof KeyboardEvent && key.event.key === "Enter" && !key.event.defaultPrevented;
}

/**
 * @param {Element} field A field that kept its form from being submitted.
 */
export function whyInvalid(field) {
  const message =
    "validationMessage" in field && !isSecret(field) ? `: ${quoted(String(field.validationMessage))}` : "";
  return `${quoted(accessibleName(field) || (attributeOf(field, "name") ?? tagOf(field)))} is not valid${message}`;
}

/** @param {string} url */
function isLoadable(url) {
  return /^(https?|file|blob|about):/.test(url);
}

/**
 * The documents of the frames in `root` that are of its origin, which its handlers can change.
 * @param {Root} root
 * @returns {Document[]}
 */
export function framedDocuments(root) {
  const inner = [...root.querySelectorAll("iframe")].flatMap((frame) => frame.contentDocument ?? []);
  return [...inner, ...inner.flatMap(framedDocuments)];
}

/**
 * The state that a handler can change without a mutation or an event.
 * @param {Root[]} roots
 * @param {boolean} thorough Whether to include storage, which may be megabytes.
 */
export function unobservableState(roots, thorough) {
  const fields = roots.flatMap((root) => [...root.querySelectorAll("input, textarea, select")]);
  /** @type {unknown[]} */
  const state = /** @type {HTMLInputElement[]} */ (fields).flatMap((field) => [field.value, field.checked]);
  if (!thorough) return state;
  try {
    state.push(document.cookie, JSON.stringify([localStorage, sessionStorage].map(Object.entries)));
  } catch {
    // A sandboxed document has neither cookies nor storage.
  }
  // Leave out animations that CSS starts, since a mere hover may cause them.
  const animations = document.getAnimations();
  return [
    ...state,
    ...animations.filter((it) => !(it instanceof CSSTransition || it instanceof CSSAnimation)),
  ];
}

/**
 * @param {unknown[]} one
 * @param {unknown[]} other
 */
export function arraysEqual(one, other) {
  return one.length === other.length && one.every((each, index) => each === other[index]);
}

/** The scroll position, focus and selection. Focus on a button is left out, since any click causes that. */
export function viewState() {
  const focused = focusedElement();
  const holdsInput =
    focused && (isTextControl(focused) || isRichText(focused) || matchesSelector(focused, "select, iframe"));
  return [scrollX, scrollY, holdsInput ? focused : null, getSelection()?.toString()];
}

/**
 * Whether a mutation is an invisible side effect of scripts being loaded.
 * @param {MutationRecord} record
 */
export function isLoadingNoise({ type, attributeName, addedNodes, removedNodes }) {
  if (type === "attributes") return attributeName?.startsWith("data-") || attributeName?.startsWith("on");
  return (
    type === "childList" &&
    [...addedNodes, ...removedNodes].every(
      (node) => isElement(node) && matchesSelector(node, "script, link, style"),
    )
  );
}
