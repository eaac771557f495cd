// Drives a page through Playwright, on the Chromium that is on the PATH.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { LOOPBACK_ONLY } from "./browser.js";
import { shorten } from "./shorten.js";

const LOAD_TIMEOUT_MS = 30_000;

function findChromium() {
  const file = process.env.PATH.split(delimiter)
    .map((directory) => join(directory, "chromium"))
    .find(existsSync);
  if (!file) throw new Error("There is no chromium on the PATH.");
  return file;
}

export class Playwright {
  name = "playwright";
  #directory;
  #timeoutMs;
  #browser;
  #page;

  constructor(directory, timeoutMs) {
    this.#directory = directory;
    this.#timeoutMs = timeoutMs;
  }

  async open(url) {
    if (!this.#browser) await this.#launch();
    await this.#page.goto(url, { timeout: LOAD_TIMEOUT_MS });
  }

  evaluate(expression) {
    return this.#page.evaluate(expression);
  }

  async perform(step) {
    try {
      await step.playwright(this.#page, this.#directory);
      return { ok: true, log: `${step.args[0]} -> ok` };
    } catch (error) {
      const lines = stripVTControlCharacters(error.message).split("\n");
      const obstacle = lines.find((line) => /intercepts pointer|element is not|outside of the/.test(line));
      return { ok: false, log: `${lines[0]} ${shorten(obstacle ?? lines[2] ?? "", 120)}` };
    }
  }

  async close() {
    await this.#browser?.close();
  }

  async #launch() {
    const { chromium } = await import("playwright-core");
    const options = { executablePath: findChromium(), args: [LOOPBACK_ONLY] };
    // The runner handles the signals, since it has servers to stop too.
    this.#browser = await chromium.launch({ ...options, handleSIGINT: false, handleSIGTERM: false });
    this.#page = await this.#browser.newPage();
    this.#page.setDefaultTimeout(this.#timeoutMs);
  }
}
