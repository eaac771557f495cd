// Bundles the modules of src/injected into src/injected/dist, and refuses import cycles.
// With --check it writes nothing, and fails if a bundle is out of date.

import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const SOURCES = fileURLToPath(new URL("../src/injected", import.meta.url));
const DIST = join(SOURCES, "dist");

/** Throws if a file imports itself, directly or through others. `inputs` is from esbuild's metafile. */
function refuseCycles(inputs, entry) {
  const cleared = new Set();
  const visit = (file, importers) => {
    const chain = [...importers, file];
    if (importers.includes(file)) {
      throw new Error(`import cycle: ${chain.slice(chain.indexOf(file)).join(" -> ")}`);
    }
    if (cleared.has(file)) return;
    for (const { path } of inputs[file].imports) visit(path, chain);
    cleared.add(file);
  };
  visit(entry, []);
}

/**
 * Returns the text of one function expression that calls the default export of `entry`. The modules'
 * top-level names become locals of that function, so that none leaks into the page.
 *
 * Only an `isolated` bundle, which no page can see, has its names shortened and runs in strict mode.
 * The others may meet objects that a page has frozen, where strict mode would throw.
 */
async function bundle(entry, { isolated }) {
  const { outputFiles, metafile } = await build({
    absWorkingDir: SOURCES,
    stdin: { contents: `export { default } from "./${entry}";`, resolveDir: SOURCES },
    bundle: true,
    format: "esm",
    target: "es2023",
    minifyWhitespace: true,
    minifySyntax: isolated,
    minifyIdentifiers: isolated,
    lineLimit: 200,
    legalComments: "inline",
    metafile: true,
    write: false,
  });
  refuseCycles(metafile.inputs, entry);
  const parts = /^(.*)export\s*\{\s*([\w$]+)\s+as\s+default\s*\};\s*$/s.exec(outputFiles[0].text);
  if (!parts) throw new Error(`the bundle of ${entry} does not end in its default export`);
  const [, body, main] = parts;
  return [
    `// @generated from ${entry} by \`make bundle\`. Do not edit.`,
    isolated ? 'function(){"use strict";' : "function(){",
    body,
    `return ${main}(...arguments)}\n`,
  ].join("\n");
}

const bundles = new Map();
for (const name of ["sandbox", "reader"]) {
  bundles.set(`${name}.js`, await bundle(`${name}/main.js`, { isolated: true }));
}
for (const name of readdirSync(join(SOURCES, "standalone"))) {
  bundles.set(name, await bundle(`standalone/${name}`, { isolated: false }));
}

const existing = existsSync(DIST) ? readdirSync(DIST) : [];
const isCurrent = (name) =>
  existing.includes(name) && readFileSync(join(DIST, name), "utf8") === bundles.get(name);
const stale = [...new Set([...existing, ...bundles.keys()])].filter((name) => !isCurrent(name));

if (!process.argv.includes("--check")) {
  // Current bundles are left untouched, so that Cargo does not rebuild for them.
  mkdirSync(DIST, { recursive: true });
  for (const name of stale) {
    if (bundles.has(name)) writeFileSync(join(DIST, name), bundles.get(name));
    else rmSync(join(DIST, name));
  }
} else if (stale.length > 0) {
  console.error(`Out of date in src/injected/dist: ${stale.join(", ")}. Run \`make bundle\`.`);
  process.exitCode = 1;
}
