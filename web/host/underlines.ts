// The findings in the text. To set them anew costs CodeMirror about as much as a check, and most edits do not need it.

import { type Diagnostic, forEachDiagnostic, setDiagnostics, setDiagnosticsEffect } from "@codemirror/lint";
import { EditorState } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import { prose } from "./prose";

/** `Mark` of web/src/derived/marks.rs. Positions count UTF-16 units. */
export interface Mark {
  from: number;
  to: number;
  severity: "error" | "warning" | "info";
  rule: string;
  text: string;
  fix: string | null;
}

interface Underline extends Diagnostic {
  index: number;
}

/** Underlines these and nothing else. `applyFix` gets the index of a mark. */
export function underline(view: EditorView, marks: Mark[], applyFix: (index: number) => void): void {
  const wanted = marks.map(({ from, to, severity, rule, text, fix }, index): Underline => {
    const actions = fix ? [{ name: fix, apply: () => applyFix(index) }] : [];
    return { from, to, severity, source: rule, message: text, renderMessage: () => prose(text), actions, index };
  });
  const shown = standing(view.state);
  const looksRight = ({ one, from, to }: Standing): boolean => {
    const fresh = wanted[one.index];
    return fresh?.from === from && fresh.to === to && fresh.severity === one.severity;
  };
  if (shown.length === wanted.length && shown.every(looksRight)) {
    // The words are only read when a tooltip opens.
    for (const { one } of shown) Object.assign(one, wanted[one.index]);
  } else {
    view.dispatch(setDiagnostics(view.state, wanted));
  }
}

/** An underline grows with the word that it is under. */
export const growing = EditorState.transactionExtender.of((transaction) => {
  const { changes, startState } = transaction;
  const at = startState.selection.main.head;
  if (!/^[\w.-]$/.test(transaction.newDoc.sliceString(at, changes.mapPos(at, 1)))) return null;
  const shown = standing(startState);
  if (!shown.some(({ to }) => to === at)) return null;
  const grown = shown.map(({ one, from, to }) => ({ ...one, from: changes.mapPos(from), to: changes.mapPos(to, 1) }));
  return { effects: setDiagnosticsEffect.of(grown) };
});

/** An underline, and where the edits since it was set have moved it. */
interface Standing {
  one: Underline;
  from: number;
  to: number;
}

function standing(state: EditorState): Standing[] {
  const all: Standing[] = [];
  forEachDiagnostic(state, (one, from, to) => all.push({ one: one as Underline, from, to }));
  return all;
}
