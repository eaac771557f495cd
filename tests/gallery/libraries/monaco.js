// Monaco, judged by its model.

import * as monaco from "monaco-editor";
import { append, click, fill, pair, press, QUICK, textbox, typeAtFocus } from "../support/cases.js";
import { FUNCTION, LONG_PROGRAM } from "../support/code.js";

export function page(root) {
  window.MonacoEnvironment = { getWorker: () => new Worker("/worker.js", { type: "module" }) };
  root.style.height = "300px";
  const editor = monaco.editor.create(root, { value: "let total = 1;", language: "java" });
  window.readState = () => ({ code: editor.getValue() });
}

const editor = textbox("Editor content");
// The text box has no size, so Playwright clicks the editor around it.
const surface = { ...editor, locator: (page) => page.getByRole("code") };

export const cases = [
  pair("editor", fill(editor, FUNCTION), { code: FUNCTION }, QUICK),
  pair("editor, long text", fill(editor, LONG_PROGRAM), { code: LONG_PROGRAM }),
  pair("editor", append(editor, " // sum"), { code: "let total = 1; // sum" }),
  pair("editor", [click(surface), press("Control+a"), typeAtFocus("total")], { code: "total" }),
];
