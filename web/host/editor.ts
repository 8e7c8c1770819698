// One CodeMirror view that shows the documents in turn, each with its own history.

import { isolateHistory } from "@codemirror/commands";
import { Annotation, EditorState, type Text, Transaction } from "@codemirror/state";
import { EditorView, placeholder, type ViewUpdate } from "@codemirror/view";
import styles from "../styles/code.css";
import { assist, type Listener } from "./assist";
import { setup } from "./setup";
import { underline } from "./underlines";

/** Marks a change that the page made, and so need not be told of. */
const fromPage = Annotation.define<boolean>();

export class CodeEditor {
  private readonly view: EditorView;
  private readonly parked = new Map<string, EditorState>();
  private shown: string | undefined;
  /** The latest marks, and the text that they are for. */
  private marked: { doc: Text; json: string } | undefined;

  constructor(
    parent: HTMLElement,
    private readonly listener: Listener,
  ) {
    // In a shadow root CodeMirror adopts its styles. Elsewhere it adds a <style>, which the page's policy forbids.
    const root = parent.attachShadow({ mode: "open" });
    this.view = new EditorView({ parent: root, root });
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(styles);
    root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
  }

  /** Shows a document. If it held another text before, the cursor goes to the change, which is one step to undo. */
  show(name: string, hint: string, text: string): void {
    if (name !== this.shown) {
      if (this.shown) this.parked.set(this.shown, this.view.state);
      this.shown = name;
      this.marked = undefined;
      this.view.setState(this.parked.get(name) ?? this.newState(name, hint, text));
    }
    const old = this.view.state.doc.toString();
    if (old === text) return;
    const changes = difference(old, text);
    this.view.dispatch({ changes, annotations: [isolateHistory.of("full"), fromPage.of(true)] });
    this.select(changes.from, changes.from, true);
  }

  /** Drops every document's history. */
  forget(): void {
    this.parked.clear();
    this.shown = undefined;
    this.view.scrollDOM.scrollTo(0, 0);
  }

  mark(json: string): void {
    this.marked = { doc: this.view.state.doc, json };
    underline(this.view, JSON.parse(json), (index) => this.listener.fix(index));
  }

  select(from: number, to: number, focus: boolean): void {
    const effects = EditorView.scrollIntoView(from, { y: "nearest", yMargin: 120 });
    this.view.dispatch({ selection: { anchor: from, head: to }, ...(focus && { effects }) });
    if (focus) this.view.focus();
  }

  private newState(name: string, hint: string, doc: string): EditorState {
    const label = EditorView.contentAttributes.of({ "aria-label": name, tabindex: "0" });
    const report = EditorView.updateListener.of((update) => this.report(update));
    return EditorState.create({ doc, extensions: [setup, assist(this.listener), placeholder(hint), label, report] });
  }

  private report({ docChanged, selectionSet, state, transactions }: ViewUpdate): void {
    const isKnown = transactions.every((transaction) => transaction.annotation(fromPage));
    if (docChanged && !isKnown) this.listener.edited(state.doc.toString());
    // To paste a text over itself takes its underlines away, and brings no new check.
    if (docChanged && this.marked?.doc.eq(state.doc)) this.mark(this.marked.json);
    if (docChanged || selectionSet) {
      const byUser = transactions.some((transaction) => transaction.annotation(Transaction.userEvent));
      this.listener.moved(state.doc.lineAt(state.selection.main.from).number, byUser);
    }
  }
}

/** One change that leaves the common start and end alone. */
function difference(old: string, text: string): { from: number; to: number; insert: string } {
  const shorter = Math.min(old.length, text.length);
  let start = 0;
  while (start < shorter && old[start] === text[start]) start++;
  let end = 0;
  while (end < shorter - start && old.at(-1 - end) === text.at(-1 - end)) end++;
  return { from: start, to: old.length - end, insert: text.slice(start, text.length - end) };
}
