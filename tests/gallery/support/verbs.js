// The steps of a case. Each is a command line, in which a target stands for its ref, and the Playwright
// call that means the same.

function step(args, target, call) {
  return { args, playwright: (page, directory) => call(target?.locator(page) ?? page.keyboard, directory) };
}

export const click = (target) => step(["click", target], target, (it) => it.click());
export const dblclick = (target) => step(["dblclick", target], target, (it) => it.dblclick());
export const check = (target) => step(["check", target], target, (it) => it.check());
export const uncheck = (target) => step(["uncheck", target], target, (it) => it.uncheck());
export const fill = (target, text) => step(["fill", target, text], target, (it) => it.fill(text));

export function rightClick(target) {
  return step(["click", target, "--button", "right"], target, (it) => it.click({ button: "right" }));
}

export function shiftClick(target) {
  return step(["click", target, "--modifiers", "Shift"], target, (it) => it.click({ modifiers: ["Shift"] }));
}

/** For a field that tells the application only when it is left. */
export function fillAndCommit(target, text) {
  return step(["fill", target, text, "--commit"], target, async (it) => {
    await it.fill(text);
    await it.blur();
  });
}

export function type(target, text) {
  return step(["type", target, text], target, (it) => it.pressSequentially(text));
}

/** `type` adds to the end. Playwright types at the caret, so it moves the caret there first. */
export function append(target, text) {
  return step(["type", target, text], target, async (it) => {
    await it.press("Control+End");
    await it.pressSequentially(text);
  });
}

export const typeAtFocus = (text) => step(["type", text], null, (keyboard) => keyboard.type(text));

/** Without a target, the key goes to the element that has the focus. */
export function press(key, target) {
  return step(target ? ["press", key, target] : ["press", key], target, (it) => it.press(key));
}

export function select(target, ...labels) {
  return step(["select", target, ...labels], target, (it) => it.selectOption(labels));
}

/** Playwright has no call that adds an option, so it names those that are `chosen` already too. */
export function selectAlso(target, label, chosen) {
  return step(["select", target, label, "--add"], target, (it) => it.selectOption([...chosen, label]));
}

export function drag(source, target) {
  return step(["drag", source, target.selector ?? target], source, (it) =>
    it.dragTo(target.locator(it.page())),
  );
}

/** The name of the file that the runner puts in the working directory for `upload`. */
export const SAMPLE_FILE = "notes.txt";

export function upload(target) {
  return step(["upload", target, SAMPLE_FILE], target, (it, directory) =>
    it.setInputFiles(`${directory}/${SAMPLE_FILE}`),
  );
}
