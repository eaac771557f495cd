import assert from "node:assert/strict";
import { test } from "node:test";
import { pageUrl } from "../support/scripts.js";
import { sizeOf, start } from "./start.js";

test("pages", async (t) => {
  const { bro, page } = await start(t, pageUrl("contact"));

  await t.test("navigation", async () => {
    await page.find("button").click();
    await page.waitForURL("**/thanks.html*");
    await page.waitForLoad();
    await page.back();
    assert.equal(await page.url(), pageUrl("contact"));
    await page.forward();
    await page.reload();
    await page.waitForLoad("domcontentloaded");
    await page.wait(1);
    assert.equal(await page.title(), "Thanks");
    assert.match(await page.content(), /<h1>Thank you<\/h1>/);
    await assert.rejects(page.waitForURL("elsewhere", { timeout: 50 }), /timeout/);
    assert.equal(await page.capture.navigation(() => page.go(pageUrl("controls"))), pageUrl("controls"));
    assert.match(
      await page.capture.navigation(() => page.evaluate("history.pushState(0, '', '?a')")),
      /\?a$/,
    );
  });

  await t.test("scripts", async () => {
    const value = { list: [1, "two", null], nested: { yes: true } };
    assert.deepEqual(await page.evaluate(`Promise.resolve(${JSON.stringify(value)})`), value);
    assert.equal(await page.evaluate("undefined"), null);
    await assert.rejects(page.evaluate("throw new Error('boom')"), /boom/);
    assert.equal(await page.waitForFunction("() => 6 * 7"), 42);
    await page.addScript("window.added = 1");
    await page.addScript(`${process.env.SITE}/clients/added.js`);
    await page.addStyle("h1 { color: rgb(1, 2, 3) }");
    await page.expose("double", "(n) => n * 2");
    const colour = "getComputedStyle(document.querySelector('h1')).color";
    assert.deepEqual(await page.evaluate(`[double(added), ${colour}]`), [4, "rgb(1, 2, 3)"]);
    await page.reload();
    assert.equal(await page.evaluate("double(1)"), 2);
  });

  await t.test("frames and the tree", async () => {
    assert.equal((await page.frames()).length, 1);
    assert.equal(await (await page.frame("inner")).find("h1").text(), "Thank you");
    assert.equal(await page.frame("none"), null);
    assert.equal((await page.a11yTree()).name, "Controls");
    assert.doesNotMatch(JSON.stringify(await page.a11yTree({ root: "#fruit" })), /heading/);
  });

  await t.test("sizes and pictures", async () => {
    await page.setWindow({ width: 900, height: 700 });
    assert.equal((await page.window()).width, 900);
    await page.setViewport({ width: 500, height: 400 });
    assert.deepEqual(await page.viewport(), { width: 500, height: 400 });
    assert.deepEqual(sizeOf(await page.screenshot()), [500, 400]);
    assert.deepEqual(
      sizeOf(await page.screenshot({ clip: { x: 1, y: 2, width: 30, height: 40 } })),
      [30, 40],
    );
    assert.ok(sizeOf(await page.screenshot({ fullPage: true }))[1] > 2900);
    assert.equal((await page.pdf()).subarray(0, 4).toString(), "%PDF");
  });

  await t.test("media and position", async () => {
    const matches = () =>
      page.evaluate("['print', '(prefers-color-scheme: dark)'].map((q) => matchMedia(q).matches)");
    await page.emulateMedia({ media: "print", colorScheme: "dark" });
    assert.deepEqual(await matches(), [true, true]);
    await page.emulateMedia({ media: null });
    assert.deepEqual(await matches(), [false, true]);
    await page.emulateMedia({ colorScheme: null });
    assert.deepEqual(await matches(), [false, false]);
    await page.setGeolocation({ latitude: -33.9, longitude: 151.2 });
    const latitude =
      "new Promise((ok, no) => navigator.geolocation.getCurrentPosition((p) => ok(p.coords.latitude), no))";
    assert.equal(await page.evaluate(latitude), -33.9);
    const insecure = await bro.newPage();
    await insecure.setGeolocation({ latitude: 1, longitude: 2 });
    assert.equal(await insecure.evaluate(latitude), 1);
    await insecure.go("data:text/html,Map");
    assert.equal(await insecure.evaluate(latitude), 1);
    await insecure.close();
  });

  await t.test("each page has its own viewport and clock", async () => {
    const other = await bro.newPage();
    await other.setContent("<title>Other</title>");
    await other.setViewport({ width: 300, height: 200 });
    await other.clock.install({ time: 0, timezone: "Asia/Tokyo" });
    assert.deepEqual(await other.evaluate("[innerWidth, new Date().getFullYear()]"), [300, 1970]);
    assert.deepEqual(await page.evaluate("[innerWidth, Date.now() > 1e12]"), [500, true]);
    assert.deepEqual(await Promise.all((await bro.pages()).map((each) => each.title())), [
      "Controls",
      "Other",
    ]);
    await other.close();
    await page.bringToFront();
    assert.equal((await bro.pages()).length, 1);
  });

  await t.test("the clock", async () => {
    const [{ clock }, noon] = [page, Date.UTC(2030, 0, 1, 12)];
    await clock.install({ time: noon - 3_600_000 });
    await clock.pauseAt(new Date(noon));
    await page.evaluate("window.ticks = 0; setInterval(() => ticks++, 100)");
    await clock.runFor(1000);
    await clock.fastForward(1000);
    assert.deepEqual(await page.evaluate("[ticks, Date.now()]"), [11, noon + 2000]);
    await clock.setSystemTime(noon);
    assert.equal(await page.evaluate("Date.now()"), noon);
    await clock.resume();
    await page.waitForFunction("() => ticks > 11");
    await clock.setFixedTime("2031-01-01T00:00:00Z");
    await clock.setTimezone("Asia/Tokyo");
    await page.reload();
    assert.deepEqual(await page.evaluate("[new Date().getFullYear(), new Date().getHours()]"), [2031, 9]);
  });

  await t.test("the last page may close", async () => {
    await page.close();
    await assert.rejects(page.title());
    assert.equal(await (await bro.page()).url(), "about:blank");
  });
});
