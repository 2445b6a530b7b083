/** What a file is to its stack. A stack has one template, and its environments apply in the order of the files. */
export type Role = "template" | "environment" | "environment_file" | "file";

export interface DraftFile {
  name: string;
  role: Role;
  text: string;
}

/** Everything that the user has asked for and not applied yet. */
export interface Draft {
  /** The stack's id, or empty for a new stack. */
  stack: string;
  /** The revision that the stack was at when the draft began, and the one that the draft's text came from. */
  base: number;
  from: number;
  files: DraftFile[];
  /** Only the values that someone set. Hidden ones that the server holds are not here. */
  parameters: Record<string, string>;
  /** The settings form, by the names of its fields. */
  settings: Record<string, string>;
  /** Hidden parameters whose stored value is to be dropped. */
  cleared: string[];
  /** Hidden parameters that the user typed a value for. Those values are never written to the browser's storage. */
  typed: string[];
  renew?: { group: string; members?: string[] };
}

/** The deepest folder that holds all the paths, with its slash. */
export function sharedFolder(paths: string[]): string {
  let folder = paths[0]?.replace(/[^/]*$/, "") ?? "";
  while (!paths.every((path) => path.startsWith(folder))) folder = folder.replace(/[^/]*\/$/, "");
  return folder;
}

/** A file's name as a tab or a zip shows it: the openstack command's file:///home/me/app/web.yaml is web.yaml. */
export function label(name: string, files: DraftFile[]): string {
  if (!name.startsWith("file://")) return name;
  const urls = files.map((file) => file.name).filter((other) => other.startsWith("file://"));
  const path = name.slice(sharedFolder(urls).length);
  try {
    return decodeURIComponent(path);
  } catch {
    return path; // it has a % that is no escape
  }
}

/** Finds the file that `from` means by a name: relative to its own folder, or else as it stands. */
export function resolve(name: string, from: string, files: DraftFile[]): DraftFile | undefined {
  const address = (path: string, base = "draft:///") => URL.parse(path, base)?.href;
  const wanted = address(name, address(from));
  return files.find((file) => address(file.name) === wanted) ?? files.find((file) => file.name === name);
}

/** Gives a file a role. The template that it takes over from becomes an ordinary file. */
export function assign(files: DraftFile[], file: DraftFile, role: Role): void {
  for (const other of files) if (role === "template" && other.role === "template") other.role = "file";
  file.role = role;
}
