import { element, hit } from "../dom.ts";
import { go, morph } from "../navigation.ts";
import { toast } from "../notices.ts";
import { download, dropped, picked, type Upload, unpack } from "./archive.ts";
import { Code } from "./code.ts";
import { assign, type DraftFile, label, type Role } from "./draft.ts";
import { Failure } from "./failure.ts";
import { fill, take } from "./form.ts";
import { bringIn } from "./intake.ts";
import { DraftPage } from "./page.ts";
import { type Problem, post } from "./protocol.ts";

/** How long after the last key the draft is checked, in milliseconds. */
const checkDelay = 300;

/** The editor: files in tabs, the parameter form and the settings. */
export class EditorPage extends DraftPage {
  #code!: Code;
  #problems: Problem[] = [];
  #timer: ReturnType<typeof setTimeout> | undefined;
  /** Counts changes, so that the answer to a check of older text is dropped. */
  #changes = 0;
  #form = "";

  protected readonly actions = {
    preview: () => this.#preview(),
    tab: (button: HTMLElement) => this.#select(button.dataset.file ?? ""),
    problem: ({ dataset }: HTMLElement) => this.#reveal(dataset.file, dataset.line, dataset.column),
    add: () => this.#add(),
    remove: () => this.#remove(),
    files: () => this.piece("files").click(),
    folder: () => this.piece("folder").click(),
    download: () => download(this.workspace.draft),
    discard: async () => {
      if (confirm("Discard your changes to this draft?")) await this.workspace.discard();
    },
  };

  protected start(signal: AbortSignal): void {
    this.#code = new Code(this.piece("code"), this.workspace, () => this.#changed());
    signal.addEventListener("abort", () => {
      clearTimeout(this.#timer);
      this.#changes++;
      this.#code.close();
    });
    this.addEventListener("input", (event) => this.#input(event), { signal });
    this.addEventListener("change", (event) => this.#change(event), { signal });
    this.addEventListener("keydown", (event) => this.#arrow(event), { signal });
    this.#acceptDrops(signal);
    this.inert = false;
    const { file, line, column } = this.dataset;
    if (line) queueMicrotask(() => this.#reveal(file, line, column));
  }

  protected show(): void {
    fill(this, this.workspace.draft);
    this.#select(this.workspace.showing);
    this.#changed(0);
  }

  get #file(): DraftFile {
    const { files } = this.workspace.draft;
    const shown = files.find((file) => file.name === this.workspace.showing);
    return shown ?? files.find((file) => file.role === "template") ?? { name: "", role: "file", text: "" };
  }

  #select(name: string): void {
    this.workspace.showing = name;
    const file = this.#file;
    this.workspace.showing = file.name;
    this.#code.show(file);
    this.#code.mark(this.#problems);
    this.piece<HTMLInputElement>("name").value = file.name;
    this.piece<HTMLSelectElement>("role").value = file.role === "environment" ? "environment_file" : file.role;
    this.piece<HTMLSelectElement>("role").disabled = this.piece("remove").hidden = file.role === "template";
    this.#drawTabs();
  }

  #drawTabs(): void {
    const { files } = this.workspace.draft;
    const focused = this.piece("tabs").contains(document.activeElement);
    const tabs = files.map(({ name }) => {
      const selected = name === this.workspace.showing;
      const faults = this.#problems.filter((problem) => problem.file === name && !problem.warning).length;
      const tab = element("button", { type: "button", role: "tab", tabIndex: selected ? 0 : -1 }, label(name, files));
      if (faults > 0) tab.append(" ", element("span", { className: "count bad", title: "problems" }, `${faults}`));
      tab.ariaSelected = `${selected}`;
      Object.assign(tab.dataset, { action: "tab", file: name });
      return tab;
    });
    this.piece("tabs").replaceChildren(...tabs);
    if (focused) tabs.find((tab) => tab.tabIndex === 0)?.focus();
  }

  #arrow(event: KeyboardEvent): void {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step || !hit(event, "[role=tab]")) return;
    const { files } = this.workspace.draft;
    this.#select(files.at((files.indexOf(this.#file) + step) % files.length)?.name ?? "");
  }

  #reveal(file?: string, line?: string, column?: string): void {
    this.#select(file ?? "");
    this.#code.goTo(Number(line), Number(column));
  }

