// Writes a batch policy into a template's text, and leaves every other character as it was.
import { isMap, isNode, isScalar, type Pair, parseDocument, type YAMLMap } from "yaml";

/** Where a group's batch policy is in a template, and how its type spells it. */
export interface Policy {
  file: string;
  resource: string;
  /** The keys that lead from the resource to the policy, as HOT spells them. */
  path: string[];
  /** The keys of batch, floor and pause. */
  keys: Record<string, string>;
  /** The pause is an ISO 8601 duration, not a number. */
  duration: boolean;
}

const cloudFormation: Record<string, string> = {
  resources: "Resources",
  properties: "Properties",
  update_policy: "UpdatePolicy",
};

type Value = string | number | { [key: string]: Value };

function parse(text: string): unknown {
  return parseDocument(text, { version: "1.1", uniqueKeys: false }).contents;
}

function entry(map: unknown, key: string): Pair | undefined {
  return isMap(map) ? map.items.findLast((pair) => isScalar(pair.key) && `${pair.key.source}` === key) : undefined;
}

/** A map that says what it holds, unlike a call of a function such as get_param. */
function isLiteral(node: unknown): node is YAMLMap {
  const isCall = (pair: Pair) => /^(get_|map_|Fn::|Ref$|if$|yaql$)/.test(`${pair.key}`);
  return isMap(node) && !node.items.some(isCall);
}

function flow(value: Value, json: boolean): string {
  if (typeof value !== "object") return json ? JSON.stringify(value) : `${value}`;
  return `{${Object.entries(value)
    .map(([key, item]) => `${flow(key, json)}: ${flow(item, json)}`)
    .join(", ")}}`;
}

function block(key: string, value: Value, indent: string, newline: string): string {
  if (typeof value !== "object") return `${key}: ${value}${newline}`;
  const inner = Object.entries(value).map(([k, v]) => `${indent}  ${block(k, v, `${indent}  `, newline)}`);
  return `${key}:${newline}${inner.join("")}`;
}

function nest(path: string[], value: Value): Value {
  return path.reduceRight<Value>((inner, key) => ({ [key]: inner }), value);
}

/** Adds an entry to a map: in front in a flow map, and before the last entry in a block map. */
function insert(text: string, map: YAMLMap, key: string, value: Value): string {
  const json = text.trimStart().startsWith("{");
  const last = map.items.at(-1)?.key;
  if (map.flow || !isNode(last)) {
    const at = (map.range?.[0] ?? 0) + 1;
    return `${text.slice(0, at)}${flow(key, json)}: ${flow(value, json)}${last ? ", " : ""}${text.slice(at)}`;
  }
  const at = last.range?.[0] ?? 0;
  const indent = " ".repeat(at - text.lastIndexOf("\n", at - 1) - 1);
  return text.slice(0, at) + block(key, value, indent, text.includes("\r\n") ? "\r\n" : "\n") + indent + text.slice(at);
}

function overwrite(text: string, pair: Pair, value: Value): string {
  const [from, to] = (isNode(pair.value) && pair.value.range) || [0, 0];
  const ending = /\s*$/.exec(text.slice(from, to))?.[0] ?? "";
  const space = /\S/.test(text[from - 1] ?? "") ? " " : "";
  return text.slice(0, from) + space + flow(value, text.trimStart().startsWith("{")) + ending + text.slice(to);
}

/**
 * Sets one field of a policy. Where the template does not spell the policy out, all of its fields are written.
 * It gives nothing for a group that the text only refers to.
 */
export function withPolicy(
  text: string,
  policy: Policy,
  values: Record<string, number>,
  changed: string,
): string | undefined {
  const spell = (field: string, n: number) => (field === "pause" && policy.duration ? `PT${Math.round(n)}S` : n);
  const whole = Object.fromEntries(Object.entries(values).map(([field, n]) => [policy.keys[field], spell(field, n)]));
  let map = parse(text);
  const named = (key: string) => (entry(parse(text), "Resources") && cloudFormation[key]) || key;
  const path = [named("resources"), policy.resource, ...policy.path.map(named)];
  for (const [depth, key] of path.entries()) {
    if (!isMap(map)) return undefined;
    const pair = entry(map, key);
    const rest = nest(path.slice(depth + 1), whole);
    // A declaration or properties that come from elsewhere hold more than the policy, and must stay.
    const ours = depth >= 2 && !/^properties$/i.test(key);
    if (!pair) return ours ? insert(text, map, key, rest) : undefined;
    if (depth >= 2 && !isLiteral(pair.value)) return ours ? overwrite(text, pair, rest) : undefined;
    map = pair.value;
  }
  const key = policy.keys[changed] ?? "";
  const pair = entry(map, key);
  return pair ? overwrite(text, pair, whole[key]) : insert(text, map as YAMLMap, key, whole[key]);
}
