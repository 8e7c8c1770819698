// The peer: CodeMirror with line numbers and YAML's colours, and nothing that checks.

import { yaml } from "@codemirror/lang-yaml";
import { defaultHighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView, lineNumbers } from "@codemirror/view";

const size = EditorView.theme({ "&": { height: "760px", width: "648px" } });
const extensions = [yaml(), syntaxHighlighting(defaultHighlightStyle), lineNumbers(), size];
new EditorView({ doc: window.text, extensions, parent: document.body });
