// CodeMirror 6 with its basic set-up, judged by its document.

import { javascript } from "@codemirror/lang-javascript";
import { basicSetup, EditorView } from "codemirror";
import { append, fill, onlyTextbox, pair, QUICK } from "../support/cases.js";
import { FUNCTION, LONG_PROGRAM } from "../support/code.js";

export function page(root) {
  const view = new EditorView({
    doc: "let total = 1;",
    extensions: [basicSetup, javascript()],
    parent: root,
  });
  window.readState = () => ({ code: view.state.doc.toString() });
}

export const cases = [
  pair("editor", fill(onlyTextbox, FUNCTION), { code: FUNCTION }, QUICK),
  pair("editor, long text", fill(onlyTextbox, LONG_PROGRAM), { code: LONG_PROGRAM }),
  pair("emptied editor", fill(onlyTextbox, ""), { code: "" }),
  pair("editor", append(onlyTextbox, " log(total);"), { code: "let total = 1; log(total);" }),
];
