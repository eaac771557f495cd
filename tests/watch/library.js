// A person takes over the browser of a library's script.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { start } from "../libraries/start.js";
import { eventually, pageUrl } from "../support/scripts.js";
import { openView } from "./support.js";

const { bro, page: first } = await start({ after }, pageUrl("controls"));
const second = await bro.newPage();
await first.setContent(`<input autofocus onkeyup="if (event.key === 'Enter') location.hash = value + confirm('Sure?')">`);
await first.find("input").focus();
const { page: view, close } = await openView();
after(close);
const button = (name) => view.getByRole("button", { name, exact: true });
await view.getByRole("link").filter({ hasText: "controls" }).click();
await button("Take over").click();
await button("Hand back").waitFor();

test("reads leave the person their tab, the dialogs are theirs, waits go on and changes wait", async () => {
  let isOpen = false;
  const opening = bro.newPage().then(() => (isOpen = true));
  const arrival = first.waitUntil.url("**#anntrue", { timeout: 60_000 });
  assert.equal(await second.url(), "about:blank");
  await view.locator("#keyboard").pressSequentially("ann");
  await view.keyboard.press("Enter");
  await button("OK").click();
  await arrival;
  assert.equal(isOpen, false);
  await button("Hand back").click();
  await opening;
  await eventually(async () => (await bro.pages()).length === 3);
});
