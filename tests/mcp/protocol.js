import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/client/validators/ajv";
import { sessions, vibium } from "../support/scripts.js";
import { connect } from "./agent.js";

/** The lines that answer `requests`, after the barest greeting that Vibium accepts. */
function exchange(flags, ...requests) {
  const greeting = '{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"capabilities":{}}}';
  const input = [greeting, ...requests, ""].join("\n");
  const { stdout, status } = spawnSync(vibium, ["mcp", ...flags], { input, encoding: "utf8" });
  assert.equal(status, 0);
  return stdout.split("\n").filter((line) => line && JSON.parse(line).id !== 0);
}

const list = (...flags) => exchange(flags, '{"jsonrpc":"2.0","id":1,"method":"tools/list"}')[0];

test("tools are served without a greeting", () => {
  const input = '{"jsonrpc":"2.0","id":1,"method":"tools/list"}\n';
  const { stdout } = spawnSync(vibium, ["mcp"], { input, encoding: "utf8" });
  assert.equal(stdout.trim(), list());
});

test("a method that is not served is named", () => {
  const [line] = exchange([], '{"jsonrpc":"2.0","id":1,"method":"no/such"}');
  assert.deepEqual(JSON.parse(line).error, { code: -32601, message: "Method not found", data: "no/such" });
});

for (const version of ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"]) {
  test(`revision ${version}`, async (t) => {
    const options =
      version < "2026" ? { supportedProtocolVersions: [version] } : { versionNegotiation: { mode: { pin: version } } };
    const { client, ok } = await connect(t, [], options);
    assert.equal(client.getNegotiatedProtocolVersion(), version);
    assert.equal(client.getServerVersion().name, "vibium");
    assert.ok((await client.listTools()).tools.length > 85);
    assert.equal(await ok("browser_stop"), "No browser session to close");
  });
}

test("every tool of Vibium's is there, with its arguments", () => {
  const { tools } = JSON.parse(list()).result;
  const sample = readFileSync(new URL("../samples/vibium-tools.txt", import.meta.url), "utf8");
  const lines = sample.trim().split("\n");
  assert.equal(lines.length, 85);
  for (const [name, ...args] of lines.map((line) => line.split(" "))) {
    const schema = tools.find((tool) => tool.name === name)?.inputSchema;
    assert.ok(schema, `${name} is missing`);
    const required = [];
    for (const [, key, star, type] of args.map((arg) => arg.match(/^(\w+)(\*?):(.*)$/))) {
      const ours = schema.properties[key];
      const fits = ours?.enum ? type.split("/").every((choice) => ours.enum.includes(choice)) : ours?.type === type;
      assert.ok(fits, `${name}: ${key} is ${JSON.stringify(ours)}, not ${type}`);
      // Without a selector, ours types at the caret, and a secret may stand in for the text.
      if (star && !["browser_type selector", "browser_type text", "browser_fill text"].includes(`${name} ${key}`)) required.push(key);
    }
    assert.deepEqual(schema.required?.toSorted() ?? [], required.sort(), name);
  }
});

test("every schema is valid, and only tools that change nothing say so", () => {
  const { tools } = JSON.parse(list("--tools", "all")).result;
  for (const { name, description, inputSchema } of tools) {
    assert.ok(description, name);
    const validate = new AjvJsonSchemaValidator().getValidator(inputSchema);
    assert.equal(validate({ session: "a" }).valid, !inputSchema.required, name);
    assert.equal(validate({ session: 1 }).valid, false, name);
  }
  const readOnly = tools.filter((tool) => tool.annotations?.readOnlyHint).map((tool) => tool.name);
  assert.ok(readOnly.includes("browser_map") && readOnly.includes("browser_get_text"));
  const reads = /^browser_(get_|is_|find|wait$|wait_for_(url|load|text|response)|routes|headers|websockets|passkey_list|list_|(diff_)?(map|snapshot)|read|a11y|count|frames|sleep|console|requests|sessions|more)/;
  assert.deepEqual(readOnly.filter((name) => !reads.test(name)), []);
});

test("the lists are small", () => {
  assert.ok(Buffer.byteLength(list()) <= 31_590, `${Buffer.byteLength(list())} bytes`);
  const core = list("--tools", "core");
  assert.ok(Buffer.byteLength(core) <= 8_000, `${Buffer.byteLength(core)} bytes`);
  assert.equal(JSON.parse(core).result.tools.length, 22);
});

test("what the standard list lacks is named in the instructions", async (t) => {
  const { client } = await connect(t, []);
  const listed = (await client.listTools()).tools.map(({ name }) => name);
  const lacking = JSON.parse(list("--tools", "all")).result.tools.filter(({ name }) => !listed.includes(name));
  assert.ok(lacking.some(({ name }) => name === "browser_route"));
  assert.deepEqual(lacking.filter(({ name }) => !client.getInstructions().includes(`${name}(`)), []);
});

test("a line that makes no sense is answered, and the next is served", () => {
  const halfEmoji = '{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"\\ud83d"}}';
  const answers = exchange([], "{nonsense", "", '{"id":2}', halfEmoji).map((line) => JSON.parse(line));
  assert.deepEqual(answers.map(({ id, error }) => [id, error?.code]), [[undefined, -32700], [2, -32600], [3, undefined]]);
  assert.equal(answers[2].result.content[0].text, "unknown tool: \ufffd");
});

test("a bad call fails as a result, and starts nothing", async (t) => {
  const { fails } = await connect(t);
  assert.equal(await fails("browser_fly"), "unknown tool: browser_fly");
  assert.equal(await fails("browser_click"), "selector is required");
  assert.equal(await fails("browser_sleep"), "ms is required");
  assert.match(await fails("browser_mouse_move", { x: "left", y: 1 }), /invalid x value/);
  assert.match(await fails("browser_get_url", { session: "../x" }), /invalid session name/);
  assert.match(await fails("browser_batch", { steps: [{ tool: "back" }, { tool: "click" }] }), /^step 2: selector/);
  assert.match(await fails("browser_batch", { steps: [{ tool: "back", session: "b" }] }), /whole batch/);
  assert.match(await fails("browser_more", { cursor: "9:9" }), /no result has the cursor/);
  assert.deepEqual(sessions(), []);
});
