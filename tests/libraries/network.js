import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { eventually } from "../support/scripts.js";
import { start } from "./start.js";

/** Answers a request with an account of it, and a WebSocket's first message with "pong" and a close. */
async function echoServer(t) {
  const server = createServer(async (request, response) => {
    const { method, url, headers } = request;
    response.setHeader("Content-Type", "text/html");
    response.end(JSON.stringify({ method, url, mark: headers["x-mark"], body: await text(request) }));
  });
  server.on("upgrade", ({ headers }, socket) => {
    const key = `${headers["sec-websocket-key"]}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`;
    const accept = createHash("sha1").update(key).digest("base64");
    socket.write(
      `HTTP/1.1 101 OK\r\nUpgrade: websocket\r\nConnection: Upgrade\r\nSec-WebSocket-Accept: ${accept}\r\n\r\n`,
    );
    socket.once("data", () => socket.end("\x81\x04pong\x88\x05\x03\xe8bye", "latin1"));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  return `http://127.0.0.1:${server.address().port}`;
}

test("the network", async (t) => {
  const site = await echoServer(t);
  const { bro, page } = await start(t, site);
  const get = (path, init = {}, from = page) =>
    from.evaluate(`fetch("${path}", ${JSON.stringify(init)}).then((response) => response.json())`);

  await t.test("requests and responses, with their bodies", async () => {
    const requests = [];
    page.onRequest((request) => requests.push(request));
    const response = await page.capture.response("**/send", () =>
      get("/send", { method: "POST", body: "hello" }),
    );
    assert.deepEqual([response.status(), (await response.json()).body], [200, "hello"]);
    const request = requests.find((each) => each.url() === `${site}/send`);
    assert.deepEqual([request.method(), await request.postData()], ["POST", "hello"]);
    page.removeAllListeners();
  });

  await t.test("a route may hold a navigation until its click has returned", async () => {
    const page = await bro.newPage();
    let held;
    await page.route("**/held", (route) => (held = route));
    await page.setContent(`<a href="${site}/held">Go</a>`);
    await page.find("a").click();
    await held.continue();
    await page.waitForURL("**/held");
    await assert.rejects(page.waitForLoad("networkidle"), /invalid state/);
    await page.close();
  });

  await t.test("routes fulfil, change and abort", async () => {
    await page.route("**/made", (route) =>
      route.fulfill({ status: 201, contentType: "application/json", headers: { "X-A": "1" }, body: '"é"' }),
    );
    await page.route("**/changed", (route) =>
      route.continue({ url: `${site}/other`, method: "PUT", headers: { "X-Mark": "m", "X-Padded": " p " }, postData: "new" }),
    );
    await page.route("**/refused", (route) => route.abort());
    const made = "fetch('/made').then(async (r) => [r.status, r.headers.get('x-a'), await r.json()])";
    assert.deepEqual(await page.evaluate(made), [201, "1", "é"]);
    assert.deepEqual(await get("/changed"), { method: "PUT", url: "/other", mark: "m", body: "new" });
    await assert.rejects(get("/refused"), /fetch/);
    assert.equal((await get("/untouched")).url, "/untouched");
    await page.setContent(`<iframe name="inner" src="${site}/frame"></iframe>`);
    assert.equal(await get("/made", {}, await page.frame("inner")), "é");
    await page.route("**/page", (route) =>
      route.fulfill({ contentType: "text/html", body: "<title>Made</title>" }),
    );
    await page.go(`${site}/page`);
    assert.equal(await page.title(), "Made");
    for (const name of ["made", "changed", "refused", "page"]) await page.unroute(`**/${name}`);
    await page.go(site);
    assert.equal((await get("/made")).url, "/made");
  });

  await t.test("extra headers are for one page", async () => {
    await page.setHeaders({ "X-Mark": "mine" });
    assert.equal((await get("/a")).mark, "mine");
    const other = await bro.newPage();
    await other.go(site);
    assert.equal((await get("/b", {}, other)).mark, undefined);
    await other.close();
  });

  await t.test("WebSockets, before and after a navigation", async () => {
    const seen = [];
    page.onWebSocket((socket) => {
      seen.push(socket.url());
      socket.onMessage((data, { direction }) => seen.push(`${direction} ${data}`));
      socket.onClose((code, reason) => seen.push(`${code} ${reason}`));
    });
    const url = site.replace("http", "ws");
    for (let round = 0; round < 2; round++) {
      await page.evaluate(`new WebSocket("${url}").onopen = (event) => event.target.send("ping")`);
      await eventually(() => seen.length >= 4);
      assert.deepEqual(seen.splice(0), [url, "sent ping", "received pong", "1000 bye"]);
      await page.go(site);
    }
  });
});
