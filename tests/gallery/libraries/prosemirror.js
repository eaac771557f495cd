// ProseMirror with its example set-up, judged by its document.

import { exampleSetup } from "prosemirror-example-setup";
import "prosemirror-menu/style/menu.css";
import { schema } from "prosemirror-schema-basic";
import { EditorState } from "prosemirror-state";
import { EditorView } from "prosemirror-view";
import "prosemirror-view/style/prosemirror.css";
import { append, button, click, fill, onlyTextbox, pair, press, QUICK } from "../support/cases.js";

export function page(root) {
  const doc = schema.node("doc", null, schema.node("paragraph", null, schema.text("Hello")));
  const view = new EditorView(root, {
    state: EditorState.create({ doc, plugins: exampleSetup({ schema }) }),
  });
  window.readState = () => ({
    paragraphs: view.state.doc.children.map((it) => it.textContent),
    bold: view.state.doc.rangeHasMark(0, view.state.doc.content.size, schema.marks.strong),
  });
}

// The editor has no role of its own, so Playwright cannot find it by one.
const editor = { ...onlyTextbox, locator: (page) => page.locator("[contenteditable]") };
const bold = button("Toggle strong style");

export const cases = [
  pair("editor", fill(editor, "Goodbye"), { paragraphs: ["Goodbye"] }),
  pair("editor, two paragraphs", fill(editor, "One\nTwo"), { paragraphs: ["One", "Two"] }),
  pair("editor", append(editor, " world"), { paragraphs: ["Hello world"] }, QUICK),
  pair("menu", [press("Control+a", editor), click(bold)], { bold: true }),
];
