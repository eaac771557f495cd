// A person works in an agent's browser through the page.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { after, test } from "node:test";
import { eventually, listen, run } from "../support/scripts.js";
import { colourAt, openView } from "./support.js";

const IS_FIREFOX = process.env.VIBIUM_ENGINE === "firefox";
const IS_CHROMEDRIVER = process.env.VIBIUM_DRIVER === "chromedriver";

const logged = [];
const server = createServer((request, response) => {
  const [path, query] = request.url.split("?");
  if (path === "/log") logged.push(decodeURIComponent(query));
  response.setHeader("Content-Type", "text/html");
  response.end(path.startsWith("/watch/") ? readFileSync(new URL(`../pages${path}`, import.meta.url)) : "<title>Other</title>");
});
const site = `http://127.0.0.1:${await listen({ after }, server)}`;
await run("go", `${site}/watch/desk.html`);
const [width] = JSON.parse(await run("eval", "[innerWidth]"));
const { page, close } = await openView();
after(close);

const heard = (text) => eventually(() => logged.includes(text));
const button = (name) => page.getByRole("button", { name, exact: true });
const address = page.getByLabel("Address");

/** Clicks the control whose top is at `top` in the session's page. */
async function click(top, { left = 0, ...options } = {}) {
  const box = await page.locator("#picture").boundingBox();
  await page.mouse.click(box.x + ((left + 20) * box.width) / width, box.y + ((top + 15) * box.width) / width, options);
}

test("the agent's actions fail while the person has the browser, and say so", async () => {
  await page.getByRole("link", { name: /^default/ }).click();
  await eventually(async () => (await colourAt(page.locator("#picture"), 100, 220)) === "001");
  await button("Take over").click();
  await button("Hand back").waitFor();
  await assert.rejects(run("click", "#twice", "--timeout", "200", "--json"), ({ stdout }) => {
    return JSON.parse(stdout).code === "taken_over" && stdout.includes("a person has the browser");
  });
});

test("keys and shortcuts", async () => {
  await click(0);
  await page.keyboard.type("Hi, é!");
  await heard("text Hi, é!");
  await page.keyboard.press("Control+a");
  await page.keyboard.press("Shift+X");
  await heard("text X");
});

test("a character that another layout makes with Shift", async () => {
  const devtools = await page.context().newCDPSession(page);
  for (const type of ["keyDown", "keyUp"]) {
    await devtools.send("Input.dispatchKeyEvent", { type, key: "/", code: "Digit7", modifiers: 8 });
  }
  await heard("text X/");
});

test("an input method's text, once it is committed", async () => {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Input.imeSetComposition", { text: "にほ", selectionStart: 2, selectionEnd: 2 });
  await devtools.send("Input.insertText", { text: "日本" });
  await heard("text X/日本");
});

test("pasting", async () => {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.evaluate(() => navigator.clipboard.writeText(" pasted"));
  await page.keyboard.press("Control+v");
  await heard("text X/日本 pasted");
});

test("pasting what the page takes itself", { skip: IS_FIREFOX && "its `paste` event would be empty" }, async () => {
  await page.evaluate(() => navigator.clipboard.writeText("123456"));
  await page.keyboard.press("Control+v");
  await heard("code 123456");
});

test("what was cut in the session is pasted there", async () => {
  logged.length = 0;
  for (const key of "axv") await page.keyboard.press(`Control+${key}`);
  await heard("text ");
  await heard("text X/日本 pasted");
});

test("two buttons at once", async () => {
  await click(400);
  await page.mouse.down();
  await page.mouse.down({ button: "middle" });
  await page.mouse.up();
  await page.mouse.up({ button: "middle" });
  await heard("up 1 leaves 0");
});

test("a double click", { skip: (IS_FIREFOX || IS_CHROMEDRIVER) && "it counts clicks within one command only" }, async () => {
  await click(200, { clickCount: 2 });
  await heard("dblclick");
});

test("a list", async () => {
  await click(50);
  assert.ok(await page.getByRole("option", { name: "Peach" }).isDisabled());
  await page.getByRole("option", { name: "Plum" }).click();
  await heard("fruit Plum");
});

test("a list, with a button that stays down while the picture changes", async () => {
  for (const name of ["Apple", "Plum", "Apple"]) {
    logged.length = 0;
    await click(50, { delay: 400 });
    await page.getByRole("option", { name }).click();
    await heard(`fruit ${name}`);
  }
});

test("a list on a page that is busy for seconds", async () => {
  await click(50, { left: 250 });
  await page.getByRole("option", { name: "Later" }).click();
  await heard("slow Later");
});

test("a list in another site's frame", { skip: IS_FIREFOX && "its input reaches no other process" }, async () => {
  await click(250);
  await page.getByRole("option", { name: "Large" }).waitFor();
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await heard("size Large");
});

test("a dialog", async () => {
  await click(100);
  await page.getByRole("alertdialog").getByText("Name <b>please</b>").waitFor();
  assert.equal(await page.getByLabel("Answer").inputValue(), "nobody");
  await page.getByLabel("Answer").fill("Ann");
  await button("OK").click();
  await heard("answer Ann");
  await page.getByRole("alertdialog").waitFor({ state: "hidden" });
});

test("a file chooser", async () => {
  await click(150);
  await page.getByRole("dialog", { name: "The page asks for a file." }).waitFor();
  await page.locator("#files").setInputFiles({ name: "../Lebenslauf ü.txt", mimeType: "text/plain", buffer: Buffer.from("hello") });
  await heard("Lebenslauf ü.txt: hello");
});

test("the wheel", async () => {
  await click(400);
  await page.mouse.wheel(0, 300);
  await heard("scrolled down");
});

test("the address bar and the tabs", async () => {
  await button("New tab").click();
  await address.fill(`${site}/other`);
  await address.press("Enter");
  await button("Other").waitFor();
  await button("Desk").click();
  await eventually(async () => (await address.inputValue()).endsWith("desk.html"));
  await button("Close tab").last().click();
  await button("Other").waitFor({ state: "detached" });
  await address.fill("not a url");
  await address.press("Enter");
  await page.getByRole("alert").getByText("invalid URL").waitFor();
});

test("the keyboard can leave the page and hand it back, and the waiting action goes on", async () => {
  const waiting = run("value", "#text", "--json", "--timeout", "1m");
  await page.keyboard.press("Escape");
  await page.keyboard.press("Escape");
  await page.keyboard.press("Enter");
  const { result, notices } = JSON.parse(await waiting);
  assert.equal(result, "X/日本 pasted");
  assert.ok(notices.some(({ kind }) => kind === "takeover"));
});

test("closing the page gives the browser back", async () => {
  await button("Take over").click();
  await button("Hand back").waitFor();
  await page.close();
  assert.equal(await run("title"), "Desk");
});
