// Finds the suites: one for each file in libraries/, and one for each script in apps/.
//
// A suite's `serve()` resolves to its site: `url()` gives a fresh page, `readState(driver)` gives the
// application's state or nothing while it starts, and `stop()` ends the server.

import { readdirSync } from "node:fs";
import { join, parse } from "node:path";
import { loadCases } from "./bundle.js";
import { GALLERY } from "./paths.js";
import { serveLibrary } from "./site.js";

function scriptsIn(directory) {
  const names = readdirSync(join(GALLERY, directory)).filter((name) => /\.jsx?$/.test(name));
  return names.map((name) => join(GALLERY, directory, name));
}

function suite(file, { cases, serve }) {
  const { name } = parse(file);
  const verbs = (steps) => steps.map((step) => step.args[0]).join(" + ");
  return {
    name,
    serve,
    cases: cases.map((it) => ({ ...it, name: `${name}: ${it.widget}: ${verbs(it.steps)}` })),
  };
}

/** The suites that have a case for which `isWanted` holds, each with only those cases. */
export async function loadSuites(isWanted) {
  const suites = [];
  for (const file of scriptsIn("libraries")) {
    suites.push(suite(file, { cases: await loadCases(file), serve: () => serveLibrary(file) }));
  }
  for (const file of scriptsIn("apps")) {
    suites.push(suite(file, await import(file)));
  }
  return suites
    .map((it) => ({ ...it, cases: it.cases.filter(isWanted) }))
    .filter((it) => it.cases.length > 0);
}
