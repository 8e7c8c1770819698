// Completion and hovers: what the core knows, in CodeMirror's terms. Positions count UTF-16 units.

import { autocompletion, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
import type { Extension } from "@codemirror/state";
import { type EditorView, hoverTooltip, type Tooltip } from "@codemirror/view";
import { prose } from "./prose";

/** `Listener` of web/src/host.rs. What it returns is JSON. */
export interface Listener {
  edited(text: string): void;
  moved(line: number, byUser: boolean): void;
  fix(index: number): void;
  complete(text: string, at: number): string;
  hover(text: string, at: number): string;
}

interface Range {
  from: number;
  to: number;
}

interface Choices {
  range: Range;
  options: { label: string; insert: string; detail: string; doc: string }[];
}

interface Hover {
  range: Range;
  text: string;
}

export function assist(listener: Listener): Extension {
  function complete(context: CompletionContext): CompletionResult | null {
    if (!context.explicit && !context.matchBefore(/[\w./-]+|: /)) return null;
    const choices: Choices | null = JSON.parse(listener.complete(context.state.doc.toString(), context.pos));
    if (!choices) return null;
    // Nothing is left to add to a value that is typed in full, and a list would swallow the Enter that follows.
    const isWhole = (word: string): boolean => choices.options.some(({ insert }) => insert === word);
    if (!context.explicit && isWhole(context.state.sliceDoc(choices.range.from, context.pos))) return null;
    const options = choices.options.map(({ label, insert, detail, doc }) => {
      return { label, detail, apply: insert, ...(doc && { info: () => prose(doc) }) };
    });
    return { ...choices.range, options, validFor: (word) => /^[\w./-]*$/.test(word) && !isWhole(word) };
  }

  function hover(view: EditorView, at: number): Tooltip | null {
    const found: Hover | null = JSON.parse(listener.hover(view.state.doc.toString(), at));
    return found && { pos: found.range.from, end: found.range.to, create: () => ({ dom: prose(found.text) }) };
  }

  return [autocompletion({ override: [complete], icons: false }), hoverTooltip(hover, { hideOnChange: true })];
}
