// cdp-proxy.js PORT MODE: passes DevTools messages to the browser on PORT, and tells at /seen what it passed.
// As a "provider" it wants a key. As an "application" it opens no tabs, in Electron's words.
import { createServer } from "node:http";
import { WebSocket, WebSocketServer } from "ws";

const [port, mode] = process.argv.slice(2);
const version = await (await fetch(`http://127.0.0.1:${port}/json/version`)).json();
const seen = { connections: 0, open: 0, sent: [] };
const hasKey = (request) => mode !== "provider" || request.headers["x-key"] === "sesame-key";

const server = createServer((request, response) => {
  if (request.url === "/seen") return response.end(JSON.stringify(seen));
  if (!hasKey(request)) return response.writeHead(401).end();
  response.end(JSON.stringify({ webSocketDebuggerUrl: `ws://${request.headers.host}/socket` }));
});

new WebSocketServer({ server, verifyClient: ({ req }) => hasKey(req) }).on("connection", (client) => {
  seen.connections++;
  seen.open++;
  const browser = new WebSocket(version.webSocketDebuggerUrl);
  const opened = new Promise((resolve) => browser.on("open", resolve));
  browser.on("message", (message) => client.send(String(message)));
  client.on("close", () => {
    seen.open--;
    browser.close();
  });
  client.on("message", (text) => {
    const { id, method, params } = JSON.parse(text);
    seen.sent.push({ method, target: params?.targetId });
    if (mode === "application" && method === "Target.createTarget") {
      client.send(JSON.stringify({ id, error: { code: -32000, message: "Not supported" } }));
    } else {
      opened.then(() => browser.send(String(text)));
    }
  });
});
server.listen(0, "127.0.0.1", () => console.log(server.address().port));
