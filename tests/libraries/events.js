import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { eventually, pageUrl } from "../support/scripts.js";
import { start } from "./start.js";

test("events", async (t) => {
  const { bro, page } = await start(t, pageUrl("controls"));

  await t.test("a dialog is dismissed unless a handler answers it", async () => {
    await page.find("#ask").click();
    assert.equal(await page.evaluate("answer"), null);
    page.onDialog((dialog) => dialog.accept(`${dialog.type()} ${dialog.message()} ${dialog.defaultValue()}`));
    await page.find("#ask").click();
    assert.equal(await page.evaluate("answer"), "prompt Who? nobody");
    assert.equal(await page.evaluate("confirm('Sure?')"), true);
    assert.equal(await page.evaluate("frames[0].confirm('From a frame?')"), true);
    page.removeAllListeners("dialog");
  });

  await t.test("console messages and errors", async () => {
    page.onConsole("collect");
    page.onError("collect");
    await page.evaluate("console.warn('careful', 1); setTimeout(() => { throw new Error('boom'); })");
    assert.match((await eventually(() => page.errors()[0])).message, /boom/);
    assert.deepEqual(page.consoleMessages(), [{ type: "warn", text: "careful 1" }]);
  });

  await t.test("a download", async () => {
    const download = await page.capture.download(() => page.find("#save").click());
    assert.equal(download.suggestedFilename(), "note.txt");
    assert.equal(readFileSync(await download.path(), "utf8"), "saved");
    await download.saveAs(`${process.cwd()}/kept/note.txt`);
    assert.equal(readFileSync("kept/note.txt", "utf8"), "saved");
  });

  await t.test("a popup", async () => {
    const opened = new Promise((resolve) => bro.onPopup(resolve));
    await page.evaluate("void open('thanks.html')");
    const popup = await opened;
    await popup.waitForURL("thanks");
    assert.equal(await popup.find("h1").text(), "Thank you");
    await popup.close();
  });

  await t.test("a command behind another page's dialog fails", async () => {
    const opened = new Promise((resolve) => bro.onPopup(resolve));
    await page.evaluate("void open('thanks.html')");
    const popup = await opened;
    await popup.waitForURL("thanks");
    const shown = new Promise((resolve) => popup.onDialog((dialog) => resolve({ dialog })));
    await popup.evaluate("void setTimeout(() => alert('Wait'), 50)");
    const { dialog } = await shown;
    await assert.rejects(page.evaluate("1"), /blocked by an open alert dialog/);
    await dialog.accept();
    assert.equal(await page.evaluate("1"), 1);
    await popup.close();
  });

  await t.test("a recording", async () => {
    const { recording } = page.context;
    await recording.start({ name: "walk", snapshots: true, path: "walk.zip" });
    await recording.startGroup("Sign in");
    await page.find("#name").fill("Ann");
    await recording.stopGroup();
    assert.ok((await recording.stopChunk()).bytes.includes("trace.trace"));
    await recording.startChunk({ title: "Second" });
    await page.find("#go").click();
    const { path, steps } = await recording.stop();
    assert.ok(steps > 0 && path.endsWith("walk.zip") && readFileSync(path).includes("1.trace"));
    await recording.start({ path: null });
    assert.ok((await recording.stop()).bytes.includes("trace.trace"));
    await recording.start({ path: null, video: { width: 320, height: 320 } });
    await page.evaluate("new Promise((resolve) => setTimeout(resolve, 500))");
    const { bytes, videos } = await recording.stop();
    assert.deepEqual([bytes.includes("video.mp4"), videos[0].width], [true, 320]);
    await assert.rejects(recording.stop(), /not started|no recording/);
  });
});
