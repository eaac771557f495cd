// The everyday work that WebdriverIO does over BiDi. Arguments: the endpoint, and the order form on two sites.
// It clicks and types over classic WebDriver, which `vibium serve` does not speak, so those go as BiDi actions here.
/* global document, window */
import assert from "node:assert/strict";
import WebDriver from "webdriver";
import { attach } from "webdriverio";

const [endpoint, form, foreignForm] = process.argv.slice(2);

// The one classic command that it cannot start without.
async function getWindowHandle() {
  return (await this.browsingContextGetTree({})).contexts[0].context;
}
const { attachToSession } = WebDriver;
WebDriver.attachToSession = (options, modifier, commands, wrapper) =>
  attachToSession(options, modifier, { ...commands, getWindowHandle: { value: getWindowHandle } }, wrapper);

const browser = await attach({
  sessionId: "serve",
  capabilities: { webSocketUrl: endpoint },
  // Any other classic command goes to `vibium serve` too, and fails there.
  options: { hostname: "127.0.0.1", port: Number(new URL(endpoint).port) },
});
const context = await browser.getWindowHandle();
const perform = (type, actions) => browser.inputPerformActions({ context, actions: [{ type, id: type, actions }] });

async function click(selector) {
  const element = { sharedId: await browser.$(selector).elementId };
  await perform("pointer", [
    { type: "pointerMove", x: 0, y: 0, origin: { type: "element", element } },
    { type: "pointerDown", button: 0 },
    { type: "pointerUp", button: 0 },
  ]);
}

// Navigation and scripts.
await browser.setViewport({ width: 640, height: 480 });
await browser.addInitScript(() => (window.early = true));
assert.equal((await browser.url(form)).response.status, 200);
const report = () => [document.title, window.innerWidth, window.early];
assert.deepEqual(await browser.execute(report), ["Order", 640, true]);
await assert.rejects(browser.execute(() => window.missing()), /missing is not a function/);

// Elements, input and dialogs.
assert.equal(await browser.$$("option").length, 2);
assert.equal(await browser.$("//select").execute((element) => element.name), "size");
await click("[name=item]");
await perform("key", [..."Tea"].flatMap((value) => ["keyDown", "keyUp"].map((type) => ({ type, value }))));
assert.equal(await browser.$("[name=item]").execute((input) => input.value), "Tea");
browser.on("dialog", (dialog) => dialog.accept("Ada"));
await click("#ask");
await browser.waitUntil(() => browser.execute(() => document.body.innerText.includes("Ada")), { timeout: 60_000 });

// The network, cookies and emulation.
const mock = await browser.mock(`${form}made-up`);
mock.respond("ours");
assert.equal(await browser.execute(async () => (await fetch("/made-up")).text()), "ours");
await mock.restore();
const cookie = { name: "flavour", value: { type: "string", value: "mint" }, domain: "127.0.0.1" };
await browser.storageSetCookie({ cookie });
assert.equal(await browser.execute(() => document.cookie), "flavour=mint");
await browser.emulate("userAgent", "Tourist");
await browser.url(foreignForm);
assert.equal(await browser.execute(() => navigator.userAgent), "Tourist");

await browser.sessionEnd({});
console.log("done");
