import assert from "node:assert/strict";
import { test } from "node:test";
import type { DraftFile } from "./draft.ts";
import { typingAt } from "./outline.ts";
import type { Language } from "./shapes.ts";
import { suggest } from "./suggest.ts";

const language: Language = {
  types: {
    Group: { doc: "", properties: { count: {}, resource_def: {} } },
    Server: {
      doc: "",
      properties: { flavor: { allowed: ["s", "m"] }, disks: { items: { fields: { size: {} } } } },
      attributes: { ip: "" },
    },
  },
  functions: { get_param: {}, contains: {} },
  versions: { "2013-05-23": ["get_param"] },
};
const others: DraftFile[] = [
  { name: "parts/db.yaml", role: "file", text: "parameters: {port: {type: number}}\noutputs: {dsn: {value: x}}" },
  { name: "env.yaml", role: "environment_file", text: "resource_registry: {My::DB: parts/db.yaml}" },
];

/** What is offered at the | in a declaration. */
function offered(declaration: string): string[] {
  const head = "heat_template_version: 2013-05-23\nparameters: {name: {type: string}}\nresources:\n";
  const text = `${head}  vm: {type: Server}\n  db: {type: My::DB}\n  new:\n${declaration}\noutputs: {}\n`;
  const file: DraftFile = { name: "main.yaml", role: "template", text: text.replace("|", "") };
  const spot = typingAt(file.text, text.indexOf("|"), text.indexOf("|"));
  assert.ok(spot);
  return suggest(spot, { language, files: [file, ...others], file, root: spot.root }).map(({ name }) => name);
}

const server = "    type: Server\n    properties:\n";
const cases: [declaration: string, want: string[]][] = [
  ["    type: |", ["My::DB", "parts/db.yaml", "Group", "Server"]],
  [`${server}      |`, ["flavor", "disks", "get_param"]],
  ["    properties:\n      |\n    type: parts/db.yaml", ["port", "get_param"]],
  [`${server}      flavor: |`, ["s", "m"]],
  [`${server}      disks:\n        - |`, ["size"]],
  [`${server}      flavor: {|}`, ["get_param"]],
  [`${server}      flavor: {get_param: |}`, ["name", "OS::stack_name", "OS::stack_id", "OS::project_id"]],
  [`${server}      flavor: {get_attr: [|]}`, ["vm", "db", "new"]],
  [`${server}      flavor: {get_attr: [vm, |]}`, ["ip"]],
  [`${server}      flavor:\n        get_attr:\n          - db\n          - |`, ["dsn"]],
  [
    "    type: Group\n    properties:\n      resource_def:\n        type: Server\n        properties: {|}",
    ["flavor", "disks", "get_param"],
  ],
];

for (const [declaration, want] of cases) {
  test(`offers ${want.join(", ")} in ${JSON.stringify(declaration)}`, () =>
    assert.deepEqual(offered(declaration), want));
}
