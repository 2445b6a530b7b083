// Lists what fits at a spot. Completion offers the list, and hover help looks the word up in it.
import { asMap, field, type Path, type Spot } from "./outline.ts";
import { type Context, isDeclaration, parametersOf, registry, type Shape, shapeAt, typeNamed } from "./shapes.ts";

export interface Suggestion extends Shape {
  name: string;
  kind: "property" | "function" | "type" | "variable" | "enum";
}

function named(kind: Suggestion["kind"], shapes: Record<string, Shape | string>): Suggestion[] {
  return Object.entries(shapes).map(([name, shape]) => ({
    name,
    kind,
    ...(typeof shape === "string" ? { doc: shape } : shape),
  }));
}

function plain(kind: Suggestion["kind"], names: Iterable<string>): Suggestion[] {
  return [...names].map((name) => ({ name, kind }));
}

function functions({ language, root }: Context): Suggestion[] {
  const { heat_template_version, HeatTemplateFormatVersion, AWSTemplateFormatVersion } = asMap(root);
  const names = language.versions[`${heat_template_version ?? HeatTemplateFormatVersion ?? AWSTemplateFormatVersion}`];
  return named("function", language.functions).filter(({ name }) => names?.includes(name) ?? true);
}

function resources({ root }: Context): Suggestion[] {
  const declared = Object.entries(asMap(field(root, "resources")));
  return declared.map(([name, resource]) => ({ name, kind: "variable", facts: `${field(resource, "type")}` }));
}

function parameters({ root }: Context): Suggestion[] {
  const pseudo = {
    "OS::stack_name": "The stack's name.",
    "OS::stack_id": "The stack's id.",
    "OS::project_id": "The stack's project.",
  };
  return named("variable", { ...parametersOf(root), ...pseudo });
}

function types(context: Context): Suggestion[] {
  const files = context.files.filter(({ name, role }) => role === "file" && /\.(ya?ml|template)$/.test(name));
  const own = [...registry(context).keys(), ...files.map(({ name }) => name)].filter((name) => !name.includes("*"));
  return [
    ...own.map((name) => ({ name, kind: "type" as const, doc: typeNamed(name, context)?.doc })),
    ...Object.entries(context.language.types).map(([name, { doc }]) => ({ name, kind: "type" as const, doc })),
  ];
}

function attributes(call: Path, context: Context): Suggestion[] {
  const resource = asMap(field(context.root, "resources"))[`${shapeAt([...call, 0], context).value}`];
  return named("property", typeNamed(`${field(resource, "type")}`, context)?.attributes ?? {});
}

function values(path: Path, context: Context): Suggestion[] {
  const last = path.at(-1);
  const index = typeof last === "number" ? last : 0;
  const call = typeof last === "number" ? path.slice(0, -1) : path;
  switch (call.at(-1)) {
    case "get_param":
      return index === 0 ? parameters(context) : [];
    case "Ref":
      return [...parameters(context), ...resources(context)];
    case "get_resource":
    case "depends_on":
    case "DependsOn":
      return resources(context);
    case "get_attr":
    case "Fn::GetAtt":
      return [resources(context), attributes(call, context)][index] ?? [];
    case "get_file":
      return plain(
        "enum",
        context.files.filter(({ role }) => role === "file").map(({ name }) => name),
      );
    case "condition":
      return plain("variable", Object.keys(asMap(field(context.root, "conditions"))));
  }
  if (/^type$/i.test(`${last}`) && isDeclaration(path.slice(0, -1))) return types(context);
  const { shape } = shapeAt(path, context);
  // A list's item may be the first key of a map.
  return [
    ...plain("enum", shape?.allowed ?? []),
    ...(typeof last === "number" ? named("property", shape?.fields ?? {}) : []),
  ];
}

function keys(path: Path, context: Context): Suggestion[] {
  const fields = named("property", shapeAt(path, context).shape?.fields ?? {});
  const evaluated = /^(resources|outputs|conditions)$/i.test(`${path[0]}`) && path.length > 1 && !isDeclaration(path);
  return evaluated ? [...fields, ...functions(context)] : fields;
}

export function suggest({ path, on }: Spot, context: Context): Suggestion[] {
  return on === "key" ? keys(path, context) : values(path, context);
}
