import { closeBrackets, closeBracketsKeymap } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { type Diagnostic, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { search, searchKeymap } from "@codemirror/search";
import { EditorState, type Extension, StateEffect, type Text } from "@codemirror/state";
import {
  drawSelection,
  EditorView,
  highlightActiveLine,
  highlightActiveLineGutter,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { assist } from "./assist.ts";
import type { DraftFile } from "./draft.ts";
import { look } from "./look.ts";
import type { Problem } from "./protocol.ts";
import type { Workspace } from "./workspace.ts";

const basics: Extension = [
  lineNumbers(),
  history(),
  drawSelection(),
  highlightActiveLine(),
  highlightActiveLineGutter(),
  indentOnInput(),
  bracketMatching(),
  closeBrackets(),
  search({ top: true }),
  EditorView.scrollMargins.of(() => ({ bottom: 110 })), // room for the list of problems, which opens from below
  keymap.of([
    ...closeBracketsKeymap,
    ...defaultKeymap,
    ...searchKeymap,
    ...historyKeymap,
    ...lintKeymap,
    indentWithTab,
  ]),
  look,
];

/** The offset of a position whose column counts characters, where a string's index counts UTF-16 units. */
function offset(doc: Text, line: number, column: number): number {
  const { from, text } = doc.line(Math.min(Math.max(Math.trunc(line) || 1, 1), doc.lines));
  return from + [...text].slice(0, Math.max(column - 1, 0)).join("").length;
}

/** The text area. It lives in a shadow root, where CodeMirror needs no inline style sheet, which the page forbids. */
export class Code {
  readonly #view: EditorView;
  readonly #workspace: Workspace;
  readonly #changed: () => void;
  #file: DraftFile | undefined;

  constructor(host: HTMLElement, workspace: Workspace, changed: () => void) {
    const root = host.shadowRoot ?? host.attachShadow({ mode: "open" });
    this.#view = new EditorView({ root, parent: root });
    this.#workspace = workspace;
    this.#changed = changed;
  }

  /** Shows a file, with its cursor and undo history if its text has not been changed from outside. */
  show(file: DraftFile): void {
    this.#keep();
    this.#file = file;
    const kept = this.#workspace.states.get(file.name);
    const extensions = this.#extensions(file);
    const state = kept?.doc.eq(kept.toText(file.text))
      ? kept.update({ effects: StateEffect.reconfigure.of(extensions) }).state
      : EditorState.create({ doc: file.text, extensions });
    this.#view.setState(state);
    this.#view.dispatch({ scrollIntoView: true });
  }

  #extensions(file: DraftFile): Extension {
    const structured = file.role !== "file" || /\.(ya?ml|json|template|env)$/i.test(file.name);
    const newline = file.text.includes("\r\n") ? "\r\n" : "\n";
    return [
      basics,
      structured ? [yaml(), assist(() => ({ files: this.#workspace.draft.files, file }))] : [],
      EditorView.contentAttributes.of({
        "aria-label": `Text of ${file.name}. Escape, then Tab, leaves it.`,
        tabindex: "0",
      }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (!docChanged) return;
        file.text = state.doc.sliceString(0, state.doc.length, newline);
        this.#changed();
      }),
    ];
  }

  /** Underlines the problems of the file that is showing, each from its position to the end of the word there. */
  mark(problems: Problem[]): void {
    const { state } = this.#view;
    const diagnostics = problems
      .filter(({ file, line }) => file === this.#file?.name && line > 0)
      .map(({ line, column, message, warning }): Diagnostic => {
        const from = offset(state.doc, line, column);
        const word = /^(?:[^\s:,\]}]|:(?=\S))+/.exec(state.sliceDoc(from, state.doc.lineAt(from).to));
        return { from, to: from + (word?.[0].length ?? 0), message, severity: warning ? "warning" : "error" };
      });
    this.#view.dispatch(setDiagnostics(state, diagnostics));
  }

  goTo(line: number, column: number): void {
    const anchor = offset(this.#view.state.doc, line, column);
    this.#view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    this.#view.focus();
  }

  close(): void {
    this.#keep();
    this.#view.destroy();
  }

  #keep(): void {
    if (this.#file) this.#workspace.states.set(this.#file.name, this.#view.state);
  }
}
