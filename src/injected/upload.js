// File fields, and the buttons that open them.

/**
 * @param {Element} element
 * @returns {element is HTMLInputElement}
 */
function isFileInput(element) {
  return element instanceof HTMLInputElement && element.type === "file";
}

/**
 * Waits for the element, and gives the file input that it is, labels or holds, if there is one.
 * @param {{locator: Locator, wait: number}} args
 */
api.fileInput = ({ locator, wait }) =>
  waitFor(wait, () => {
    const named = locate(locator);
    if (!named) return notFound();
    const control = controlFor(closestOf(named, "label") ?? named);
    const inputs = isFileInput(control) ? [control] : flatDescendants(control, isFileInput);
    if (inputs.length === 1) {
      const disabled = whyDisabled(inputs[0]);
      return disabled ? failed("enabled", disabled) : pin(inputs[0]);
    }
    // Anything else is clicked to see whether it asks for files, which must not submit or leave.
    const acts =
      isTextControl(control) ||
      isMatch(control, "select, input:not([type=button]), a[href]:not([href^='#'], [href^='javascript:'])");
    if (acts) throw unfit('not an <input type="file"> element');
    return null;
  });

/**
 * Notes the input that the watched click opens, and keeps the system's dialog from showing.
 * The click is only a question, so it may not submit or reset a form, or leave the page.
 * @param {Watch} current
 */
function interceptFileDialog(current) {
  /** @param {Event} event */
  const forbid = (event) => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const root of [window, ...shadowRootsIn(document)])
    for (const type of ["submit", "reset"]) current.on(type, forbid, root);
  // `form.submit()` sends no `submit` event.
  const navigation = Reflect.get(window, "navigation");
  if (navigation) current.on("navigate", forbid, navigation);
  current.on("click", (event) => {
    const [target] = pathOf(event);
    if (!isFileInput(target)) return;
    event.preventDefault();
    current.fileInput = target;
  });
}

/** @param {{wait: number}} args */
api.askedInput = ({ wait }) =>
  waitFor(wait, () =>
    watch?.fileInput ? pin(watch.fileInput) : !watch || watch.blocked ? null : notFound(),
  );

/** @param {Element} input */
function fileNames(input) {
  return isFileInput(input) ? [...(input.files ?? [])].map((file) => file.name) : [];
}

/**
 * Starts to watch a file input, and returns it as a node.
 * @param {{locator: Locator, count: number}} args
 */
api.watchFiles = ({ locator, count }) => {
  const input = locateNow(locator);
  if (count > 1 && !input.hasAttribute("multiple")) throw unfit(`the field takes one file, not ${count}`);
  const current = (watch = new Watch(input));
  // Pages often take the files and clear the field at once.
  for (const type of ["input", "change"])
    current.on(type, () => (current.files ??= fileNames(input)), rootOf(input));
  return input;
};

api.uploaded = concluding(async (current, /** @type {{names: string[]}} */ { names }) => {
  const held = () => current.files ?? fileNames(current.element);
  const result = await waitFor(
    SETTLE_MS,
    () => held().join("/").normalize() === names.join("/").normalize() || notFound(),
  );
  current.changed = true;
  return "done" in result ? {} : { failure: `the field holds ${held().map(quoted).join(", ") || "no file"}` };
});
