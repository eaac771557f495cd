import assert from "node:assert/strict";
import { test } from "node:test";
import { connect } from "./agent.js";

const port = process.env.CDP_PORT;

test("browser_start attaches, and the agent can claim a tab", async (t) => {
  const { ok } = await connect(t);
  await ok("browser_start", { cdp: Number(port) });
  assert.match(await ok("browser_list_pages", { all: true }), /"My mail"/);
  await ok("browser_claim_page", { tab: "My mail" });
  assert.equal(await ok("browser_get_value", { selector: "input" }), "draft");
  await ok("browser_stop");
});

test("so does the server's flag", async (t) => {
  const { ok, fails } = await connect(t, ["--cdp", port]);
  assert.match(await ok("browser_get_cookies"), /user=owner/);
  assert.match(await fails("browser_delete_cookies"), /only attached/);
  await ok("browser_stop");
});
