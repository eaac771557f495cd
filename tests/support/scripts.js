// What the tests that are written in JavaScript share.
import { execFile, execFileSync } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import { promisify } from "node:util";

export const vibium = process.env.VIBIUM_BIN_PATH;

export const pageUrl = (name) => `${process.env.SITE}/clients/${name}.html`;

/** Standard output of a command line that must succeed. */
export const cli = (...words) => execFileSync(vibium, words, { encoding: "utf8", stdio: "pipe" }).trimEnd();

/** Like `cli`, for a test whose own server has to answer meanwhile. */
export const run = async (...words) => (await promisify(execFile)(vibium, words)).stdout.trimEnd();

/** Starts a server on loopback that ends with the test `t`, and returns its port. */
export async function listen(t, server) {
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  t.after(() => server.close().closeAllConnections());
  return server.address().port;
}

export const sessions = () => JSON.parse(cli("sessions", "--json")).data;

/** Waits until `check` gives something, and returns it. */
export async function eventually(check) {
  for (const started = Date.now(); Date.now() - started < 60_000; await setTimeout(20)) {
    const found = await check();
    if (found) return found;
  }
  throw new Error(`gave up waiting until ${check}`);
}
