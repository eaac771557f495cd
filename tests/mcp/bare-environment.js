import assert from "node:assert/strict";
import { test } from "node:test";
import { cli, pageUrl } from "../support/scripts.js";
import { connect } from "./agent.js";

test("a server with only the variables that Codex passes on reaches the service of the login", async (t) => {
  cli("go", pageUrl("contact"));
  assert.ok(cli("service", "status").includes(process.env.XDG_RUNTIME_DIR));
  const { HOME, PATH, LANG } = process.env;
  const { ok } = await connect(t, ["--session", "default"], {}, { HOME, PATH, LANG });
  assert.equal(await ok("browser_get_title"), "Contact");
  cli("stop");
});
