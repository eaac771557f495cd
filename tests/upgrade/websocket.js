import assert from "node:assert/strict";
import { createServer } from "node:http";
import { test } from "node:test";
import { WebSocketServer } from "ws";
import { listen, run } from "../support/scripts.js";

test("the same connection answers after an upgrade", async (t) => {
  const server = createServer((_, response) => response.end("page"));
  let connections = 0;
  new WebSocketServer({ server }).on("connection", (socket) => {
    const number = ++connections;
    socket.on("message", (text) => socket.send(`${text} on ${number}`));
  });
  const host = `127.0.0.1:${await listen(t, server)}`;
  await run("eval", `http://${host}/`, `new Promise((open) => { socket = new WebSocket("ws://${host}/"); socket.onopen = () => open(0) })`);
  await run("service", "upgrade");
  const ask = "new Promise((answer) => { socket.onmessage = (event) => answer(event.data); socket.send('echo') })";
  assert.equal(await run("eval", ask), "echo on 1");
  await run("stop");
});
