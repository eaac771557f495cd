// Runs a Python web application from the gallery's venv, on a loopback port.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { CACHE } from "./paths.js";
import { poll } from "./poll.js";

const PYTHON = join(CACHE, "venv/bin/python");
const START_TIMEOUT_MS = 90_000;

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Runs Python with `argsFor(port)` in a new directory, and resolves when it answers over HTTP. */
export async function startPython(argsFor) {
  if (!existsSync(PYTHON)) throw new Error("The gallery has no venv. Run `scripts/setup.sh gallery`.");
  const port = await freePort();
  const origin = `http://127.0.0.1:${port}`;
  const directory = mkdtempSync(join(tmpdir(), "gallery-app-"));
  const env = { PATH: process.env.PATH, HOME: directory, LANG: "C.UTF-8" };
  const child = spawn(PYTHON, argsFor(port), { cwd: directory, env, stdio: ["ignore", "ignore", "pipe"] });
  const exited = once(child, "exit");
  let log = "";
  child.stderr.on("data", (chunk) => (log += chunk));

  async function stop() {
    child.kill("SIGKILL");
    await exited;
    rmSync(directory, { recursive: true });
  }

  const ask = () => fetch(origin).catch(() => null);
  if (!(await poll(ask, (answer) => answer || child.exitCode !== null, START_TIMEOUT_MS))) {
    await stop();
    throw new Error(`The application did not start:\n${log}`);
  }
  return { origin, directory, stop };
}
