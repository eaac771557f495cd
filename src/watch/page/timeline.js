// The open session's commands and what came of them, and the mark where a click landed.

import { placeAt } from "./controls.js";
import { find, setTexts, showList } from "./dom.js";

/** @import { Item, Point } from "./link.js" */

const MAX_ITEMS = 300;
const MARK_TIME = 2500;

/** @type {Record<string, [sign: string, meaning: string]>} */
const MARKS = {
  running: ["●", "Running"],
  ok: ["✓", "Done"],
  failed: ["✕", "Failed"],
  session: ["◆", "Session"],
  notice: ["!", "Notice"],
  navigation: ["→", "Navigation"],
  console: ["✕", "Console error"],
  request: ["✕", "Failed request"],
};

const list = find("#timeline");
const mark = find("#click");
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium", hourCycle: "h23" });

/** @type {Map<string, Item>} */
const items = new Map();
let markTimer = 0;

export function clearTimeline() {
  items.clear();
  list.replaceChildren();
  mark.hidden = true;
}

/**
 * @param {Item[]} changed
 * @param {boolean} isWhole They are all that there are, and not news.
 */
export function showTimeline(changed, isWhole) {
  const follows = isWhole || list.scrollHeight - list.scrollTop - list.clientHeight < 40;
  if (isWhole) clearTimeline();
  for (const item of changed) items.set(String(item.id), item);
  for (const key of [...items.keys()].slice(0, -MAX_ITEMS)) items.delete(key);
  showList(list, "#item-template", items, (element, item) => changed.includes(item) && fill(element, item));
  if (follows) list.scrollTop = list.scrollHeight;
  const point = changed.findLast((item) => item.end?.point)?.end?.point;
  if (point && !isWhole) markClick(point);
}

/**
 * @param {HTMLElement} element
 * @param {Item} item
 */
function fill(element, { kind, text, count, time, end }) {
  const state = kind !== "command" ? kind : !end ? "running" : end.ok ? "ok" : "failed";
  const [sign, meaning] = MARKS[state] ?? MARKS.notice;
  element.className = `${kind} ${state}`;
  find(".mark", HTMLElement, element).ariaLabel = meaning;
  const isPageFault = kind === "console" || kind === "request";
  setTexts(element, {
    ".mark": sign,
    ".text": count > 1 ? `${text} (${count} times)` : text,
    time: clock.format(time),
    ".result": end ? [`${end.ms} ms`, end.text].filter(Boolean).join(" · ") : isPageFault ? meaning : "",
  });
  const point = end?.point;
  if (point) {
    element.tabIndex = 0;
    element.onfocus = element.onmouseenter = () => markClick(point);
  }
}

/** @param {Point} point */
function markClick(point) {
  placeAt(mark, point);
  mark.hidden = false;
  clearTimeout(markTimer);
  markTimer = setTimeout(() => (mark.hidden = true), MARK_TIME);
}
