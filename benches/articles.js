// `make articles`: scores `read` on saved pages whose articles are known. The argument is the directory
// into which scripts/setup.sh has unpacked them. docs/reading.md has the method.

import { execFile } from "node:child_process";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { withSite } from "../tests/support/served-page.js";

const root = process.argv[2];

/** Smaller files are Readability's unit tests, and no saved pages. */
const MIN_PAGE_BYTES = 25_000;

/** These two stay blank until a script runs that was not saved with them. */
const BLANK_PAGES = ["engadget", "seattletimes-1"];

const SETS = {
  "Readability's test pages": readdirSync(join(root, "test-pages"))
    .filter((name) => !BLANK_PAGES.includes(name))
    .map((name) => ["source.html", "expected.html"].map((file) => join(root, "test-pages", name, file)))
    .filter(([page]) => statSync(page).size >= MIN_PAGE_BYTES),
  "newspaper4k's test pages": readdirSync(join(root, "html"))
    .map((name) => [join(root, "html", name), join(root, "txt", name.replace(/html$/, "txt"))])
    .filter(([, article]) => existsSync(article)),
};

const vibium = async (...words) =>
  (await promisify(execFile)(process.env.VIBIUM_BIN_PATH, words, { maxBuffer: Infinity })).stdout;

/** Counts each sequence of `size` words. */
function sequences(text, size) {
  const words = text.match(/[\p{L}\p{N}_]+/gu) ?? [];
  const counts = new Map();
  for (let start = 0; start + size <= words.length; start++) {
    const sequence = words.slice(start, start + size).join(" ");
    counts.set(sequence, (counts.get(sequence) ?? 0) + 1);
  }
  return counts;
}

const sum = (numbers) => [...numbers].reduce((total, number) => total + number, 0);

function compare(output, article, size) {
  const [ours, theirs] = [sequences(output, size), sequences(article, size)];
  const shared = sum([...ours].map(([sequence, count]) => Math.min(count, theirs.get(sequence) ?? 0)));
  return { precision: shared / (sum(ours.values()) || 1), recall: shared / sum(theirs.values()) };
}

// The pages' own scripts do not run: they would ask for files that were not saved.
const headers = { "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'" };
const files = Object.values(SETS).flat(2);
const respond = (path) => {
  const file = files[Number(path.slice(1))];
  return { type: "text/html", headers, body: file ? readFileSync(file) : "" };
};

await withSite(respond, async (origin) => {
  const open = (file) => vibium("go", `${origin}/${files.indexOf(file)}`);
  for (const [name, pages] of Object.entries(SETS)) {
    const scores = [];
    for (const [page, known] of pages) {
      await open(page);
      const output = await vibium("read", "--no-links", "--limit", "0");
      const article = known.endsWith(".txt") ? readFileSync(known, "utf8") : await open(known).then(() => vibium("text"));
      scores.push([1, 4].map((size) => compare(output, article, size)));
    }
    const mean = (index, measure) => sum(scores.map((score) => score[index][measure])) / scores.length;
    const [precision, recall] = [mean(1, "precision"), mean(1, "recall")];
    console.log(
      `${name} (${pages.length}): words kept ${mean(0, "recall").toFixed(3)},`,
      `output that is article ${mean(0, "precision").toFixed(3)},`,
      `F1 of sequences ${((2 * precision * recall) / (precision + recall)).toFixed(3)}`,
    );
  }
});
