// Drives real widget libraries with plain verbs, and counts the outcomes. See docs/gallery.md.

import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { keepCoresBusy } from "./runner/busy.js";
import { judge } from "./runner/judge.js";
import { Playwright } from "./runner/playwright.js";
import { Score } from "./runner/score.js";
import { loadSuites } from "./runner/suites.js";
import { Vibium } from "./runner/vibium.js";
import { SAMPLE_FILE } from "./support/verbs.js";

const USAGE = `usage: VIBIUM_BIN_PATH=path/to/vibium node tests/gallery/run.js [OPTIONS] [FILTER...]

  FILTER        Only the cases whose name contains one of these, such as "mui:" or slider
  --quick       Only the quick part
  --playwright  Also run Playwright's call for each case
  --busy        Keep every core busy meanwhile
  --timeout MS  How long each step may wait [default: 5000]
  --list        Print the names of the cases
  --serve       Serve the pages until Ctrl-C`;

const FLAG = { type: "boolean" };
const OPTIONS = {
  quick: FLAG,
  playwright: FLAG,
  busy: FLAG,
  timeout: { type: "string", default: "5000" },
  list: FLAG,
  serve: FLAG,
};

// A signal ends the run after the current case, so that the service and the servers are stopped.
const interrupt = new AbortController();
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => interrupt.abort());

function usageError(message) {
  console.error(`${message}\n\n${USAGE}`);
  process.exit(2);
}

function parseCommandLine() {
  try {
    const { values, positionals } = parseArgs({ options: OPTIONS, allowPositionals: true });
    const timeoutMs = Number(values.timeout);
    if (!(timeoutMs > 0)) throw new Error("--timeout takes a number of milliseconds.");
    return { ...values, timeoutMs, filters: positionals.map((it) => it.toLowerCase()) };
  } catch (error) {
    usageError(error.message);
  }
}

async function serve(suites) {
  const sites = [];
  try {
    for (const suite of suites) {
      sites.push(await suite.serve());
      console.log(`${suite.name} ${sites.at(-1).url()}`);
    }
    if (!interrupt.signal.aborted) await once(interrupt.signal, "abort");
  } finally {
    for (const site of sites) await site.stop();
  }
}

async function runSuite(suite, driver, score) {
  const site = await suite.serve();
  try {
    for (const testCase of suite.cases) {
      interrupt.signal.throwIfAborted();
      score.add(testCase.name, await judge(driver, site, testCase));
    }
  } finally {
    await site.stop();
  }
}

async function measure(suites, driver) {
  const score = new Score(driver.name);
  try {
    for (const suite of suites) await runSuite(suite, driver, score);
  } finally {
    await driver.close();
  }
  return score;
}

/** Resolves to whether Vibium met the goal. Playwright's score is only printed. */
async function run(suites, { playwright, busy, timeoutMs }) {
  const client = process.env.VIBIUM_BIN_PATH || usageError("VIBIUM_BIN_PATH is not set.");
  // Not under TMPDIR, which may be too long for the path of the service's socket.
  const home = mkdtempSync("/tmp/gallery-");
  try {
    writeFileSync(join(home, SAMPLE_FILE), "Some notes.\n");
    if (busy) keepCoresBusy();
    const scores = [await measure(suites, new Vibium(client, home, timeoutMs))];
    if (playwright) scores.push(await measure(suites, new Playwright(home, timeoutMs)));
    console.log(scores.join("\n"));
    return scores[0].meetsGoal;
  } finally {
    rmSync(home, { recursive: true, force: true });
  }
}

const options = parseCommandLine();
const isNamed = ({ name }) =>
  options.filters.length === 0 || options.filters.some((it) => name.toLowerCase().includes(it));
const suites = await loadSuites((it) => isNamed(it) && (it.quick || !options.quick));
if (suites.length === 0) usageError("No case matches.");

if (options.list) {
  console.log(suites.flatMap((suite) => suite.cases.map((it) => it.name)).join("\n"));
} else if (options.serve) {
  await serve(suites);
} else if (!(await run(suites, options))) {
  process.exitCode = 1;
}
