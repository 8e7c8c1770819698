// Underlines, completion and hovers: what the core knows, in CodeMirror's terms. Positions count UTF-16 units.

import { autocompletion, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
import { type Diagnostic, forEachDiagnostic } from "@codemirror/lint";
import type { EditorState, Extension } from "@codemirror/state";
import { type EditorView, hoverTooltip, type Tooltip } from "@codemirror/view";
import { prose } from "./prose";

/** `Listener` of web/src/host.rs. What it returns is JSON. */
export interface Listener {
  edited(text: string): void;
  moved(line: number, byUser: boolean): void;
  fix(index: number): void;
  complete(text: string, at: number): Promise<string>;
  hover(text: string, at: number): Promise<string>;
}

interface Range {
  from: number;
  to: number;
}

export interface Mark extends Range {
  severity: "error" | "warning" | "info";
  rule: string;
  text: string;
  fix: string | null;
}

interface Choices {
  range: Range;
  options: { label: string; insert: string; detail: string; doc: string }[];
}

interface Hover {
  range: Range;
  text: string;
}

interface Underline extends Diagnostic {
  /** All that it says and does, wherever it stands. */
  meaning: string;
}

export function underline(mark: Mark, index: number, listener: Listener): Underline {
  const { from, to, severity, rule, text, fix } = mark;
  const actions = fix ? [{ name: fix, apply: () => listener.fix(index) }] : [];
  const meaning = JSON.stringify([index, severity, rule, text, fix]);
  return { from, to, severity, source: rule, message: text, renderMessage: () => prose(text), actions, meaning };
}

/** Most edits only move the underlines, which CodeMirror has done by then. */
export function areShown(underlines: Underline[], state: EditorState): boolean {
  const shown = new Set<string>();
  forEachDiagnostic(state, (one, from, to) => shown.add(`${from} ${to} ${(one as Underline).meaning}`));
  return (
    shown.size === underlines.length && underlines.every((one) => shown.has(`${one.from} ${one.to} ${one.meaning}`))
  );
}

export function assist(listener: Listener): Extension {
  async function complete(context: CompletionContext): Promise<CompletionResult | null> {
    if (!context.explicit && !context.matchBefore(/[\w./-]+|: /)) return null;
    const choices: Choices | null = JSON.parse(await listener.complete(context.state.doc.toString(), context.pos));
    if (!choices) return null;
    const options = choices.options.map(({ label, insert, detail, doc }) => {
      return { label, detail, apply: insert, ...(doc && { info: () => prose(doc) }) };
    });
    return { ...choices.range, options, validFor: /^[\w./-]*$/ };
  }

  async function hover(view: EditorView, at: number): Promise<Tooltip | null> {
    const found: Hover | null = JSON.parse(await listener.hover(view.state.doc.toString(), at));
    return found && { pos: found.range.from, end: found.range.to, create: () => ({ dom: prose(found.text) }) };
  }

  return [autocompletion({ override: [complete], icons: false }), hoverTooltip(hover, { hideOnChange: true })];
}
