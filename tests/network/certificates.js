import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { test } from "node:test";
import { listen, run } from "../support/scripts.js";

test("a self-signed certificate is taken only with --ignore-https-errors", async (t) => {
  execSync("openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=other -keyout key.pem -out cert.pem", { stdio: "ignore" });
  const keys = { key: readFileSync("key.pem"), cert: readFileSync("cert.pem") };
  const url = `https://127.0.0.1:${await listen(t, createServer(keys, (_, response) => response.end("secure")))}/`;
  await assert.rejects(run("--oneshot", "go", url), /failed to navigate/);
  assert.equal(await run("--ignore-https-errors", "text", url, "body"), "secure");
});
