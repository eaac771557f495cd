// Helpers for text that touch no DOM.

/** @param {string} list */
export function wordSet(list) {
  return new Set(list.trim().split(/\s+/));
}

/** @param {string} text */
export function normalizeSpace(text) {
  return text.replace(/\s+/g, " ").trim();
}

/**
 * @param {string} text
 * @param {number} length
 */
export function truncate(text, length) {
  return text.length > length ? `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$/, "")}…` : text;
}

/**
 * Quotes page text for a message: short, on one line, and unable to close its quotes.
 * @param {string} text
 */
export function quoted(text) {
  return JSON.stringify(truncate(text, 60).replace(/[\u007f-\u009f\u2028\u2029]/g, " "));
}

/**
 * Quotes the first few of `texts`, and counts the rest.
 * @param {string[]} texts
 */
export function quotedList(texts) {
  const listed = texts.slice(0, 10).map(quoted).join(", ");
  return texts.length > 10 ? `${listed} and ${texts.length - 10} more` : listed;
}
