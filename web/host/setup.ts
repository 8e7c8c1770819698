// How the code editor looks and behaves, whatever it holds.

import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import {
  bracketMatching,
  HighlightStyle,
  indentOnInput,
  indentService,
  syntaxHighlighting,
} from "@codemirror/language";
import { lintGutter, nextDiagnostic, previousDiagnostic } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { growing } from "./underlines";

const colours = HighlightStyle.define([
  { tag: tags.propertyName, color: "var(--code-key)" },
  { tag: tags.string, color: "var(--code-string)" },
  { tag: [tags.labelName, tags.typeName, tags.meta], color: "var(--code-literal)" },
  { tag: [tags.comment, tags.punctuation], color: "var(--muted)" },
]);

/** Where a new line starts. The syntax tree cannot tell: a key without a value is no map yet. */
const indentation = indentService.of((context, position) => {
  if (context.simulatedBreak !== position) return undefined;
  const above = context.lineAt(position, -1).text;
  const key = /^([ -]*)[\w"'][^#]*?:( .*)?$/.exec(above);
  if (!key || /[[{,]\s*$/.test(above)) return undefined;
  const [, lead = "", value = ""] = key;
  const opensBlock = /^\s*([|>][+-]?)?\s*$/.test(value);
  return lead.length + (opensBlock ? context.unit : 0);
});

/** Tab is left alone, so that the keyboard can always leave the editor. */
export const setup: Extension = [
  lintGutter(),
  growing,
  lineNumbers(),
  highlightActiveLine(),
  highlightActiveLineGutter(),
  highlightSpecialChars({ addSpecialChars: /\u00a0/ }),
  drawSelection(),
  history(),
  indentation,
  indentOnInput(),
  bracketMatching(),
  closeBrackets(),
  search({ top: true }),
  yaml(),
  syntaxHighlighting(colours),
  keymap.of([
    ...closeBracketsKeymap,
    ...defaultKeymap,
    ...searchKeymap,
    ...historyKeymap,
    { key: "F8", run: nextDiagnostic, shift: previousDiagnostic },
  ]),
  // The page opens a dropped file, rather than the editor pasting it in.
  EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
  // A trap in a callback has to reach the page, which then recovers.
  EditorView.exceptionSink.of((error) => reportError(error)),
];
