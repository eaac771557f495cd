// Serves one library's page on a loopback port.

import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join, parse } from "node:path";
import { bundlePage } from "./bundle.js";

function html(name) {
  return `<!doctype html>
    <html lang="en">
    <meta charset="utf-8">
    <title>${name}</title>
    <link rel="stylesheet" href="/page.css">
    <main style="max-width: 720px; margin: 24px; font-family: sans-serif"></main>
    <script type="module" src="/page.js"></script>`;
}

export async function serveLibrary(file) {
  const directory = await bundlePage(file);
  const built = (name) => (existsSync(join(directory, name)) ? readFileSync(join(directory, name)) : "");
  const routes = new Map([
    ["/", ["text/html", html(parse(file).name)]],
    ["/page.js", ["text/javascript", built("page.js")]],
    ["/page.css", ["text/css", built("page.css")]],
    ["/worker.js", ["text/javascript", built("worker.js")]],
  ]);
  const server = createServer((request, response) => {
    if (!routes.has(request.url)) return response.writeHead(404).end();
    const [type, body] = routes.get(request.url);
    response.writeHead(200, { "content-type": type, "cache-control": "no-cache" }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: () => `http://127.0.0.1:${server.address().port}/`,
    readState: (driver) => driver.evaluate("window.readState?.()"),
    stop: () => server.close().closeAllConnections(),
  };
}
