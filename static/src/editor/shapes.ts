// What may stand at each place of a template: the language's own keys, and the schemas of resource types.
import { type DraftFile, resolve } from "./draft.ts";
import { asMap, field, type Path, read } from "./outline.ts";

export interface Shape {
  doc?: string;
  /** The kind of value, its default and its constraints, in words. */
  facts?: string;
  required?: boolean;
  allowed?: string[];
  fields?: Record<string, Shape>;
  /** The shape of a list's items, or of the values of a map whose keys are free. */
  items?: Shape;
}

export interface Type {
  doc: string;
  properties?: Record<string, Shape>;
  update_policy?: Record<string, Shape>;
  metadata?: Record<string, Shape>;
  attributes?: Record<string, string>;
}

/** What the server knows of the language. */
export interface Language {
  types: Record<string, Type>;
  functions: Record<string, Shape>;
  /** The functions of each template version. */
  versions: Record<string, string[]>;
}

/** A document in its setting. */
export interface Context {
  language: Language;
  files: DraftFile[];
  file: DraftFile;
  root: unknown;
}

const yesNo = ["true", "false"];

const parameter: Shape = {
  fields: {
    type: {
      doc: "The kind of value.",
      required: true,
      allowed: ["string", "number", "boolean", "json", "comma_delimited_list"],
    },
    label: { doc: "The name that the form shows." },
    description: { doc: "What the parameter is for." },
    default: { doc: "The value when none is given." },
    hidden: { doc: "Keeps the value out of pages, plans and events.", allowed: yesNo },
    immutable: { doc: "Refuses an update that changes the value.", allowed: yesNo },
    constraints: {
      doc: "Rules that the value must meet.",
      items: {
        fields: {
          length: { doc: "The least and greatest length.", fields: { min: {}, max: {} } },
          range: { doc: "The least and greatest number.", fields: { min: {}, max: {} } },
          modulo: { doc: "The number must be offset plus a multiple of step.", fields: { step: {}, offset: {} } },
          allowed_values: { doc: "The values to choose from." },
          allowed_pattern: { doc: "A regular expression that the whole value must match." },
          custom_constraint: { doc: "A look-up, such as glance.image." },
          description: { doc: "What to say when the rule is broken." },
        },
      },
    },
  },
};

const template: Record<string, Shape> = {
  description: { doc: "What the template is for." },
  parameter_groups: {
    doc: "How the form groups the parameters.",
    items: { fields: { label: {}, description: {}, parameters: {} } },
  },
  parameters: { doc: "The template's inputs.", items: parameter },
  conditions: { doc: "Named conditions that resources and outputs can depend on." },
  resources: { doc: "What the stack is made of." },
  outputs: {
    doc: "Values that the stack makes known.",
    items: {
      fields: {
        value: { required: true },
        description: {},
        condition: { doc: "The output is empty unless this holds." },
      },
    },
  },
};

const environment: Record<string, Shape> = {
  parameters: { doc: "Values for the main template's parameters." },
  parameter_defaults: { doc: "Defaults for the parameters of every template, nested ones too." },
  resource_registry: { doc: "Maps type names to other types or to template files." },
  parameter_merge_strategies: { doc: "How several environments' values combine: overwrite, merge or deep_merge." },
  event_sinks: { doc: "Webhooks that get the stack's events." },
};

/** The parameters that a template declares. */
export function parametersOf(root: unknown): Record<string, Shape> {
  const shapes = Object.entries(asMap(field(root, "parameters"))).map(([name, declared]) => {
    const [kind, preset, doc] = ["type", "default", "description"].map((key) => field(declared, key));
    const facts = preset === undefined ? `${kind}` : `${kind}, default ${JSON.stringify(preset)}`;
    return [name, { doc: `${doc ?? ""}`, facts, required: preset === undefined }] as const;
  });
  return Object.fromEntries(shapes);
}

