// Turns a blank document into a way to and from the clipboard. The service presses the keys.

/**
 * With `text`, adds a field in which a copy takes that text. Without, gives what has been pasted into the field.
 * @param {string} [text]
 * @returns {string | void}
 */
export default function clipboard(text) {
  if (text === undefined) return document.querySelector("textarea")?.dataset.pasted;
  const field = document.createElement("textarea");
  field.addEventListener("copy", (event) => {
    event.clipboardData?.setData("text/plain", text);
    event.preventDefault();
  });
  field.addEventListener("paste", (event) => {
    field.dataset.pasted = event.clipboardData?.getData("text/plain");
    event.preventDefault();
  });
  // A browser may copy nothing unless something is selected.
  field.value = "-";
  document.documentElement.append(field);
  field.focus();
  field.select();
}
