// Builds the two halves of a library's file: its page for the browser, and its cases for Node.

import { existsSync, readdirSync, statSync } from "node:fs";
import { join, parse } from "node:path";
import { build } from "esbuild";
import { BUNDLES, GALLERY } from "./paths.js";

const FOR_BROWSER = {
  jsx: "automatic",
  minify: true,
  define: { "process.env.NODE_ENV": '"production"' },
  loader: { ".ttf": "dataurl" },
};

/** Lets esbuild drop the imports of packages, which only the page uses and which need a document. */
const WITHOUT_PACKAGES = {
  name: "without-packages",
  setup: (build) => build.onResolve({ filter: /^[^.]/ }, () => ({ external: true, sideEffects: false })),
};

function modified(file) {
  return statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

/** Bundles the script `contents`, which imports `file`, unless `outfile` is newer than all of its sources. */
async function bundle(file, contents, outfile, options) {
  const support = readdirSync(join(GALLERY, "support")).map((name) => join(GALLERY, "support", name));
  const sources = [file, import.meta.filename, join(GALLERY, "package-lock.json"), ...support];
  if (sources.every((source) => modified(source) < modified(outfile))) return;
  const stdin = { contents, resolveDir: parse(file).dir };
  await build({ stdin, outfile, bundle: true, format: "esm", logLevel: "error", ...options });
}

/** Returns the directory of page.js, page.css and, if the library has a file in workers/, worker.js. */
export async function bundlePage(file) {
  const { name, base, dir } = parse(file);
  const directory = join(BUNDLES, name);
  const start = `import { page } from "./${base}"; page(document.querySelector("main"));`;
  await bundle(file, start, join(directory, "page.js"), FOR_BROWSER);
  const worker = join(dir, "workers", base);
  if (existsSync(worker))
    await bundle(worker, `import "./${base}";`, join(directory, "worker.js"), FOR_BROWSER);
  return directory;
}

export async function loadCases(file) {
  const { name, base } = parse(file);
  const outfile = join(BUNDLES, name, "cases.js");
  await bundle(file, `export { cases } from "./${base}";`, outfile, { plugins: [WITHOUT_PACKAGES] });
  return (await import(outfile)).cases;
}
