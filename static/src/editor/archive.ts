// Reads dropped and picked files, folders and zips, and writes a draft as a download.
import { strToU8, unzipSync, zipSync } from "fflate";
import { type Draft, label, sharedFolder } from "./draft.ts";
import { Failure } from "./failure.ts";

/** The most that one drop may bring in. A request to the server may be 16 MiB. */
const maxFiles = 1000;
const maxBytes = 12 << 20;

export interface Upload {
  name: string;
  file: File;
}

export interface Text {
  name: string;
  text: string;
}

/** Version control's folders and the like are no part of a stack. */
function isClutter(path: string): boolean {
  return /(^|\/)(\.(git|hg|svn|idea|vscode|DS_Store|gitignore)|__MACOSX|node_modules)(\/|$)/.test(path);
}

export function picked(input: HTMLInputElement): Upload[] {
  const uploads = [...(input.files ?? [])].map((file) => ({ name: file.webkitRelativePath || file.name, file }));
  input.value = "";
  return uploads;
}

async function* walk(entry: FileSystemEntry): AsyncGenerator<Upload> {
  if (isClutter(entry.fullPath)) return;
  if (entry.isFile) {
    const file = await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject));
    yield { name: entry.fullPath.slice(1), file };
    return;
  }
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const read = () => new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
  for (let some = await read(); some.length > 0; some = await read()) for (const child of some) yield* walk(child);
}

export async function dropped(transfer: DataTransfer): Promise<Upload[]> {
  // The items can be read only before the first await.
  const items = [...transfer.items].map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const uploads: Upload[] = [];
  for (const { entry, file } of items) {
    if (!entry?.isDirectory) {
      if (file) uploads.push({ name: file.name, file });
      continue;
    }
    for await (const upload of walk(entry)) if (uploads.push(upload) > maxFiles) return uploads;
  }
  return uploads;
}

/** Gives a function that counts each file before it is read, and refuses one too many. */
function limit(): (name: string, size: number) => boolean {
  let [files, bytes] = [0, 0];
  return (name, size) => {
    if (/^(\/|[a-z]:)|(^|\/)\.\.(\/|$)/i.test(name)) throw new Failure(`The path ${name} leads outside its folder.`);
    if (name.endsWith("/") || isClutter(name)) return false;
    bytes += size;
    if (++files > maxFiles) throw new Failure(`That is more than the limit of ${maxFiles} files.`);
    if (bytes > maxBytes) throw new Failure(`That is more than the limit of ${maxBytes >> 20} MiB.`);
    return true;
  };
}

function slashed(name: string): string {
  return name.replaceAll("\\", "/").replace(/^(\.\/)+/, "");
}

async function unzip(file: File, admit: ReturnType<typeof limit>): Promise<[string, Uint8Array][]> {
  if (file.size > maxBytes) throw new Failure(`${file.name} is larger than the limit of ${maxBytes >> 20} MiB.`);
  try {
    // An entry is inflated into a buffer of its stated size, so one that lies about it gains nothing.
    const entries = unzipSync(await file.bytes(), {
      filter: ({ name, size, originalSize }) => admit(slashed(name), Math.max(size, originalSize)),
    });
    return Object.entries(entries).map(([name, bytes]) => [slashed(name), bytes]);
  } catch (error) {
    throw error instanceof Failure ? error : new Failure(`${file.name} is not a zip that can be read.`);
  }
}

/** Reads uploads as text, opens zips, and drops the folder that all the files are in. */
export async function unpack(uploads: Upload[]): Promise<{ texts: Text[]; skipped: string[] }> {
  const admit = limit();
  const contents: [string, Uint8Array][] = [];
  for (const { name, file } of uploads) {
    if (/^[^/]+\.zip$/i.test(name)) contents.push(...(await unzip(file, admit)));
    else if (admit(name, file.size)) contents.push([name, await file.bytes()]);
  }
  const folder = sharedFolder(contents.map(([name]) => name));
  const decoder = new TextDecoder("utf-8", { fatal: true });
  const texts: Text[] = [];
  const skipped: string[] = [];
  for (const [name, bytes] of contents.toSorted(([a], [b]) => a.localeCompare(b))) {
    try {
      texts.push({ name: name.slice(folder.length), text: decoder.decode(bytes) });
    } catch {
      skipped.push(name);
    }
  }
  return { texts, skipped };
}

/** A draft's files as they should lie in a folder: file:// names, and references to them, become relative. */
export function layOut({ files }: Draft): Text[] {
  const path = (name: string) =>
    label(name, files)
      .replace(/^\w+:\/*|^\/+/, "")
      .replaceAll("../", "_/");
  const urls = files.filter(({ name }) => name.startsWith("file://")).toSorted((a, b) => b.name.length - a.name.length);
  return files.map(({ name, text }) => {
    const up = "../".repeat(path(name).split("/").length - 1);
    return {
      name: path(name),
      text: urls.reduce((all, url) => all.replaceAll(url.name, () => up + path(url.name)), text),
    };
  });
}

/** Saves a lone template as it is, and several files as a zip. */
export function download(draft: Draft): void {
  const texts = layOut(draft);
  const only = texts.length === 1 ? texts[0] : undefined;
  const content = only?.text ?? zipSync(Object.fromEntries(texts.map(({ name, text }) => [name, strToU8(text)])));
  const link = document.createElement("a");
  link.download = only?.name ?? `${draft.settings.name || "stack"}.zip`;
  link.href = URL.createObjectURL(new Blob([content as BlobPart], { type: "application/octet-stream" }));
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
