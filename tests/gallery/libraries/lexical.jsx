// Lexical's rich text editor for React, judged by its editor state.

import { LexicalComposer } from "@lexical/react/LexicalComposer";
import { ContentEditable } from "@lexical/react/LexicalContentEditable";
import { EditorRefPlugin } from "@lexical/react/LexicalEditorRefPlugin";
import { LexicalErrorBoundary } from "@lexical/react/LexicalErrorBoundary";
import { HistoryPlugin } from "@lexical/react/LexicalHistoryPlugin";
import { RichTextPlugin } from "@lexical/react/LexicalRichTextPlugin";
import { $createParagraphNode, $createTextNode, $getRoot } from "lexical";
import { append, fill, onlyTextbox, pair, QUICK } from "../support/cases.js";
import { mount } from "../support/react.jsx";

function exposeState(editor) {
  window.readState = () => editor.read(() => ({ text: $getRoot().getTextContent() }));
}

function Page() {
  const editorState = () => $getRoot().append($createParagraphNode().append($createTextNode("Hello")));
  return (
    <LexicalComposer initialConfig={{ namespace: "gallery", editorState, onError: reportError }}>
      <RichTextPlugin contentEditable={<ContentEditable />} ErrorBoundary={LexicalErrorBoundary} />
      <HistoryPlugin />
      <EditorRefPlugin editorRef={exposeState} />
    </LexicalComposer>
  );
}

export const page = (root) => mount(root, Page);

export const cases = [
  pair("editor", fill(onlyTextbox, "Goodbye"), { text: "Goodbye" }, QUICK),
  pair("emptied editor", fill(onlyTextbox, ""), { text: "" }),
  pair("editor", append(onlyTextbox, " world"), { text: "Hello world" }),
];
