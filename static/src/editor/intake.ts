// Works out what each file that is brought in is to the stack.
import { parseDocument, stringify } from "yaml";
import type { Text } from "./archive.ts";
import { assign, type Draft, type DraftFile, label } from "./draft.ts";
import { asMap, read } from "./outline.ts";

const versionKeys = ["heat_template_version", "HeatTemplateFormatVersion", "AWSTemplateFormatVersion"];
const environmentKeys = [
  "parameters",
  "parameter_defaults",
  "resource_registry",
  "parameter_merge_strategies",
  "event_sinks",
];

function topKeys({ name, text }: Text): string[] {
  return /\.(ya?ml|json|template|env|hot)$/i.test(name) ? Object.keys(asMap(read(text))) : [];
}

function isTemplate(file: Text): boolean {
  return topKeys(file).some((key) => versionKeys.includes(key));
}

function isEnvironment(file: Text): boolean {
  const keys = topKeys(file);
  return keys.length > 0 && keys.every((key) => environmentKeys.includes(key));
}

/** The template that no other file names, and of several the one nearest the top, then the longest. */
function findMain(texts: Text[]): Text | undefined {
  const base = ({ name }: Text) => name.replace(/.*\//, "");
  const users = texts.filter((file) => topKeys(file).length > 0);
  const named = (file: Text) => users.some((other) => other !== file && other.text.includes(base(file)));
  const rank = (file: Text) => Number(named(file)) * 100 + file.name.split("/").length;
  return texts.filter(isTemplate).toSorted((a, b) => rank(a) - rank(b) || b.text.length - a.text.length)[0];
}

/** Makes a new stack's draft adopt what an export describes. It gives false for any other text. */
function adopt(draft: Draft, text: string): boolean {
  if (!text.startsWith("{")) return false;
  const { name, template, files, environment, resources } = asMap(parseDocument(text).toJS());
  if (!template || !resources) return false;
  const yaml = (value: unknown) => stringify(value ?? {}, { version: "1.1", lineWidth: 0 });
  draft.files = [
    { name: "template.yaml", role: "template", text: yaml(template) },
    { name: "environment.yaml", role: "environment", text: yaml(environment) },
    ...Object.entries(asMap(files)).map(([name, text]) => ({ name, role: "file" as const, text: `${text}` })),
  ].filter((file, i, all) => all.findIndex(({ name }) => name === file.name) === i) as DraftFile[];
  draft.settings = { name: `${name}`, adopt: text };
  return true;
}

/**
 * Adds files to a draft, each in the place of the one with the same name, and gives the name of the one to show.
 * Into a fresh draft, a set with a template comes instead of what was there. A lone environment is applied;
 * of several, which may be for different sites, the user chooses.
 */
export function bringIn(draft: Draft, texts: Text[], fresh: boolean): string {
  if (fresh && texts.length === 1 && texts[0] && adopt(draft, texts[0].text)) return "";
  const main = fresh || texts.length > 1 ? findMain(texts) : undefined;
  if (main && fresh) draft.files = [];
  const before = [...draft.files];
  const environments = texts.filter(isEnvironment);
  const placed = texts.map((text) => {
    let file = before.find(({ name }) => label(name, before) === text.name);
    if (!file) {
      file = { ...text, role: environments.length === 1 && environments[0] === text ? "environment_file" : "file" };
      draft.files[text === main ? "unshift" : "push"](file);
      // A folder that holds the present template and others keeps it as the main one.
      if (text === main && !before.some((old) => old.role === "template" && texts.some((t) => t.name === old.name))) {
        assign(draft.files, file, "template");
      }
    }
    return Object.assign(file, { text: text.text });
  });
  return (placed.find((file) => file.role === "template") ?? placed[0])?.name ?? "";
}
