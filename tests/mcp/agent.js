// The official SDK's client, connected to `vibium mcp`.
import assert from "node:assert/strict";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { vibium } from "../support/scripts.js";

/** The connection closes with the test `t`. */
export async function connect(t, flags = [], options = {}, env = process.env) {
  const transport = new StdioClientTransport({ command: vibium, args: ["mcp", ...flags], env });
  const client = new Client({ name: "test", version: "1" }, options);
  await client.connect(transport);
  t.after(() => client.close());
  const called = [];
  const call = (name, args = {}, options = {}) => {
    called.push(name);
    return client.callTool({ name, arguments: args }, options);
  };
  const expecting = (isError) => async (name, args) => {
    const result = await call(name, args);
    assert.equal(result.isError, isError, `${name}: ${JSON.stringify(result.content).slice(0, 500)}`);
    return result.content[0].text;
  };
  return { client, pid: transport.pid, called, call, ok: expecting(undefined), fails: expecting(true) };
}
