import assert from "node:assert/strict";
import { test } from "node:test";
import { layOut } from "./archive.ts";
import type { Draft, DraftFile } from "./draft.ts";
import { bringIn } from "./intake.ts";

const version = "heat_template_version: 2021-04-16\n";

function draftOf(...files: DraftFile[]): Draft {
  return { stack: "", base: 0, from: 0, files, parameters: {}, settings: {}, cleared: [], typed: [] };
}

function roles(draft: Draft): string[] {
  return draft.files.map(({ name, role }) => `${name} ${role}`);
}

test("the template that nothing names is the main one, and of two environments neither is applied", () => {
  const draft = draftOf({ name: "template.yaml", role: "template", text: "" });
  const texts = [
    {
      name: "a-member.yaml",
      text: `${version}description: much longer than the template that uses it, as members often are`,
    },
    { name: "dev.yaml", text: "parameters: {}" },
    { name: "prod.yaml", text: "parameters: {}" },
    { name: "site.yaml", text: `${version}resources: {a: {type: a-member.yaml}}` },
  ];
  assert.equal(bringIn(draft, texts, true), "site.yaml");
  assert.deepEqual(roles(draft), ["site.yaml template", "a-member.yaml file", "dev.yaml file", "prod.yaml file"]);
});

test("a lone nested template joins a draft in progress, in the place of its namesake", () => {
  const draft = draftOf(
    { name: "template.yaml", role: "template", text: "mine" },
    { name: "file:///home/me/member.yaml", role: "file", text: "old" },
  );
  bringIn(draft, [{ name: "member.yaml", text: version }], false);
  assert.deepEqual(
    draft.files.map(({ text }) => text),
    ["mine", version],
  );
});

test("an export becomes a draft that adopts it", () => {
  const draft = draftOf();
  const text = JSON.stringify({
    name: "old",
    template: { heat_template_version: "2021-04-16" },
    resources: {},
    files: {},
  });
  bringIn(draft, [{ name: "old.json", text }], true);
  assert.deepEqual(draft.settings, { name: "old", adopt: text });
  assert.match(draft.files[0]?.text ?? "", /^heat_template_version: "?2021-04-16/);
});

test("a download refers to its files by relative names", () => {
  const draft = draftOf(
    { name: "template.yaml", role: "template", text: "type: file:///app/parts/web.yaml" },
    { name: "file:///app/parts/web.yaml", role: "file", text: "get_file: file:///app/start.sh" },
    { name: "file:///app/start.sh", role: "file", text: "" },
  );
  assert.deepEqual(layOut(draft), [
    { name: "template.yaml", text: "type: parts/web.yaml" },
    { name: "parts/web.yaml", text: "get_file: ../start.sh" },
    { name: "start.sh", text: "" },
  ]);
});
