import assert from "node:assert/strict";
import { existsSync, readdirSync, symlinkSync } from "node:fs";
import { test } from "node:test";
import { pageUrl } from "../support/scripts.js";
import { connect } from "./agent.js";

test("what an agent gets back", async (t) => {
  const { call, called, ok, fails } = await connect(t, ["--screenshot-dir", "shots", "--tools", "core"]);
  const show = (html) => ok("browser_set_content", { html });

  await t.test("the contact form takes two calls", async () => {
    const map = await ok("browser_navigate", { url: pageUrl("contact"), map: true });
    const ref = (name) => map.match(new RegExp(`(@e\\d+) \\S.*?\\] "${name}"`))[1];
    const step = (tool, name, more) => ({ tool: `browser_${tool}`, arguments: { selector: ref(name), ...more } });
    const steps = [
      step("fill", "Name", { text: "Ann" }),
      step("fill", "Email", { text: "ann@example.test" }),
      step("select", "Topic", { value: "Support" }),
      step("fill", "Message", { text: "Hello" }),
      step("check", "Send me a copy"),
      step("click", "Send", { until_text: "Thank you" }),
      { tool: "browser_get_url" },
    ];
    const answer = await ok("browser_batch", { steps });
    assert.match(answer, /thanks\.html\?name=Ann&email=ann%40example\.test&topic=help&message=Hello&copy=on$/);
    assert.equal(called.length, 2);
  });

  await t.test("a failed batch tells what was done", async () => {
    const steps = [{ tool: "get_title" }, { tool: "click", selector: "#none", timeout: 50 }, { tool: "back" }];
    const { isError, content } = await call("browser_batch", { steps });
    assert.ok(isError);
    assert.match(content[0].text, /^step 2 of 3/);
    assert.match(content[1].text, /Thanks$/);
  });

  await t.test("an empty answer is a text block, and notices follow the answer", async () => {
    assert.deepEqual((await call("browser_evaluate", { expression: "''" })).content, [{ type: "text", text: "" }]);
    const { content } = await call("browser_navigate", { url: pageUrl("missing"), colour: "red" });
    assert.match(content[0].text, /^Navigated to \S+$/);
    assert.match(content[1].text, /^Notice: .*404.*\nNotice: .*ignored.*colour$/s);
  });

  await t.test("numbers as strings, and optional arguments that say nothing", async () => {
    assert.equal(await ok("browser_scroll", { amount: "2", selector: "", timeout: "9000", map: null }), "Scrolled down by 2");
  });

  await t.test("a huge text comes in parts", async () => {
    await ok("browser_evaluate", { expression: "void (document.body.innerText = 'é😀 word\\n'.repeat(12000) + 'end')" });
    let [part, whole] = [await ok("browser_get_text"), ""];
    for (let cut; (cut = part.match(/^(.*)\n\[\d+ more characters: .*cursor "(.*)".*\]$/s)); ) {
      assert.ok(Buffer.byteLength(part) <= 40_000);
      whole += cut[1];
      part = await ok("browser_more", { cursor: cut[2] });
    }
    assert.ok(whole && whole + part === `${"é😀 word\n".repeat(12000)}end`);
  });

  await t.test("a huge map says what it leaves out", async () => {
    await show("<button>b</button>".repeat(700));
    assert.match(JSON.stringify(await call("browser_map")), /200 more.*offset/);
    assert.match(await ok("browser_map", { offset: 500 }), /@e700 /);
  });

  await t.test("a very tall page gives an image that a model accepts", async () => {
    await show('<div style="height: 9000px">tall</div>');
    const [image, notice] = (await call("browser_screenshot", { fullPage: true })).content;
    assert.deepEqual([image.type, image.mimeType], ["image", "image/png"]);
    assert.equal(Buffer.from(image.data, "base64").readUInt32BE(20), 2000);
    assert.match(notice.text, /filename[^]*multiply its coordinates by 4.000/);
  });

  await t.test("a page of noise gives an image of under 5 MB", async () => {
    await show(`<canvas width=1200 height=1900></canvas><script>
      const pen = document.querySelector("canvas").getContext("2d"), noise = pen.createImageData(1200, 1900);
      noise.data.forEach((_, index) => (noise.data[index] = index % 4 === 3 ? 255 : Math.random() * 256));
      pen.putImageData(noise, 0, 0);
    </script>`);
    const [image, ...notices] = (await call("browser_screenshot", { fullPage: true })).content;
    assert.deepEqual([image.mimeType, image.data.slice(0, 4), notices], ["image/jpeg", "/9j/", []]);
    assert.ok(image.data.length <= 5_000_000);
  });

  await t.test("a screenshot stays in its directory", async () => {
    await ok("browser_screenshot", { filename: "../a.png" });
    await ok("browser_batch", { steps: [{ tool: "screenshot", filename: `${process.cwd()}/b.png` }] });
    assert.deepEqual(readdirSync("shots").sort(), ["a.png", "b.png"]);
    symlinkSync("../c.png", "shots/c.png");
    assert.match(await fails("browser_screenshot", { filename: "c.png" }), /link/);
    assert.match(await fails("browser_screenshot", { filename: ".." }), /not a file name/);
    assert.deepEqual(["a.png", "b.png", "c.png"].filter(existsSync), []);
    const inlineOnly = await connect(t, ["--screenshot-dir", ""]);
    assert.match(await inlineOnly.fails("browser_screenshot", { filename: "d.png" }), /turned off/);
  });

  await t.test("calls that are sent together run in order", async () => {
    await ok("browser_evaluate", { expression: "window.order = []" });
    const numbers = [...Array(20).keys()];
    await Promise.all(numbers.map((n) => ok("browser_evaluate", { expression: `order.push(${n})` })));
    assert.deepEqual(JSON.parse(await ok("browser_evaluate", { expression: "order" })), numbers);
  });

  await t.test("a cancelled call gives up its turn and never acts", async () => {
    await show("<p>empty</p>");
    const cancel = new AbortController();
    const click = call("browser_click", { selector: "button", timeout: 600_000 }, { signal: cancel.signal });
    await ok("browser_sleep", { ms: 50 });
    cancel.abort();
    await assert.rejects(click);
    await ok("browser_evaluate", { expression: `document.body.innerHTML = '<button onclick="this.remove()">x</button>'` });
    await ok("browser_hover", { selector: "button" });
    assert.equal(await ok("browser_count", { selector: "button" }), "1");
  });
});
