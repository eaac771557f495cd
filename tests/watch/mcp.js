// `browser_handoff` with each way that a client has to reach its user.
import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import WebSocket from "ws";
import { connect } from "../mcp/agent.js";

const ASK = { message: "Please pay", timeout: 60_000 };
const MODERN = { versionNegotiation: { mode: { pin: "2026-07-28" } } };

/** Presses Done in the view whose address is in `text`. */
async function pressDone(text) {
  const url = new URL(/http:\S+/.exec(text)[0]);
  const socket = new WebSocket(`ws://${url.host}${url.pathname}socket`);
  socket.on("message", (data) => {
    const asking = JSON.parse(data).sessions?.find(({ name }) => `#${name}` === url.hash);
    if (asking?.handoff) socket.send(JSON.stringify({ type: "answer", session: asking.name, since: asking.handoff.since, done: true }));
  });
  await once(socket, "close");
}

for (const [name, elicitation, options] of [
  ["as a link", { url: {} }, {}],
  ["in a form", { form: {} }, {}],
  ["as a link, by answering the call with a question", { url: {} }, MODERN],
]) {
  test(name, async (t) => {
    const { client, call, fails } = await connect(t, ["--light"], { capabilities: { elicitation }, ...options });
    let action = "accept";
    client.setRequestHandler("elicitation/create", ({ params }) => {
      assert.match(params.message, /^Please pay/);
      if (action === "accept") pressDone(params.url ?? params.message);
      return { action };
    });
    const { content } = await call("browser_handoff", ASK);
    assert.equal(content[0].text, 'The person is done, at about:blank ("")');
    action = "decline";
    assert.equal(await fails("browser_handoff", ASK), "the person declined the handoff");
  });
}

test("as progress", async (t) => {
  const { call } = await connect(t, ["--light"]);
  const { content } = await call("browser_handoff", ASK, { onprogress: ({ message }) => pressDone(message) });
  assert.match(content[0].text, /^The person is done/);
});

test("a client that has no way is told so at once", async (t) => {
  const { fails } = await connect(t, ["--light"]);
  assert.match(await fails("browser_handoff", ASK), /ask the user to run `vibium watch`/);
});
