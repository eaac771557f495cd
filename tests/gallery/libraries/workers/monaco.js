// The worker that Monaco's page starts.

import "monaco-editor/editor/editor.worker.js";
