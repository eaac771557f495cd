// Stand-ins for what a browser shows outside the page: dialogs, the list of a `<select>`, and the file chooser.

import { find, setTexts, toast } from "./dom.js";
import { command, send } from "./link.js";

/** @import { Choice, Dialog } from "./link.js" */

/** In base64 this still fits one message to the service. */
const MAX_FILE_BYTES = 45 << 20;

const answer = find("#dialog-answer", HTMLInputElement);
const dropdown = find("#dropdown", HTMLDialogElement);
const options = find("#options", HTMLSelectElement);
const chooser = find("#chooser", HTMLDialogElement);
const files = find("#files", HTMLInputElement);

let shownDialog = "";

/**
 * @param {Dialog | null} dialog
 * @param {boolean} canAnswer
 */
export function showDialog(dialog, canAnswer) {
  const key = JSON.stringify([dialog, canAnswer]);
  if (key === shownDialog) return;
  shownDialog = key;
  if (!dialog && find("#dialog").contains(document.activeElement)) find("#keyboard").focus();
  find("#dialog").hidden = !dialog;
  if (!dialog) return;
  const question = dialog.kind === "beforeunload" ? "Leave this page?" : `The page says: ${dialog.message}`;
  setTexts(document, { "#dialog-message": question });
  find("#dialog-controls", HTMLFieldSetElement).disabled = !canAnswer;
  find("#dialog-dismiss").hidden = dialog.kind === "alert";
  answer.hidden = dialog.kind !== "prompt";
  answer.value = dialog.answer;
  if (canAnswer) (answer.hidden ? find("#dialog-accept") : answer).focus();
}

/** @param {Choice[]} choices */
export function showDropdown(choices) {
  options.replaceChildren();
  /** @type {HTMLElement} */
  let parent = options;
  let lastGroup = "";
  for (const { index, label, group, selected, disabled } of choices) {
    if (group !== lastGroup) {
      parent = group ? options.appendChild(Object.assign(document.createElement("optgroup"), { label: group })) : options;
      lastGroup = group;
    }
    parent.append(Object.assign(new Option(label, String(index), selected, selected), { disabled }));
  }
  options.size = Math.min(Math.max(options.querySelectorAll("*").length, 2), 12);
  dropdown.showModal();
}

/** @param {boolean} multiple */
export function showChooser(multiple) {
  Object.assign(files, { multiple, value: "" });
  chooser.showModal();
}

export function closePrompts() {
  dropdown.close();
  chooser.close();
}

/**
 * @param {File} file
 * @returns {Promise<{name: string, base64: string}>}
 */
function read(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, base64: String(reader.result).split(";base64,")[1] ?? "" });
    reader.onerror = () => reject(new Error(`${file.name} cannot be read.`));
    reader.readAsDataURL(file);
  });
}

find("#dialog").onsubmit = (event) => {
  event.preventDefault();
  command("dialog accept", answer.hidden ? {} : { text: answer.value });
};
find("#dialog-dismiss").onclick = () => command("dialog dismiss");

function choose() {
  if (options.value) send({ type: "choice", index: Number(options.value) });
  dropdown.close();
}

find("#choose").onclick = choose;
options.addEventListener("click", ({ target }) => target instanceof HTMLOptionElement && !target.disabled && choose());
options.addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  choose();
});

files.onchange = async () => {
  const chosen = [...(files.files ?? [])];
  chooser.close();
  if (chosen.reduce((sum, file) => sum + file.size, 0) > MAX_FILE_BYTES) {
    return toast("Files of more than 45 MiB together cannot be sent from here. `vibium upload` takes any size.");
  }
  await Promise.all(chosen.map(read)).then(
    (sent) => send({ type: "files", files: sent }),
    (error) => toast(error.message),
  );
};
