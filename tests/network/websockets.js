import assert from "node:assert/strict";
import { createServer } from "node:http";
import { test } from "node:test";
import { WebSocketServer } from "ws";
import { eventually, listen, run } from "../support/scripts.js";

test("text and binary messages, both ways", async (t) => {
  const server = createServer((_, response) => response.end("page"));
  new WebSocketServer({ server }).on("connection", (socket) =>
    socket.on("message", () => {
      socket.send(Buffer.from([0, 255]));
      socket.close();
    }),
  );
  const host = `127.0.0.1:${await listen(t, server)}`;
  await run("eval", `http://${host}/`, `{ const socket = new WebSocket("ws://${host}/"); socket.onopen = () => socket.send("a\\nb"); 0 }`);
  await eventually(async () => (await run("websockets")).includes("closed"));
  const expected = ["opened", "sent a\n    b", "received base64:AP8=", "closed"].map((rest) => `ws://${host}/ ${rest}`);
  assert.equal(await run("websockets"), expected.join("\n"));
});