/** The resource_registry entries of the draft's environments, each with the file that holds it. */
export function registry({ files }: Context): Map<string, { target: string; from: string }> {
  const entries = files
    .filter((file) => file.role.startsWith("environment"))
    .flatMap(({ name, text }) =>
      Object.entries(asMap(field(read(text), "resource_registry")))
        .filter(([, target]) => typeof target === "string")
        .map(([type, target]) => [type, { target: `${target}`, from: name }] as const),
    );
  return new Map(entries);
}

/** Finds a type by name. A template file is a type too: its parameters are properties, and its outputs attributes. */
export function typeNamed(name: string, context: Context): Type | undefined {
  const { target, from } = registry(context).get(name) ?? { target: name, from: context.file.name };
  const file = resolve(target, from, context.files);
  if (!file) return Object.hasOwn(context.language.types, target) ? context.language.types[target] : undefined;
  const root = read(file.text);
  const outputs = Object.entries(asMap(field(root, "outputs")));
  const attributes = Object.fromEntries(outputs.map(([key, output]) => [key, `${field(output, "description") ?? ""}`]));
  return { doc: `${field(root, "description") ?? ""}`, properties: parametersOf(root), attributes };
}

function resourceShape(declared: unknown, member: boolean, context: Context): Shape {
  const type = typeNamed(`${field(declared, "type")}`, context);
  const fields: Record<string, Shape> = {
    type: { doc: "A resource type, or a template file.", required: true },
    properties: { doc: "The resource's settings.", fields: type?.properties },
    metadata: { doc: "Free data, and hearth's own settings for a group.", fields: type?.metadata },
  };
  if (member) return { fields };
  return {
    fields: {
      ...fields,
      depends_on: { doc: "Resources that must be ready first." },
      update_policy: { doc: "How a group changes its members.", fields: type?.update_policy },
      deletion_policy: {
        doc: "Retain leaves the resource in place when it is deleted.",
        allowed: ["Delete", "Retain"],
      },
      condition: { doc: "The resource exists only if this holds." },
      external_id: { doc: "Stands for something that exists already, and leaves it alone." },
    },
  };
}

/** Whether a path leads to a resource's declaration, or to a group's definition of its members. */
export function isDeclaration(path: Path): boolean {
  if (path.length === 2) return /^resources$/i.test(`${path[0]}`);
  return path.at(-2) === "properties" && /^resource(_def)?$/.test(`${path.at(-1)}`) && isDeclaration(path.slice(0, -2));
}

function rootShape({ file, files, language }: Context): Shape {
  if (file.role.startsWith("environment")) {
    const fields = parametersOf(read(files.find(({ role }) => role === "template")?.text ?? ""));
    const values = (key: string) => ({ [key]: { ...environment[key], fields } });
    return { fields: { ...environment, ...values("parameters"), ...values("parameter_defaults") } };
  }
  const allowed = Object.keys(language.versions)
    .filter((version) => /^20\d\d-/.test(version) && version > "2013")
    .sort()
    .reverse();
  return {
    fields: { heat_template_version: { doc: "The version of the language.", required: true, allowed }, ...template },
  };
}

/** The shape at a path, if it has one, and what the document holds there. */
export function shapeAt(path: Path, context: Context): { shape: Shape | undefined; value: unknown } {
  let shape: Shape | undefined = rootShape(context);
  let value = context.root;
  for (const [depth, key] of path.entries()) {
    value = Array.isArray(value) ? value[Number(key)] : asMap(value)[key];
    const fields: Record<string, Shape> | undefined = shape?.fields;
    const hot = `${key}`.replace(/(?<=.)[A-Z]/g, "_$&").toLowerCase(); // CloudFormation's UpdatePolicy is update_policy
    shape = isDeclaration(path.slice(0, depth + 1))
      ? resourceShape(value, depth > 1, context)
      : (fields?.[key] ?? fields?.[hot] ?? shape?.items);
  }
  return { shape, value };
}
