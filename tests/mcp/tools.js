import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { pageUrl } from "../support/scripts.js";
import { connect } from "./agent.js";

const evaluate = (expression, expected) => ["evaluate", { expression }, expected];
const saw = (event) => evaluate(`seen.includes("${event}")`, "true");
const NOON = Date.UTC(2030, 0, 1, 12);

/** A tool, its arguments, and what it must answer. */
const CALLS = [
  ["start", { headless: false, engine: "chrome" }, "Browser launched"],
  ["sessions", {}, /mcp-\d+/],
  ["navigate", { url: pageUrl("thanks") }, /^Navigated to/],
  ["navigate", { url: pageUrl("controls") }, /^Navigated to/],
  ["back", {}, "Navigated back"],
  ["get_title", {}, "Thanks"],
  ["forward", {}, "Navigated forward"],
  ["reload", {}, "Page reloaded"],
  ["wait_for_load", {}, /complete/],
  ["wait_for_url", { pattern: "controls" }, /^URL matches/],
  ["get_url", {}, pageUrl("controls")],
  ["read", { no_links: true }, /^# /],
  ["snapshot", { interactive: true }, /@e1 textbox "Name"/],
  ["diff_snapshot", {}, "No changes detected"],
  ["fill", { selector: "@e1", text: "A", diff: true }, /\n\+ .*@e1 textbox "Name" .*value="A"/],
  ["map", {}, /@e1 \[input\] "Name"/],
  ["fill", { selector: "@e1", text: "An" }, /^Filled/],
  ["diff_map", {}, /value="An"/],
  ["type", { selector: "#name", text: "n" }, /^Typed/],
  ["get_value", { selector: "#name" }, "Ann"],
  ["press", { key: "Backspace", selector: "#name" }, "Pressed Backspace"],
  ["keys", { keys: "Shift+Tab" }, /^Pressed keys/],
  ["focus", { selector: "#go" }, /^Focused/],
  evaluate("document.activeElement.id", "go"),
  ["hover", { selector: "#go" }, /^Hovered/],
  ["click", { selector: "#go" }, "Clicked element: #go"],
  ["dblclick", { selector: "#go" }, /^Double-clicked/],
  saw("dblclick go"),
  ["select", { selector: "#size", value: "Large" }, /^Selected/],
  ["check", { selector: "#agree" }, "Checked #agree"],
  ["is_checked", { selector: "#agree" }, "true"],
  ["uncheck", { selector: "#agree" }, "Unchecked #agree"],
  ["set", { selector: "#agree" }, "Checked #agree"],
  ["is_set", { selector: "#agree" }, "true"],
  ["set", { selector: "#agree", value: false }, "Unchecked #agree"],
  ["unset", { selector: "#agree" }, "Already unchecked: #agree"],
  ["upload", { selector: "#file", files: ["upload.txt"] }, /^Set 1 file/],
  ["drag", { source: "#card", target: "#bin" }, /^Dragged/],
  saw("drop bin"),
  ["mouse_move", { x: 5, y: 5 }, "Mouse moved to (5, 5)"],
  ["mouse_down", {}, "Mouse button 0 pressed"],
  ["mouse_up", {}, "Mouse button 0 released"],
  ["mouse_click", { x: 6, y: 6 }, "Clicked at (6, 6)"],
  ["tap", { selector: "#go" }, "Tapped element: #go"],
  ["long_press", { x: 6, y: 6, duration: 50 }, "Long-pressed at (6, 6) for 50ms"],
  ["swipe", { x1: 6, y1: 6, x2: 6, y2: 40, duration: 50 }, "Swiped from (6, 6) to (6, 40)"],
  ["highlight", { selector: "h1" }, /^Highlighted/],
  ["find", { role: "button", text: "Go" }, /^@e1 \[button\] "Go"/],
  ["find_all", { selector: "li", limit: 2 }, /Apple.*\n.*Banana/],
  ["count", { selector: "li" }, "4"],
  ["get_text", { selector: "h1" }, "Controls"],
  ["get_html", { selector: "li", outer: true }, "<li><b>Apple</b></li>"],
  ["get_attribute", { selector: "h1", attribute: "title" }, "Heading"],
  ["is_visible", { selector: "#secret" }, "false"],
  ["is_enabled", { selector: "#off" }, "false"],
  ["a11y_tree", {}, /"role":"WebArea"/],
  ["wait", { selector: "#secret", state: "hidden" }, /hidden/],
  ["wait_for_text", { text: "Banana" }, /found/],
  ["wait_for_fn", { expression: "1 + 1" }, /truthy: 2/],
  ["sleep", { ms: 1 }, "Slept for 1 ms"],
  ["click", { selector: "#ask" }, /^Clicked/],
  ["dialog_accept", { text: "Bo" }, /accepted/],
  evaluate("answer", "Bo"),
  ["click", { selector: "#ask" }, /^Clicked/],
  ["dialog_dismiss", {}, "Dialog dismissed"],
  ["download_set_dir", { path: "downloads" }, /downloads$/],
  ["click", { selector: "#save" }, /^Clicked/],
  ["wait_for_download", {}, /downloads\/note\.txt/],
  ["scroll", { direction: "down", amount: 1 }, "Scrolled down by 1"],
  ["scroll_into_view", { selector: "footer" }, /^Scrolled footer/],
  ["screenshot", { filename: "page.png", fullPage: true }, /Pictures\/Vibium\/page\.png$/],
  ["pdf", { landscape: true, pageRanges: "1" }, /^JVBERi/],
  ["set_cookie", { name: "a", value: "1" }, "Cookie set: a=1"],
  ["get_cookies", {}, /^a=1/],
  ["storage_state", {}, /"name": "a"/],
  ["delete_cookies", {}, "All cookies deleted"],
  ["restore_storage", { path: "state.json" }, /1 cookies/],
  ["set_window", { width: 900, height: 700 }, "Window set to 900x700"],
  ["get_window", {}, /"width":900/],
  ["set_viewport", { width: 800, height: 600, devicePixelRatio: 2 }, /800x600/],
  ["get_viewport", {}, '{"width":800,"height":600,"devicePixelRatio":2}'],
  ["emulate_media", { colorScheme: "dark" }, /colorScheme/],
  ["set_geolocation", { latitude: -33.9, longitude: 151.2 }, /^Geolocation set/],
  ["set_locale", { locale: "de-DE" }, "Locale set to de-DE"],
  ["set_locale", { reset: true }, "Locale override removed"],
  ["set_permission", { name: "camera", state: "denied" }, /^Permission camera set to denied for http/],
  ["list_devices", {}, /^iphone-se 375x667/],
  ["set_device", { name: "ipad" }, /^Device set to ipad/],
  ["set_device", { reset: true }, "Device emulation removed"],
  ["set_clipboard", { text: "plums" }, "Clipboard set (5 characters)"],
  ["get_clipboard", {}, "plums"],
  evaluate("console.warn('careful'); (await fetch('/missing')).status", "404"),
  ["console", { level: "warn" }, /careful/],
  ["requests", { grep: "missing" }, /\/missing/],
  ["frames", {}, /"name":"inner"/],
  ["frame", { nameOrUrl: "inner" }, /thanks\.html/],
  ["new_page", { url: pageUrl("contact") }, /^New page opened/],
  ["list_pages", {}, /\[1\] .*contact/],
  ["switch_page", { index: 0 }, /^Switched/],
  ["close_page", { index: 1 }, "Closed page 1"],
  ["record_start", { name: "walk" }, /started/],
  ["record_start_group", { name: "G" }, 'Started group "G"'],
  ["set_content", { html: "<h1>New</h1>" }, /^Page content set/],
  ["record_stop_group", {}, "Stopped group"],
  ["record_stop_chunk", { path: "chunk.zip" }, /chunk\.zip/],
  ["record_start_chunk", {}, /chunk/],
  ["record_stop", { path: "walk.zip" }, /walk\.zip/],
  ["codegen", { input: "chunk.zip", language: "sh" }, /^# G$/m],
  ["page_clock_install", { time: NOON }, /./],
  ["page_clock_pause_at", { time: NOON + 3_600_000 }, /./],
  ["page_clock_fast_forward", { ticks: 1000 }, /./],
  ["page_clock_run_for", { ticks: 1000 }, /./],
  evaluate("new Date()", "2030-01-01T13:00:02.000Z"),
  ["page_clock_set_system_time", { time: NOON }, /./],
  ["page_clock_resume", {}, /./],
  ["page_clock_set_fixed_time", { time: NOON }, /./],
  ["page_clock_set_timezone", { timezone: "Asia/Tokyo" }, /./],
  evaluate("new Date().getHours()", "21"),
  ["batch", { steps: [{ tool: "browser_get_text", arguments: { selector: "h1" } }] }, "New"],
  evaluate("'x'.repeat(40001)", /cursor "\d+:39800"/),
  ["har_start", {}, "HAR recording started"],
  ["route", { pattern: "**/fake", body: "faked" }, /^Route added/],
  ["navigate", { url: "http://127.0.0.1/fake" }, /^Navigated/],
  ["wait_for_response", { pattern: "/fake" }, /fake 200 .*id=\d+$/],
  ["routes", {}, /hits: 1/],
  ["unroute", {}, "Removed 1 route(s)"],
  ["har_stop", { output: "out.har" }, /^HAR saved/],
  ["websockets", {}, "No WebSocket messages"],
  ["set_header", { header: "X-A: b", origin: "a.test" }, /is added/],
  ["set_auth", { username: "ann", password: "b", origin: "a.test" }, /is answered/],
  ["headers", {}, "https://a.test header X-A\nhttps://a.test login ann"],
  ["clear_headers", {}, "Removed 1 header(s)"],
  ["clear_auth", {}, "Removed 1 login(s)"],
  ["set_offline", { offline: false }, "Offline mode off"],
  ["list_secrets", {}, "No secrets"],
  ["reset", {}, "Session reset"],
  ["stop", {}, "Browser session closed"],
];

const BRIDGE_CALLS = [
  ["throttle", { preset: "off" }, "Throttling off"],
  ["passkey_enable", {}, "Virtual authenticator enabled"],
  ["passkey_list", {}, "No passkeys"],
  ["passkey_disable", {}, "Virtual authenticator removed, with 0 passkey(s)"],
];

test("one real call of each tool", async (t) => {
  writeFileSync("upload.txt", "up");
  const cookies = [{ name: "b", value: "2", domain: "127.0.0.1", path: "/" }];
  writeFileSync("state.json", JSON.stringify({ cookies }));
  const { client, ok, fails, called } = await connect(t, ["--tools", "all"]);
  assert.match(await fails("browser_claim_page", { tab: "any" }), /has attached/);
  await ok("browser_stop");
  for (const [name, args, expected] of CALLS) {
    const text = await ok(name.startsWith("page_") ? name : `browser_${name}`, args);
    (typeof expected === "string" ? assert.equal : assert.match)(text, expected, `${name}: ${text.slice(0, 300)}`);
    const cursor = text.match(/cursor "(.*)"/)?.[1];
    if (cursor) assert.ok(await ok("browser_more", { cursor }));
    if (name === "wait_for_response") assert.equal(await ok("browser_request", { id: text.split("id=")[1], body: true }), "faked");
  }
  for (const [name, args, expected] of BRIDGE_CALLS) {
    if (process.env.VIBIUM_DRIVER) assert.match(await fails(`browser_${name}`, args), /only on Chrome with the built-in driver/);
    else assert.equal(await ok(`browser_${name}`, args), expected);
  }
  assert.equal(readFileSync("downloads/note.txt", "utf8"), "saved");
  const { tools } = await client.listTools();
  assert.match(await fails("browser_handoff", { message: "Help" }), /nobody is watching/);
  assert.match(await fails("browser_show"), /there is no display/);
  assert.match(await ok("browser_hide"), /headless/);
  assert.deepEqual(tools.map((tool) => tool.name).filter((name) => !called.includes(name)), []);
});
