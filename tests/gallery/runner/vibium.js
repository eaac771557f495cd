// Drives a page through the `vibium` client, with a service of its own.

import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { LOOPBACK_ONLY } from "./browser.js";
import { pick } from "./map.js";
import { poll } from "./poll.js";
import { shorten } from "./shorten.js";

export class Vibium {
  name = "vibium";
  #client;
  #home;
  #timeoutMs;

  constructor(client, home, timeoutMs) {
    this.#client = resolve(client);
    this.#home = home;
    this.#timeoutMs = timeoutMs;
    writeFileSync(join(home, "config.toml"), "[pool]\nspare = false\n");
  }

  async open(url) {
    await this.#mustRun("go", url);
  }

  async evaluate(expression) {
    return JSON.parse(await this.#mustRun("--json", "eval", expression)).data;
  }

  /** Takes the step's refs from a new map, and runs it once. */
  async perform(step) {
    const targets = step.args.filter((arg) => typeof arg !== "string");
    const unlisted = (map) => targets.find((target) => !pick(map, target));
    const readMap = () => (targets.length > 0 ? this.#mustRun("map", "--limit", "0") : "");
    const map = await poll(readMap, (it) => !unlisted(it), this.#timeoutMs);
    const missing = unlisted(map);
    if (missing) {
      return { ok: false, log: `the map lists no ${missing.role ?? "element"} "${missing.name}"` };
    }
    const args = step.args.map((arg) => (targets.includes(arg) ? pick(map, arg).ref : arg));
    const { ok, stdout, stderr } = await this.#run(...args, "--timeout", String(this.#timeoutMs));
    const lines = targets.map((target) => ` {${pick(map, target).line}}`).join("");
    const command = args.map((arg) => shorten(arg, 60)).join(" ");
    return { ok, log: `${command}${lines} -> ${shorten(stdout, 120)} ${shorten(stderr, 400)}` };
  }

  async close() {
    await this.#run("stop");
    await this.#run("service", "stop");
  }

  #run(...args) {
    const env = {
      PATH: process.env.PATH,
      VIBIUM_ENGINE_PATH: process.env.VIBIUM_ENGINE_PATH,
      HOME: this.#home,
      LANG: "C.UTF-8",
      VIBIUM_HOME: this.#home,
      VIBIUM_CHROME_ARGS: `'${LOOPBACK_ONLY}'`,
    };
    return new Promise((resolve, reject) => {
      execFile(this.#client, args, { env, cwd: this.#home }, (error, stdout, stderr) => {
        if (error && typeof error.code !== "number") reject(error);
        else resolve({ ok: !error, stdout, stderr });
      });
    });
  }

  async #mustRun(...args) {
    const { ok, stdout, stderr } = await this.#run(...args);
    if (!ok) throw new Error(`vibium ${args.join(" ")}: ${stdout}${stderr}`);
    return stdout;
  }
}
