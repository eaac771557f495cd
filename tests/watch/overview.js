// What the page shows of the sessions, from an empty service to a closed view.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { after, test } from "node:test";
import { eventually, run, sessions, vibium } from "../support/scripts.js";
import { colourAt, openView } from "./support.js";

const { page, watch, close } = await openView();
after(close);
const heading = (name) => page.getByRole("heading", { name }).waitFor();
const tile = page.getByRole("link", { name: /^shop/ });
const timeline = page.getByRole("list", { name: "Timeline" });
const shop = (...words) => run("--session", "shop", ...words);
const MARKUP = "<img src=x onerror=alert(1)>";

test("it says that there is no service, and then that there is no session", async () => {
  await heading("The service is not running");
  await run("service", "start");
  await heading("No sessions yet");
});

test("a tile has the session's facts and a live picture", async () => {
  await shop("go", `${process.env.SITE}/watch/desk.html`);
  await tile.filter({ hasText: /ready\s*Desk\s*http.*desk.html\s*default · 1 tab · \d+ MiB/ }).waitFor();
  await shop("eval", "document.body.style.background = 'lime'");
  await eventually(async () => (await colourAt(tile.locator("canvas"), 300, 20)) === "010");
});

test("a page's words stay text", async () => {
  await shop("eval", `document.title = "${MARKUP}"; console.error("${MARKUP}"); fetch("/missing")`);
  await tile.getByText(MARKUP).waitFor();
});

test("the keyboard opens a session", async () => {
  await tile.focus();
  await page.keyboard.press("Enter");
  await heading("shop");
  await eventually(async () => (await colourAt(page.locator("#picture"), 100, 220)) === "001");
});

test("the timeline has what came before, with console errors and failed requests", async () => {
  await timeline.locator(".ok").filter({ hasText: /go http.*Navigated to/s }).waitFor();
  await timeline.locator(".console").getByText(MARKUP).waitFor();
  await timeline.locator(".request").getByText("/missing 404").waitFor();
  assert.equal(await page.locator("main img").count(), 0);
});

test("a command shows while it runs, and then its failure", async () => {
  const waiting = spawn(vibium, ["--session", "shop", "wait", "#never", "--timeout", "2m"]);
  await timeline.locator(".running").getByText("wait #never").waitFor();
  waiting.kill();
  await timeline.locator(".failed").filter({ hasText: /wait #never.*cancelled/s }).waitFor();
});

test("a click is marked where it landed", async () => {
  await shop("click", "#twice");
  await timeline.locator(".ok").getByText("click #twice").hover();
  const [width, height] = JSON.parse(await shop("eval", "[innerWidth, innerHeight]"));
  const [left, top] = await page.locator("#click").evaluate(({ style }) => [style.left, style.top].map(parseFloat));
  assert.deepEqual([left * width, top * height].map((it) => Math.round(it / 100)), [100, 220]);
});

test("a crash and its restore show, and the picture comes back", async () => {
  process.kill(sessions()[0].pid, "SIGKILL");
  await timeline.getByText(/was restarted; cookies, storage and tabs were restored/).waitFor();
  await eventually(async () => (await colourAt(page.locator("#picture"), 400, 20)) === "111");
});

test("a handoff is on the first screen of a narrow window, and Done answers it", async () => {
  await page.setViewportSize({ width: 360, height: 640 });
  const handoff = shop("handoff", `Please ${MARKUP}`);
  await page.getByText(`Please ${MARKUP}`).last().waitFor();
  for (const name of ["Cancel", "Done"]) {
    const { x, y, width, height } = await page.getByRole("button", { name }).boundingBox();
    assert.ok(x + width <= 360 && y + height <= 640, name);
  }
  assert.ok(await page.locator("main").evaluate((main) => main.scrollWidth <= main.clientWidth));
  await page.getByRole("button", { name: "Done" }).click();
  assert.match(await handoff, /desk.html \("Desk"\)/);
});

test("it follows the person's colour scheme", async () => {
  const ground = () => page.locator("body").evaluate((body) => globalThis.getComputedStyle(body).backgroundColor);
  const light = await ground();
  await page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await ground(), light);
});

test("it outlasts a restart of the service, and leaves the session asleep", async () => {
  await run("service", "stop");
  await heading("The service is not running");
  await run("service", "start");
  await page.locator("#curtain").getByText("Asleep").waitFor();
  await eventually(async () => (await page.getByLabel("Address").inputValue()).endsWith("desk.html"));
  assert.equal(sessions()[0].state, "asleep");
});

test("it says when the view has closed", async () => {
  watch.kill("SIGTERM");
  assert.deepEqual(await once(watch, "exit"), [0, null]);
  await page.getByRole("status").getByText("Closed").waitFor();
});
