// Builds src into dist, which is committed and embedded so that Go alone builds hearth.
import { copyFile, readdir, readFile, rm, writeFile } from "node:fs/promises";
import { build } from "esbuild";

const dist = "static/dist";
await rm(dist, { recursive: true, force: true });

const { metafile } = await build({
  entryPoints: ["static/src/app.ts", "static/src/app.css", "static/src/icon.svg"],
  outdir: dist,
  entryNames: "[name]-[hash]",
  loader: { ".woff2": "file", ".svg": "copy" },
  bundle: true,
  splitting: true,
  minify: true,
  format: "esm",
  target: ["chrome135", "firefox144", "safari26"],
  metafile: true,
});

/** The licence of a bundled package, under its name. */
async function licence(name: string): Promise<string> {
  const folder = `node_modules/${name}`;
  const file = (await readdir(folder)).find((entry) => /^licen[cs]e/i.test(entry));
  if (!file) throw new Error(`${name} has no licence file`);
  return `== ${name} ==\n\n${(await readFile(`${folder}/${file}`, "utf8")).trim()}\n`;
}

const bundled = Object.keys(metafile.inputs).flatMap(
  (input) => /node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(input)?.[1] ?? [],
);
const licences = await Promise.all([...new Set(bundled)].sort().map(licence));
await writeFile(`${dist}/licences.txt`, licences.join("\n"));

// The browser tests run axe-core without Node. It is copied unchanged, with its licence in its header.
await copyFile("node_modules/axe-core/axe.min.js", "web/browser/testdata/axe.min.js");
