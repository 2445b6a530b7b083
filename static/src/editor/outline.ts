// Reads text that is being typed, and so is often not valid, well enough to help with it.
import { isMap, isNode, isScalar, isSeq, parseDocument } from "yaml";

export type Path = (string | number)[];

/** A place in a document: a key of the map at path, or the value at path. */
export interface Spot {
  path: Path;
  on: "key" | "value";
  /** The key or the value that is there. */
  word: string;
  from: number;
  to: number;
  /** The whole document as data. */
  root: unknown;
}

function parse(text: string) {
  return parseDocument(text, { schema: "failsafe", uniqueKeys: false, merge: true, logLevel: "silent" });
}

function data(document: ReturnType<typeof parse>): unknown {
  try {
    return document.toJS();
  } catch {
    return undefined; // an alias has no anchor, or expands too far
  }
}

/** A document as data, with every scalar as text. */
export function read(text: string): unknown {
  return data(parse(text));
}

export function asMap(value: unknown): Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? (value as Record<string, unknown>) : {};
}

/** One of a map's values under its HOT name or its CloudFormation name: "resources" or "Resources". */
export function field(map: unknown, name: string): unknown {
  return asMap(map)[name] ?? asMap(map)[name.replace(/^./, (first) => first.toUpperCase())];
}

function search(node: unknown, at: number, path: Path, on: Spot["on"]): Omit<Spot, "root"> | undefined {
  const [from, to] = (isNode(node) && node.range) || [-1, -1];
  if (at < from || at > to) return undefined;
  if (isScalar(node)) return { path, on, word: `${node.value}`, from, to };
  if (isSeq(node)) return node.items.map((item, i) => search(item, at, [...path, i], "value")).find(Boolean);
  if (!isMap(node)) return undefined;
  return node.items
    .map(({ key, value }) => search(key, at, path, "key") ?? search(value, at, [...path, `${key}`], "value"))
    .find(Boolean);
}

/** Finds the key or the value at an offset. */
export function spotAt(text: string, at: number): Spot | undefined {
  const document = parse(text);
  const found = search(document.contents, at, [], "value");
  return found && { ...found, root: data(document) };
}

/** Finds what is being typed from an offset on. A stand-in for the unfinished word makes the text parse. */
export function typingAt(text: string, from: number, to: number): Spot | undefined {
  const before = text.slice(text.lastIndexOf("\n", from - 1) + 1, from);
  const startsLine = /^ *$/.test(before) && /^ *(\r?\n|$)/.test(text.slice(to));
  return spotAt(`${text.slice(0, from)}${startsLine ? "_: _" : "_"}${text.slice(to)}`, from);
}
