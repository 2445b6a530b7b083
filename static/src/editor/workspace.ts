import type { EditorState } from "@codemirror/state";
import { toast } from "../notices.ts";
import type { Draft } from "./draft.ts";
import { type Answer, get } from "./protocol.ts";

/** The workspaces that this tab has opened, so that the editor and the plan share one, undo history and all. */
const opened = new Map<string, Workspace>();

/** A draft and its copy in the browser's storage. It sends "replaced" when the draft is changed from outside. */
export class Workspace extends EventTarget {
  draft: Draft;
  /** The editor's state of each file, and the name of the one that is showing. */
  readonly states = new Map<string, EditorState>();
  showing = "";
  /** A plan that the editor has just fetched for the plan page. */
  preview: Answer | undefined;

  readonly #key: string;
  readonly #url: string;
  #seed: Draft;
  #warned = false;

  private constructor(key: string, url: string, seed: Draft) {
    super();
    this.#key = key;
    this.#url = url;
    this.#seed = seed;
    this.draft = this.#stored() ?? structuredClone(seed);
    addEventListener("storage", (event) => {
      if (event.key === key) void this.#reload().catch(() => undefined); // the next request reports the failure
    });
  }

  /** Opens the draft that starts from `url`: the one in progress, or else a fresh one. */
  static async open(project: string, url: string): Promise<Workspace> {
    const key = `hearth.draft ${project} ${url}`;
    const known = opened.get(key);
    if (known?.dirty) return known;
    if (known) await known.#reload();
    const workspace = known ?? new Workspace(key, url, await get<Draft>(url));
    opened.set(key, workspace);
    return workspace;
  }

  /** Whether the draft differs from what it started as. */
  get dirty(): boolean {
    return JSON.stringify(this.draft) !== JSON.stringify(this.#seed);
  }

  /** Call this after each change to the draft. */
  save(): void {
    const { parameters, typed } = this.draft;
    const open = Object.fromEntries(Object.entries(parameters).filter(([name]) => !typed.includes(name)));
    try {
      if (this.dirty) localStorage.setItem(this.#key, JSON.stringify({ ...this.draft, parameters: open }));
      else localStorage.removeItem(this.#key);
    } catch {
      if (!this.#warned)
        toast("This draft is too large for the browser to keep. Download it before you close the tab.");
      this.#warned = true;
    }
  }

  replace(draft: Draft): void {
    this.draft = draft;
    this.save();
  }

  /** Drops the draft, once it is applied or no longer wanted. */
  forget(): void {
    this.replace(structuredClone(this.#seed));
    this.states.clear();
  }

  /** Drops the draft and starts again from the stack as it is now. */
  async discard(): Promise<void> {
    this.forget();
    await this.#reload();
  }

  async #reload(): Promise<void> {
    if (!this.#stored()) this.#seed = await get<Draft>(this.#url);
    this.draft = this.#stored() ?? structuredClone(this.#seed);
    this.dispatchEvent(new Event("replaced"));
  }

  #stored(): Draft | undefined {
    const text = localStorage.getItem(this.#key);
    return text ? (JSON.parse(text) as Draft) : undefined;
  }
}
