import assert from "node:assert/strict";
import { test } from "node:test";
import { type Policy, withPolicy } from "./policy.ts";

const heat: Policy = {
  file: "",
  resource: "web",
  path: ["update_policy", "rolling_update"],
  keys: { batch: "max_batch_size", pause: "pause_time" },
  duration: false,
};
const values = { batch: 3, pause: 90 };
const group = (rest: string) => `resources:\n  web:\n    type: G  # ours\n${rest}outputs: {}\n`;

const cases: Record<string, [before: string, after: string]> = {
  "a value that is there is changed, and nothing else": [
    "    update_policy:\n      rolling_update: {max_batch_size: 1, pause_time: {get_param: p}}  # slow\n",
    "    update_policy:\n      rolling_update: {max_batch_size: 3, pause_time: {get_param: p}}  # slow\n",
  ],
  "a function in block style gives way to the number": [
    "    update_policy:\n      rolling_update:\n        max_batch_size:\n          get_param: b\n        pause_time: 1\n",
    "    update_policy:\n      rolling_update:\n        max_batch_size:\n          3\n        pause_time: 1\n",
  ],
  "a missing key joins its policy": [
    "    update_policy:\n      rolling_update:\n        pause_time: 1\n",
    "    update_policy:\n      rolling_update:\n        max_batch_size: 3\n        pause_time: 1\n",
  ],
  "a missing policy is written whole": [
    "    properties: {}\n",
    "    update_policy:\n      rolling_update:\n        max_batch_size: 3\n        pause_time: 90\n    properties: {}\n",
  ],
  "a policy that comes from a parameter is written whole": [
    "    update_policy:\n      rolling_update: {get_param: policy}\n",
    "    update_policy:\n      rolling_update: {max_batch_size: 3, pause_time: 90}\n",
  ],
  "an empty section is filled": [
    "    update_policy:\n",
    "    update_policy: {rolling_update: {max_batch_size: 3, pause_time: 90}}\n",
  ],
};

for (const [name, [before, after]] of Object.entries(cases)) {
  test(name, () => {
    const crlf = (text: string) => text.replaceAll("\n", "\r\n");
    assert.equal(withPolicy(group(before), heat, values, "batch"), group(after));
    assert.equal(withPolicy(crlf(group(before)), heat, values, "batch"), crlf(group(after)));
  });
}

test("CloudFormation JSON stays JSON, with its pause as a duration", () => {
  const aws = { ...heat, path: ["update_policy", "RollingUpdate"], keys: { batch: "B", pause: "P" }, duration: true };
  const text = withPolicy('{"Resources": {"web": {"Type": "G"}}}', aws, values, "pause");
  assert.deepEqual(JSON.parse(text ?? "").Resources.web, {
    Type: "G",
    UpdatePolicy: { RollingUpdate: { B: 3, P: "PT90S" } },
  });
});
