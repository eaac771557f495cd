// The open session: its tabs, its address and its picture.

import { releaseKeys, setViewport } from "./controls.js";
import { find, setTexts, showList } from "./dom.js";
import { command, send } from "./link.js";
import { draw, facts, showState } from "./picture.js";
import { closePrompts, showDialog } from "./prompts.js";
import { clearTimeline } from "./timeline.js";

/** @import { Picture, Session } from "./link.js" */

const HINTS = {
  you: "You have the browser, and the agent waits. What you type is not logged or recorded. Press Esc twice to leave the page.",
  other: "Another viewer has taken over.",
  nobody: "You are only watching. Take over to use the mouse and keyboard.",
};

const canvas = find("#picture", HTMLCanvasElement);
const address = find("#address", HTMLInputElement);
const keyboard = find("#keyboard");
const take = find("#take", HTMLButtonElement);

/** @type {Session | undefined} */
let shown;

/** @param {Session | undefined} session */
export function showStage(session) {
  const wasHeld = shown?.holder === "you";
  const isHeld = session?.holder === "you";
  if (session?.name !== shown?.name) {
    canvas.width = 0;
    clearTimeline();
  }
  shown = session;
  if (wasHeld && !isHeld) {
    releaseKeys();
    closePrompts();
  }
  if (!session) return;
  setTexts(document, {
    "#name": session.name,
    "#facts": facts(session),
    "#hint": HINTS[session.holder ?? "nobody"],
    "#take": isHeld ? "Hand back" : session.state === "asleep" ? "Wake and take over" : "Take over",
  });
  showState(session, find("#state"), find("#curtain"));
  take.disabled = session.holder === "other" || session.state === "stopped";
  find("#browser").classList.toggle("held", isHeld);
  find("#chrome", HTMLFieldSetElement).disabled = !isHeld;
  keyboard.hidden = !isHeld;
  if (isHeld && !wasHeld) keyboard.focus({ preventScroll: true });
  showTabs(session);
}

/** @param {Session} session */
function showTabs({ tabs, holder, state }) {
  showList(find("#tabs"), "#tab-template", new Map(tabs.map((tab) => [tab.id, tab])), (element, tab) => {
    const button = find(".switch", HTMLElement, element);
    setTexts(element, { ".switch": tab.title || tab.url });
    button.ariaCurrent = String(tab.current);
    button.onclick = () => command("page switch", { page: tab.id });
    find(".close", HTMLElement, element).onclick = () => command("page close", { page: tab.id });
  });
  const current = tabs.find((tab) => tab.current);
  if (document.activeElement !== address) address.value = current?.url ?? "";
  showDialog((state === "ready" && current?.dialog) || null, holder === "you");
}

/** @param {Picture} picture */
export async function showPicture(picture) {
  await draw(canvas, picture);
  setViewport(picture.width, picture.height);
}

take.onclick = () => send(shown?.holder === "you" ? { type: "release" } : { type: "take", session: shown?.name });
// Whoever clicks the picture of a session that they only watch is shown the way.
canvas.onclick = () => take.focus();
for (const name of ["back", "forward", "reload"]) find(`#${name}`).onclick = () => command(name);
find("#new-tab").onclick = () => {
  command("page new");
  address.value = "";
  address.focus();
};
address.onfocus = () => address.select();
find("#address-bar").onsubmit = (event) => {
  event.preventDefault();
  command("go", { url: address.value });
  keyboard.focus({ preventScroll: true });
};
