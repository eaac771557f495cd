import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import validate from "har-validator";
import { chromium } from "playwright-core";
import { eventually, listen, run, sessions } from "../support/scripts.js";

const PAGE = `<link rel=icon href=data:,><script>
  const post = (body) => fetch("/echo", { method: "POST", body }).then((it) => it.text());
  const bytes = fetch("/bytes?a=1").then((it) => it.bytes());
  self.loaded = Promise.all([post("one"), post("two"), bytes]).then((all) => all.join() + document.body.innerText);
</script><body>é`;
const LOADED = "echo one,echo two,0,255,128é";

async function site(t) {
  const seen = [];
  const server = createServer(async (request, response) => {
    seen.push(request.url);
    if (request.url === "/") return response.writeHead(302, { Location: "/page", "Set-Cookie": "id=cookie-value" }).end();
    if (request.url === "/echo") return response.setHeader("Content-Type", "text/plain").end(`echo ${await request.toArray()}`);
    if (request.url !== "/page") return response.setHeader("Content-Type", "image/png").end(Buffer.from([0, 255, 128]));
    response.writeHead(200, { "Content-Type": "text/html; charset=utf-8", "Content-Encoding": "gzip" }).end(gzipSync(PAGE));
  });
  return { url: `http://127.0.0.1:${await listen(t, server)}/`, seen };
}

async function playwright(t) {
  const executablePath = process.env.VIBIUM_ENGINE_PATH || String(execSync("which chromium")).trim();
  const browser = await chromium.launch({ executablePath, args: [process.env.VIBIUM_CHROME_ARGS.replaceAll("'", "")] });
  t.after(() => browser.close());
  return browser;
}

async function assertReplays(file, { url, seen }) {
  seen.length = 0;
  await run("reset");
  await run("route", "--har", file);
  assert.equal(await run("eval", url, "loaded"), LOADED, file);
  assert.equal(await run("eval", "fetch('/unknown').then(() => 'answered', () => 'aborted')"), "aborted");
  assert.deepEqual(seen, []);
}

test("ours is valid, outlasts a crash and a restart, and replays here and in Playwright", async (t) => {
  const server = await site(t);
  await run("har", "start");
  assert.equal(await run("eval", server.url, "loaded"), LOADED);
  await run("service", "restart");
  await run("eval", "loaded");
  const [{ pid }] = sessions();
  process.kill(pid, "SIGKILL");
  await eventually(() => sessions()[0].pid !== pid && sessions()[0].state === "ready");
  await run("eval", "loaded");
  await assert.rejects(run("har", "stop", "-o", "/proc/nowhere"), /cannot write/);
  await run("har", "stop", "-o", "ours.har");

  const text = readFileSync("ours.har", "utf8");
  await validate.har(JSON.parse(text));
  assert.equal(JSON.parse(text).log.entries.filter(({ request }) => request.url.endsWith("/page")).length, 3);
  assert.ok(!text.includes("cookie-value"));
  await assertReplays("ours.har", server);
  writeFileSync("saved on Windows.har", `\ufeff${JSON.stringify(JSON.parse(text), null, 2).replaceAll("\n", "\r\n")}`);
  await assertReplays("saved on Windows.har", server);

  const page = await (await playwright(t)).newPage();
  await page.routeFromHAR("ours.har");
  await page.goto(server.url);
  assert.equal(await page.evaluate("loaded"), LOADED);
  assert.deepEqual(server.seen, []);
});

test("Playwright's replay here, with bodies inside, beside or zipped", async (t) => {
  const [server, browser] = [await site(t), await playwright(t)];
  for (const [path, content] of [["inside.har", "embed"], ["beside.har", "attach"], ["zipped.zip", "attach"]]) {
    const context = await browser.newContext({ recordHar: { path, content } });
    const page = await context.newPage();
    await page.goto(server.url);
    await page.evaluate("loaded");
    await context.close();
    await assertReplays(path, server);
  }
  await run("unroute");
  await run("route", "--har", "inside.har", "--not-found", "fallback");
  await run("eval", "fetch('/unknown').then(() => 0)");
  assert.deepEqual(server.seen, ["/unknown"]);
});
