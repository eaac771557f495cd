// A page of Vibium's library on a private service, for the measuring scripts that run outside the test suite.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { browser } from "vibium";

/**
 * Runs `work(origin)` while `respond(path)` answers on loopback with `{type, body, headers}`, and while
 * `vibium` reaches a service of its own whose browser can reach nothing else.
 */
export async function withSite(respond, work) {
  const home = mkdtempSync(join(tmpdir(), "vibium-"));
  process.env.VIBIUM_HOME = home;
  process.env.VIBIUM_CHROME_ARGS = "'--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'";
  const server = createServer((request, response) => {
    const { type, body, headers } = respond(new URL(request.url, "http://127.0.0.1").pathname);
    response.writeHead(200, { "Content-Type": `${type}; charset=utf-8`, ...headers }).end(body);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  try {
    await work(`http://127.0.0.1:${server.address().port}`);
  } finally {
    execFileSync(process.env.VIBIUM_BIN_PATH, ["service", "stop"]);
    server.close();
    rmSync(home, { recursive: true });
  }
}

/** `withSite`, with a page as the first argument of `work`. */
export function withPage(respond, work) {
  return withSite(respond, async (origin) => {
    const started = await browser.start({ headless: true });
    await work(await started.page(), origin).finally(() => started.stop());
  });
}
