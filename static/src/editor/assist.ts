// Completion and hover help.
import { autocompletion, type CompletionContext, type CompletionResult } from "@codemirror/autocomplete";
import type { Extension } from "@codemirror/state";
import { hoverTooltip } from "@codemirror/view";
import { element } from "../dom.ts";
import type { DraftFile } from "./draft.ts";
import { asMap, spotAt, typingAt } from "./outline.ts";
import { get } from "./protocol.ts";
import { type Context, type Language, shapeAt } from "./shapes.ts";
import { type Suggestion, suggest } from "./suggest.ts";

let loaded: Language | undefined;

/** Without the server there is no help, and the next try asks again. */
async function language(): Promise<Language> {
  loaded ??= await get<Language>("/editor/language").catch(() => undefined);
  return loaded ?? { types: {}, functions: {}, versions: {} };
}

function help({ name, facts, required, doc }: Suggestion): HTMLElement {
  const notes = [facts, required && "required"].filter(Boolean).join(", ");
  return element(
    "div",
    { className: "help" },
    element("b", {}, name),
    element("small", {}, notes),
    element("p", {}, doc ?? ""),
  );
}

type Setting = () => { files: DraftFile[]; file: DraftFile };

async function complete(typing: CompletionContext, setting: Setting): Promise<CompletionResult | null> {
  const word = typing.matchBefore(/\w[\w./:-]*/);
  // A key that has just got its colon is finished, unlike the OS: of a type's name.
  if (word && /^[a-z_]+:$/.test(word.text)) return null;
  if (!word && !typing.explicit && !typing.matchBefore(/[:,] |[[{]/)) return null;
  const from = word?.from ?? typing.pos;
  const spot = typingAt(typing.state.doc.toString(), from, typing.pos);
  if (!spot) return null;
  const context: Context = { ...setting(), language: await language(), root: spot.root };
  const present = spot.on === "key" ? asMap(shapeAt(spot.path, context).value) : {};
  const colon = /^["']?\s*:|^["']/.test(typing.state.sliceDoc(typing.pos, typing.pos + 3)) ? "" : ": ";
  const options = suggest(spot, context)
    .filter(({ name }) => !Object.hasOwn(present, name))
    .map((suggestion) => {
      const { name, kind, required, facts, doc } = suggestion;
      const isKey =
        spot.on === "key" ||
        (kind === "property" && spot.path.at(-2) !== "get_attr" && spot.path.at(-2) !== "Fn::GetAtt");
      return {
        label: name,
        apply: isKey ? name + colon : name,
        detail: required ? "required" : kind === "function" ? kind : facts?.split(",")[0],
        info: doc ? () => help(suggestion) : undefined,
        boost: required ? 2 : Number(kind !== "function"),
      };
    });
  return { from, options, validFor: /^[\w./-]*$/ };
}

export function assist(setting: Setting): Extension {
  const hover = hoverTooltip(async (view, at) => {
    const spot = spotAt(view.state.doc.toString(), at);
    if (!spot) return null;
    const context: Context = { ...setting(), language: await language(), root: spot.root };
    const found = suggest(spot, context).find(({ name }) => name === spot.word);
    return found?.doc || found?.facts ? { pos: spot.from, end: spot.to, create: () => ({ dom: help(found) }) } : null;
  });
  return [autocompletion({ override: [(typing) => complete(typing, setting)], icons: false }), hover];
}
