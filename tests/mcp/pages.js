import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { test } from "node:test";
import { connect } from "./agent.js";

const at = (path) => new URL(path, process.env.SITE).href;

test("each page keeps its refs, and a call that names one leaves the current page alone", async (t) => {
  const { ok, call, fails } = await connect(t);
  const open = async (path) => (await ok("browser_new_page", { url: at(path), isolated: true })).match(/page: (\w+)/)[1];
  const [login, other] = [await open("/login"), await open("/other")];
  await ok("browser_map", { page: login });
  await ok("browser_map", { page: other });
  await ok("browser_fill", { page: other, selector: "@e1", text: "there" });
  await ok("browser_fill", { page: login, selector: "@e1", text: "ann@example.test" });
  const clicked = await call("browser_click", { page: login, selector: "@e2" });
  assert.match(clicked.content[1].text, /navigated to .*home/);
  assert.equal(await ok("browser_get_value", { selector: "@e1" }), "there");

  const steps = [{ tool: "get_text", selector: "h1" }, { tool: "get_text", selector: "h1", page: other }];
  assert.equal(await ok("browser_batch", { page: login, steps }), "Welcome, ann\nWelcome, nobody");
  await ok("browser_close_page", { page: login });
  assert.match(await fails("browser_get_title", { page: login }), /there is no page/);
});

test("a ref of a page that has closed never stands for another page's element", async (t) => {
  const { ok, fails } = await connect(t);
  await ok("browser_navigate", { url: at("/first"), map: true });
  await ok("browser_new_page", { url: at("/second") });
  await ok("browser_map");
  await ok("browser_close_page");
  assert.match(await fails("browser_click", { selector: "@e2" }), /is gone/);
  await ok("browser_switch_page", { index: 0 });
  await ok("browser_click", { selector: "@e2" });
});

test("browser_start takes userDataDir", async (t) => {
  const { ok } = await connect(t);
  await ok("browser_start", { userDataDir: "~/agent profile" });
  await ok("browser_stop");
  assert.ok(existsSync(`${process.env.HOME}/agent profile/Default`));
});
