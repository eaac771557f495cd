// Entry points for the document as a whole.

import { CommandError } from "./errors.js";
import { documentId } from "./refs/slots.js";

export function pageTitle() {
  return document.title;
}

export function pageUrl() {
  return location.href;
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

/** @param {string} html */
export function setContent(html) {
  // Create the policy before emptying the document, since the page may forbid it.
  const policy = () =>
    Reflect.get(window, "trustedTypes").createPolicy(`vibium-${Date.now()}`, { createHTML: String });
  const trusted = requiresTrustedHtml() ? policy().createHTML(html) : html;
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
