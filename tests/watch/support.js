// A person's browser on the page of `vibium watch`.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { launchChromium } from "../support/chromium.js";
import { vibium } from "../support/scripts.js";

/** Starts the view and opens its page. `close` ends both, and fails if the page has had an error. */
export async function openView() {
  const watch = spawn(vibium, ["watch", "--no-open", "--json"], { stdio: ["ignore", "pipe", "inherit"] });
  const [line] = await once(createInterface(watch.stdout), "line");
  const browser = await launchChromium();
  const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
  const errors = [];
  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => /Content Security|Trusted/.test(message.text()) && errors.push(message.text()));
  await page.goto(JSON.parse(line).url);
  const close = async () => {
    watch.kill();
    await browser.close();
    assert.deepEqual(errors, []);
  };
  return { page, watch, close };
}

/** The red, green and blue of a canvas at a point, each as 0 or 1. */
export function colourAt(canvas, x, y) {
  const read = (element, [x, y]) => (element.width ? [...element.getContext("2d").getImageData(x, y, 1, 1).data] : []);
  return canvas.evaluate(read, [x, y]).then((rgba) => rgba.slice(0, 3).map((part) => Math.round(part / 255)).join(""));
}
