// Entry points for the document as a whole.

import { CommandError } from "./errors.js";
import { documentId } from "./refs/slots.js";

export function pageTitle() {
  return document.title;
}

export function pageUrl() {
  return location.href;
}

/** Navigates within the document to where it already is. */
export function renewHistoryEntry() {
  history.replaceState(history.state, "");
}

export function frameName() {
  return window.name;
}

/** Returns a string that differs between any two history entries. */
export function historyEntry() {
  return [documentId, location.href, Reflect.get(window, "navigation")?.currentEntry?.key].join(" ");
}

/** @returns {Promise<void> | undefined} */
export function waitForLoad() {
  return document.readyState === "complete"
    ? undefined
    : new Promise((resolve) => addEventListener("load", () => resolve(), { once: true }));
}

function requiresTrustedHtml() {
  try {
    document.createElement("template").innerHTML = "x";
    return false;
  } catch {
    return true;
  }
}

/**
 * The HTML in a form that the page accepts, or undefined if it forbids the policy that this takes.
 * @param {string} html
 */
function asTrustedHtml(html) {
  if (!requiresTrustedHtml()) return html;
  try {
    return Reflect.get(window, "trustedTypes")
      .createPolicy(`vibium-${Date.now()}`, { createHTML: String })
      .createHTML(html);
  } catch {
    return undefined;
  }
}

/** @param {string} html */
export function setContent(html) {
  const trusted = asTrustedHtml(html);
  if (trusted === undefined)
    throw new CommandError("unsupported", "the page's Trusted Types policy lets no script write HTML");
  document.open();
  document.write(trusted);
  document.close();
  return waitForLoad();
}

/** @param {string} timeZone */
export function checkTimeZone(timeZone) {
  try {
    new Intl.DateTimeFormat("en", { timeZone });
  } catch {
    throw new CommandError(
      "invalid_argument",
      `invalid timezone ${JSON.stringify(timeZone)}; use a name like Asia/Tokyo`,
    );
  }
}
