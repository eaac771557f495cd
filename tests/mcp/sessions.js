import assert from "node:assert/strict";
import { test } from "node:test";
import { cli, eventually, pageUrl, sessions } from "../support/scripts.js";
import { connect } from "./agent.js";

test("agents share no tab, and their sessions end with them", async (t) => {
  const [first, second] = [await connect(t), await connect(t)];
  await first.ok("browser_navigate", { url: pageUrl("contact") });
  await first.ok("browser_navigate", { url: pageUrl("thanks"), session: "helper" });
  assert.equal(await second.ok("browser_get_url", { session: "helper" }), "about:blank");
  assert.equal(await first.ok("browser_get_title"), "Contact");
  assert.equal(await first.ok("browser_get_title", { session: "helper" }), "Thanks");
  assert.equal(sessions().length, 3);

  process.kill(first.pid, "SIGKILL");
  await eventually(() => sessions().length === 1);
  assert.match(sessions()[0].name, new RegExp(`^mcp-${second.pid}-`));
  await second.client.close();
  await eventually(() => sessions().length === 0);
});

test("a session outlives a restart of the service", async (t) => {
  const { ok, call } = await connect(t);
  await ok("browser_navigate", { url: pageUrl("contact") });
  await ok("browser_set_cookie", { name: "login", value: "ann" });
  cli("service", "restart");
  const { content } = await call("browser_evaluate", { expression: "document.title + ' ' + document.cookie" });
  assert.equal(content[0].text, "Contact login=ann");
  assert.match(content[1].text, /^Notice: /);
});

test("--session shares one with the command line, and leaves it running", async (t) => {
  const { client, ok } = await connect(t, ["--session", "work"]);
  await ok("browser_navigate", { url: pageUrl("contact") });
  cli("--session", "work", "fill", "#name", "Ann");
  assert.equal(await ok("browser_get_value", { selector: "#name" }), "Ann");
  await client.close();
  assert.equal(cli("--session", "work", "value", "#name"), "Ann");
});

test("an agent joins and forks its own sessions, and a flag reaches the command line's", async (t) => {
  const logIn = { name: "login", value: "ann", domain: "127.0.0.1" };
  const { ok, fails } = await connect(t, ["--light"]);
  await ok("browser_set_cookie", logIn);
  await ok("browser_start", { session: "twin", join: "default", light: false });
  await ok("browser_start", { session: "copy", fork: "twin" });
  await ok("browser_delete_cookies", { session: "twin" });
  assert.equal(await ok("browser_get_cookies"), "No cookies");
  assert.match(await ok("browser_get_cookies", { session: "copy" }), /login=ann/);
  assert.match(await ok("browser_sessions"), /-copy .* light\n.*-twin .* joined/);

  cli("--session", "person", "cookies", "login", "bob", "--domain", "127.0.0.1");
  assert.match(await fails("browser_start", { session: "spy", join: "person" }), /there is no session/);
  const invited = await connect(t, ["--join", "person"]);
  assert.match(await invited.ok("browser_get_cookies"), /login=bob/);
});
