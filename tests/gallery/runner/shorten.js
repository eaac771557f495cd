// Keeps long texts from flooding a report's line.

/** The start and the end of `text`, in about `limit` characters. */
export function shorten(text, limit) {
  return text.length <= limit ? text : `${text.slice(0, limit / 2)}…${text.slice(-limit / 2)}`;
}
