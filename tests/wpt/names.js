// `make wpt-names`: runs the web-platform-tests of accessible names and roles against the product.
// The argument is a directory that holds their `accname`, `html-aam` and `wai-aria`.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { withPage } from "../support/served-page.js";

const GOAL = 0.99;

const root = process.argv[2];
const harness = `{${readFileSync(new URL("harness.js", import.meta.url))}}`;

// Tentative tests are of what no standard says yet, and manual ones need a screen reader.
const files = readdirSync(root, { recursive: true })
  .filter(
    (file) => /^(accname|html-aam|wai-aria\/role)\/.*\.html$/.test(file) && !/tentative|manual/.test(file),
  )
  .filter((file) => readFileSync(join(root, file), "utf8").includes("aria-utils.js"));

function respond(path) {
  if (path === "/resources/testharness.js") return { type: "text/javascript", body: harness };
  const type = path.endsWith(".html") ? "text/html" : "text/javascript";
  return { type, body: existsSync(join(root, path)) ? readFileSync(join(root, path)) : "" };
}

const scores = { label: { passed: 0, total: 0 }, role: { passed: 0, total: 0 } };

await withPage(respond, async (page, origin) => {
  for (const file of files) {
    await page.go(`${origin}/${file}`);
    let question = await page.evaluate("nextQuestion()");
    while (!question.results) {
      const element = await page.find("[data-asked]");
      // ARIA has two words for this role. Ours is the older one.
      const answer =
        question.what === "role" ? (await element.role()).replace(/^img$/, "image") : await element.label();
      question = await page.evaluate(`nextQuestion(${JSON.stringify(answer)})`);
    }
    for (const { name, what, failure } of question.results) {
      scores[what].total++;
      if (failure) console.log(`${file}: ${name}: ${failure}`);
      else scores[what].passed++;
    }
  }
});

for (const [what, { passed, total }] of Object.entries(scores)) {
  console.log(`${what}: ${passed} of ${total}, ${((100 * passed) / total).toFixed(1)}%`);
  if (!(passed / total >= GOAL)) process.exitCode = 1;
}
