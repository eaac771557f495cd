// Finds the file input for an upload, also behind a button that opens it.

import { whyDisabled } from "../aria/states.js";
import { adviceFor, controlFor, isFileInput, isTextControl } from "../controls.js";
import { hasAttribute } from "../dom/native.js";
import {
  closestOf,
  eventPath,
  flatDescendants,
  matchesSelector,
  rootOf,
  shadowRootsIn,
} from "../dom/traversal.js";
import { checkFailed, notActionable, notFound } from "../errors.js";
import { locate, locateNow } from "../locate.js";
import { pinElement } from "../refs/slots.js";
import { quoted } from "../strings.js";
import { waitFor } from "../waiting.js";
import { SETTLE_MS } from "./verify.js";
import { currentWatch, endsAction, startWatch } from "./watch.js";

/** @import { Locator } from "../locate.js" */
/** @import { ActionWatch } from "./watch.js" */

/**
 * Waits for the element, and gives the file input that it is, labels or holds, if there is one.
 * @param {{locator: Locator, wait: number}} args
 */
export function findFileInput({ locator, wait }) {
  return waitFor(wait, () => {
    const named = locate(locator);
    if (!named) return notFound();
    const control = controlFor(closestOf(named, "label") ?? named);
    const inputs = isFileInput(control) ? [control] : flatDescendants(control, isFileInput);
    if (inputs.length === 1) {
      const disabled = whyDisabled(inputs[0]);
      return disabled ? checkFailed("enabled", disabled) : pinElement(inputs[0]);
    }
    // Anything else is clicked to see whether it asks for files, which must not submit or leave.
    const acts =
      isTextControl(control) ||
      matchesSelector(
        control,
        "select, input:not([type=button]), a[href]:not([href^='#'], [href^='javascript:'])",
      );
    if (acts) throw notActionable(`not an <input type="file"> element${adviceFor(control)}`);
    return null;
  });
}

/**
 * Notes the input that the watched click opens, and keeps the system's dialog from showing.
 * The click only probes for an input, so it must not submit or reset a form, or leave the page.
 * @param {ActionWatch} watch
 */
export function interceptFileDialog(watch) {
  /** @param {Event} event */
  const forbid = (event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const root of [window, ...shadowRootsIn(document)])
    for (const type of ["submit", "reset"]) watch.on(type, forbid, root);
  // `form.submit()` sends no `submit` event.
  const navigation = Reflect.get(window, "navigation");
  if (navigation) watch.on("navigate", forbid, navigation);
  watch.on("click", (event) => {
    const [target] = eventPath(event);
    if (!isFileInput(target)) return;
    event.preventDefault();
    watch.fileInput = target;
  });
}

/** @param {{wait: number}} args */
export function waitForOpenedFileInput({ wait }) {
  return waitFor(wait, () =>
    currentWatch?.fileInput
      ? pinElement(currentWatch.fileInput)
      : !currentWatch || currentWatch.blocked
        ? null
        : notFound(),
  );
}

/** How long the browser may take to list a folder. */
const FOLDER_MS = 10_000;

/**
 * The names of the files that `input` holds, or the name of their folder.
 * @param {Element} input
 */
function fileNames(input) {
  const files = isFileInput(input) ? [...(input.files ?? [])] : [];
  return files[0]?.webkitRelativePath
    ? [files[0].webkitRelativePath.split("/")[0]]
    : files.map((file) => file.name);
}

/**
 * Starts to watch a file input, and returns it as a node.
 * @param {{locator: Locator, count: number, isFolder: boolean}} args
 */
export function watchFileInput({ locator, count, isFolder }) {
  const input = locateNow(locator);
  if (isFolder !== hasAttribute(input, "webkitdirectory"))
    throw notActionable(`the field takes ${isFolder ? "files, not a folder" : "a folder, not files"}`);
  if (count > 1 && !hasAttribute(input, "multiple"))
    throw notActionable(`the field takes one file, not ${count}`);
  const watch = startWatch(input);
  // Pages often take the files and clear the field at once.
  for (const type of ["input", "change"])
    watch.on(type, () => (watch.files ??= fileNames(input)), rootOf(input));
  return input;
}

export const verifyUploaded = endsAction(async (watch, /** @type {{names: string[]}} */ { names }) => {
  const held = () => watch.files ?? fileNames(watch.element);
  const result = await waitFor(
    hasAttribute(watch.element, "webkitdirectory") ? FOLDER_MS : SETTLE_MS,
    () => held().join("/").normalize() === names.join("/").normalize() || notFound(),
  );
  watch.changed = true;
  return "done" in result ? {} : { failure: `the field holds ${held().map(quoted).join(", ") || "no file"}` };
});