  #input(event: Event): void {
    if (!take(event.target, this.workspace.draft)) return;
    fill(this, this.workspace.draft);
    this.#changed();
  }

  #change({ target }: Event): void {
    if (target === this.piece("role")) {
      assign(this.workspace.draft.files, this.#file, (target as HTMLSelectElement).value as Role);
      this.show();
    } else if (target === this.piece("name")) {
      this.#rename((target as HTMLInputElement).value.trim());
    } else if (target instanceof HTMLInputElement && target.type === "file") {
      void this.#bring(Promise.resolve(picked(target)));
    }
  }

  #rename(name: string): void {
    if (!name || this.workspace.draft.files.some((file) => file.name === name)) {
      toast("Each file needs a name of its own.");
    } else {
      this.#file.name = name;
      this.workspace.showing = name;
    }
    this.show();
  }

  #add(): void {
    const { files } = this.workspace.draft;
    let name = "new.yaml";
    for (let n = 2; files.some((file) => file.name === name); n++) name = `new-${n}.yaml`;
    files.push({ name, role: "file", text: "" });
    this.workspace.showing = name;
    this.show();
    this.piece<HTMLInputElement>("name").select();
  }

  #remove(): void {
    const { draft } = this.workspace;
    const file = this.#file;
    if (file.text.trim() && !confirm(`Remove ${label(file.name, draft.files)} from this draft?`)) return;
    draft.files = draft.files.filter((other) => other !== file);
    this.show();
  }

  #acceptDrops(signal: AbortSignal): void {
    const listen = (name: "dragover" | "dragleave" | "drop") => {
      const listener = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        event.stopPropagation();
        this.classList.toggle("dropping", name === "dragover");
        if (name === "drop") void this.#bring(dropped(event.dataTransfer));
      };
      document.addEventListener(name, listener, { signal, capture: true });
    };
    for (const name of ["dragover", "dragleave", "drop"] as const) listen(name);
  }

  async #bring(uploads: Promise<Upload[]>): Promise<void> {
    await this.attempt(async () => {
      const { texts, skipped } = await unpack(await uploads);
      if (skipped.length > 0) toast(`Left out, since they are not UTF-8 text: ${skipped.slice(0, 5).join(", ")}`);
      if (texts.length === 0) return;
      const { draft, dirty } = this.workspace;
      this.workspace.showing = bringIn(draft, texts, !draft.stack && !dirty);
      this.show();
      toast(texts.length === 1 ? `Brought in ${texts[0]?.name}.` : `Brought in ${texts.length} files.`, "ok");
    });
  }

  #changed(delay = checkDelay): void {
    this.workspace.save();
    this.piece("discard").hidden = !this.workspace.dirty;
    this.#status("Checking…", "idle");
    this.#changes++;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => void this.#check(), delay);
  }

  async #check(): Promise<void> {
    const changes = this.#changes;
    try {
      const { problems, html } = await post("check", this.workspace.draft);
      if (changes !== this.#changes) return;
      // While the template cannot be parsed, the last form stays.
      if (html && html !== this.#form) {
        this.#form = html;
        await morph(this.piece("parameters"), html);
        fill(this, this.workspace.draft);
      }
      this.#report(problems);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      if (changes !== this.#changes) return;
      this.#status(error.message, "wait");
      this.#timer = setTimeout(() => void this.#check(), 3000);
    }
  }

  #report(problems: Problem[]): void {
    const faults = problems.filter((problem) => !problem.warning).length;
    this.#problems = problems;
    this.#code.mark(problems);
    this.list(problems);
    this.#drawTabs();
    if (faults === 0) this.#status("No problems", "ok");
    else this.#status(faults === 1 ? "1 problem" : `${faults} problems`, "bad");
  }

  #status(text: string, tone: string): void {
    Object.assign(this.piece("status"), { textContent: text, className: `verdict ${tone}` });
  }

  async #preview(): Promise<void> {
    const changes = this.#changes;
    const answer = await post("preview", this.workspace.draft);
    if (changes !== this.#changes) return; // the user has typed on, or left
    if (answer.html) {
      this.workspace.preview = answer;
      await go(this.dataset.plan ?? "");
      return;
    }
    clearTimeout(this.#timer);
    this.#changes++;
    this.#report(answer.problems);
    const first = answer.problems.find((problem) => !problem.warning);
    if (first?.line) this.#reveal(first.file, `${first.line}`, `${first.column}`);
    this.piece("problems").scrollIntoView({ block: "nearest" });
  }
}
