// Offers a page a person's pasted text, as the browser would before it inserts that.

import { focused } from "./dropdown.js";

/**
 * Fires `paste` at the element that has the keyboard, if that is in this document. Gives "taken" if the page has
 * cancelled it, as one does that spreads a code over several fields.
 * @param {string} text
 * @returns {string | void}
 */
export default function paste(text) {
  const target = focused();
  if (!target || !document.hasFocus() || "contentWindow" in target) return;
  const clipboardData = new DataTransfer();
  clipboardData.setData("text/plain", text);
  const event = new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true, composed: true });
  // Firefox gives a script's event an empty clipboard.
  if (event.clipboardData?.types.length && !target.dispatchEvent(event)) return "taken";
}
