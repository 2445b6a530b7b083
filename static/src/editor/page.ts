import { element, hit, need } from "../dom.ts";
import { toast } from "../notices.ts";
import { label } from "./draft.ts";
import { Failure } from "./failure.ts";
import type { Problem } from "./protocol.ts";
import { Workspace } from "./workspace.ts";

/** What the editor and the plan have in common: a workspace, buttons that name an action, and a list of problems. */
export abstract class DraftPage extends HTMLElement {
  protected workspace!: Workspace;
  #leaving = new AbortController();
  #busy = false;

  /** The handlers of buttons, by their data-action. */
  protected abstract readonly actions: Record<string, (button: HTMLElement) => void | Promise<void>>;
  /** Runs once the draft is there. Listeners that take the signal end when the page is left. */
  protected abstract start(signal: AbortSignal): void;
  /** Shows the draft, at the start and after it has been replaced. */
  protected abstract show(): void | Promise<void>;

  connectedCallback(): void {
    this.#leaving = new AbortController();
    void this.#open(this.#leaving.signal);
  }

  disconnectedCallback(): void {
    this.#leaving.abort();
  }

  /** Being moved within the page changes nothing. */
  connectedMoveCallback(): void {}

  async #open(signal: AbortSignal): Promise<void> {
    await this.attempt(async () => {
      this.workspace = await Workspace.open(this.dataset.project ?? "", this.dataset.draft ?? "");
      if (signal.aborted) return;
      this.addEventListener("click", (event) => this.#press(hit(event, "[data-action]")), { signal });
      document.addEventListener("keydown", (event) => this.#shortcut(event), { signal, capture: true });
      this.workspace.addEventListener("replaced", () => void this.attempt(() => this.show()), { signal });
      this.start(signal);
      await this.show();
    });
  }

  #shortcut(event: KeyboardEvent): void {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) this.#press(this.querySelector(`[data-shortcut="${event.shiftKey ? "apply" : "preview"}"]`));
  }

  /** Runs a button's action, unless one is still running: a double click applies once. */
  #press(button: HTMLElement | null): void {
    const action = this.actions[button?.dataset.action ?? ""];
    if (!button || !action || this.#busy) return;
    this.#busy = true;
    button.ariaBusy = "true";
    void this.attempt(() => action(button)).finally(() => {
      this.#busy = false;
      button.ariaBusy = null;
    });
  }

  /** Runs something that may fail in a way the user should hear of. */
  protected async attempt(action: () => void | Promise<void>): Promise<void> {
    try {
      await action();
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      toast(error.message);
    }
  }

  /** Finds one of the parts that the server renders into this element. */
  protected piece<T extends Element = HTMLElement>(name: string): T {
    return need<T>(`[data-part="${name}"]`, this);
  }

  /** Lists problems. Each one with a position is a button for the action "problem". */
  protected list(problems: Problem[]): void {
    const items = problems.map(({ file, line, column, message, warning }) => {
      const item = element("li", { className: warning ? "wait" : "bad" });
      if (line > 0) {
        const where = `${label(file, this.workspace.draft.files)}:${line}:${column}`;
        const button = element("button", { type: "button", className: "link mono" }, where);
        Object.assign(button.dataset, { action: "problem", file, line, column });
        item.append(button, " ");
      }
      item.append(warning ? `warning: ${message}` : message);
      return item;
    });
    this.piece("problems").replaceChildren(...items);
  }
}
