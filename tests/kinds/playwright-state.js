// IndexedDB in a storage file, from Playwright to us and back.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { chromium } from "playwright-core";
import { cli } from "../support/scripts.js";

const HELD = "3,0,1,2,bigint,true,120";

test("a database goes both ways", async (t) => {
  const executablePath = execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  const args = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
  const browser = await chromium.launch({ executablePath, args });
  t.after(() => browser.close());
  const open = async (options) => {
    const page = await browser.newPage(options);
    await page.goto(process.env.SITE);
    return page;
  };

  const first = await open();
  await first.evaluate("store()");
  await first.context().storageState({ path: "theirs.json", indexedDB: true });
  cli("storage", "restore", "theirs.json");
  assert.equal(cli("eval", process.env.SITE, "describe()"), HELD);

  cli("storage", "--indexed-db", "-o", "ours.json");
  assert.equal(await (await open({ storageState: "ours.json" })).evaluate("describe()"), HELD);
});
