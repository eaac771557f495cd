import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { test } from "node:test";
import { cli, pageUrl, vibium } from "../support/scripts.js";
import { connect } from "./agent.js";

const inside = pageUrl("contact");
const outside = inside.replace("127.0.0.1", "localhost");

test("the server's list binds every session, and can only be narrowed", async (t) => {
  const { ok, fails } = await connect(t, ["--allowed-domains", "127.0.0.1,a.test"]);
  await ok("browser_navigate", { url: inside });
  await ok("browser_stop");
  assert.match(await fails("browser_navigate", { url: outside }), /localhost is outside/);
  assert.match(await fails("browser_start", { session: "wide", allowedDomains: ["localhost"] }), /cannot be widened/);
  assert.match(await fails("browser_start", { session: "away", cdp: 1 }), /only in a browser that we launch/);
  assert.match(await fails("browser_start", { session: "round", proxy: "localhost:1" }), /cannot choose the proxy/);
  await ok("browser_start", { session: "narrow", allowedDomains: ["a.test"], light: true });
  assert.match(await fails("browser_navigate", { url: inside, session: "narrow" }), /127.0.0.1 is outside/);
});

test("it does not reach a session that has no fence", async (t) => {
  cli("--session", "open", "start");
  for (const flag of ["--session", "--join"]) {
    const { fails } = await connect(t, ["--allowed-domains", "127.0.0.1", flag, "open"]);
    assert.match(await fails("browser_navigate", { url: outside }), /with every domain allowed/);
  }
});

test("an agent can use a secret, and neither set nor read one", async (t) => {
  execFileSync(vibium, ["secret", "set", "site", "--origin", inside], { input: "hunter22" });
  const { client, ok, fails } = await connect(t, ["--tools", "all"]);
  const { tools } = await client.listTools();
  assert.deepEqual(tools.map(({ name }) => name).filter((name) => name.includes("secret")), ["browser_list_secrets"]);
  assert.match(await ok("browser_list_secrets"), /^site http:\S+ \(file\)$/);
  await ok("browser_navigate", { url: inside });
  await ok("browser_fill", { selector: "input", secret: "site" });
  assert.equal(await ok("browser_get_value", { selector: "input" }), "********");
  assert.equal(await fails("browser_fill", { selector: "input" }), "text is required");
  assert.match(await fails("browser_route", { pattern: "**", file: "state/secrets.json" }), /holds the secrets/);
  assert.match(await fails("browser_request", { id: 1, output: "state/secrets.json" }), /it exists/);
});
