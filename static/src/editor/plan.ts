import { hit } from "../dom.ts";
import { go, morph } from "../navigation.ts";
import { toast } from "../notices.ts";
import type { Draft } from "./draft.ts";
import { fill, take } from "./form.ts";
import { DraftPage } from "./page.ts";
import { type Policy, withPolicy } from "./policy.ts";
import { type Answer, post } from "./protocol.ts";

/** The plan of a draft. The server draws it; this asks for it again when a batch policy is tried out. */
export class PlanPage extends DraftPage {
  /** The draft with the policies that are being tried. It is what the picture shows, and what Apply applies. */
  #trial: Draft | undefined;
  #merged: Draft | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #asked = 0;

  protected readonly actions = {
    preview: () => this.#fetch(),
    apply: (button: HTMLElement) => this.#apply(button.dataset.plan ?? ""),
    rehearse: () => this.#rehearse(),
    write: async () => {
      this.workspace.replace(this.#draft);
      await this.show();
      toast("Written into the template.", "ok");
    },
    reset: () => this.show(),
    merge: () => {
      // The server does not send back the hidden values that were typed here.
      const { parameters, typed } = this.#draft;
      const merged = this.#merged ?? this.#draft;
      for (const [name, value] of Object.entries(parameters)) if (typed.includes(name)) merged.parameters[name] = value;
      return this.#rebase(merged);
    },
    overwrite: (button: HTMLElement) => this.#rebase({ ...this.#draft, base: Number(button.dataset.revision) }),
    discard: async () => {
      await this.workspace.discard();
      await go(this.dataset.edit ?? "");
    },
    problem: ({ dataset: { file = "", line = "", column = "" } }: HTMLElement) => {
      const url = new URL(this.dataset.edit ?? "", location.href);
      for (const [name, value] of Object.entries({ file, line, column, "in-draft": "1" }))
        url.searchParams.set(name, value);
      return go(url.pathname + url.search);
    },
  };

  get #draft(): Draft {
    return this.#trial ?? this.workspace.draft;
  }

  protected start(signal: AbortSignal): void {
    this.addEventListener("input", (event) => this.#input(event), { signal });
    this.addEventListener("submit", (event) => event.preventDefault(), { signal });
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  protected async show(): Promise<void> {
    const ready = this.workspace.preview;
    this.workspace.preview = this.#trial = undefined;
    await (ready ? this.#draw(ready) : this.#fetch());
    for (const form of this.querySelectorAll<HTMLFormElement>("form[data-policy]")) form.reset();
  }

  #input(event: Event): void {
    const form = hit<HTMLFormElement>(event, "form[data-policy]");
    if (!form) {
      if (this.#trial) take(event.target, this.#trial);
      if (take(event.target, this.workspace.draft)) this.workspace.save();
      return;
    }
    if (!form.checkValidity()) return;
    const policy = JSON.parse(form.dataset.policy ?? "") as Policy;
    const values = [...form.querySelectorAll("input")].map((input) => [input.name, input.valueAsNumber] as const);
    const trial = structuredClone(this.#draft);
    const file = trial.files.find(({ name }) => name === policy.file);
    const changed = (event.target as HTMLInputElement).name;
    const text = file && withPolicy(file.text, policy, Object.fromEntries(values), changed);
    if (!file || !text) {
      toast("This group's settings come from an alias or a function. Change its policy in the editor.");
      form.reset();
      return;
    }
    file.text = text;
    this.#trial = trial;
    this.#asked++;
    this.piece("plan").ariaBusy = "true";
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.attempt(() => this.#fetch()), 150);
  }

  async #fetch(): Promise<void> {
    const asked = ++this.#asked;
    const answer = await post("preview", this.#draft);
    if (asked === this.#asked) await this.#draw(answer);
  }

  /** A refused trial leaves the last picture and its fields in place, so that the value can be changed back. */
  async #draw({ html, problems, merged }: Answer): Promise<void> {
    this.#merged = merged;
    this.list(problems);
    if (html || !this.#trial) await morph(this.piece("plan"), html);
    fill(this, this.#draft);
    this.piece("plan").ariaBusy = null;
    this.piece("refused").hidden = html !== "";
    this.classList.toggle("trying", this.#trial !== undefined);
    if (!html) this.piece("refused").scrollIntoView({ block: "nearest" });
  }

  async #rebase(draft: Draft): Promise<void> {
    this.workspace.replace(draft);
    await this.show();
  }

  async #apply(plan: string): Promise<void> {
    // While a policy is being tried, the picture is not yet of what would be applied.
    if (this.piece("plan").ariaBusy) return this.#fetch();
    const answer = await post("apply", this.#draft, { plan });
    if (!answer.location) {
      await this.#draw(answer);
      scrollTo(0, 0);
      return;
    }
    this.workspace.forget();
    await go(answer.location);
  }

  /** The draft stays, to be applied for real afterwards. */
  async #rehearse(): Promise<void> {
    const { location, problems } = await post("rehearse", this.#draft);
    if (location) await go(location);
    else toast(problems.map((problem) => problem.message).join("\n"));
  }
}
