// Chooses what the page shows, and tells the service which pictures that takes.

import { showAsks } from "./asks.js";
import { find, setTexts, toast } from "./dom.js";
import { connect, send } from "./link.js";
import { draw } from "./picture.js";
import { showChooser, showDropdown } from "./prompts.js";
import { showPicture, showStage } from "./stage.js";
import { showTiles, tileOf, tilesInSight } from "./tiles.js";
import { showTimeline } from "./timeline.js";

/** @import { Message, Picture, Session } from "./link.js" */

/** @type {Record<string, [word: string, tone: string]>} */
const LINKS = {
  connecting: ["Connecting", ""],
  connected: ["Live", "good"],
  unavailable: ["No service", "warn"],
  lost: ["Disconnected", "bad"],
  closed: ["Closed", ""],
};

let link = "connecting";
/** Why the service cannot be watched, if one runs. */
let reason = "";
/** @type {Session[]} */
let sessions = [];
/** @type {boolean | undefined} Whether the person's last answer to a handoff was "Done". */
let lastAnswer;
let lastLook = "";

const openName = () => location.hash.slice(1);

/** @returns {[title: string, text: string, command?: string] | undefined} What stands in place of the sessions. */
function blankState() {
  if (link === "connecting") return ["Connecting…", ""];
  if (link === "lost") return ["Disconnected", "This page reconnects by itself when the view can be reached again."];
  if (link === "closed" && lastAnswer) return ["Thank you", "The agent has the browser again. You can close this tab."];
  if (link === "closed") return ["This view has closed", "To watch again, run:", "vibium watch"];
  if (link === "unavailable") return ["The service is not running", reason || "This page goes on by itself as soon as it starts."];
  if (openName() && !sessions.some(({ name }) => name === openName())) {
    return [`There is no session “${openName()}”`, "It appears here as soon as it starts."];
  }
  if (sessions.length === 0) return ["No sessions yet", "Each one appears here as it starts.", "vibium go https://example.com"];
  return undefined;
}

function render() {
  const blank = blankState();
  const open = blank ? undefined : sessions.find(({ name }) => name === openName());
  const [word, tone] = LINKS[link];
  find("#link").dataset.tone = tone;
  setTexts(document, {
    "#link": word,
    "#count": sessions.length === 0 ? "" : sessions.length === 1 ? "1 session" : `${sessions.length} sessions`,
    "#blank-title": blank?.[0] ?? "",
    "#blank-text": blank?.[1] ?? "",
    "#blank-command": blank?.[2] ?? "",
  });
  find("#blank").hidden = !blank;
  find("#tiles").hidden = Boolean(blank || open);
  find("#session").hidden = !open;
  showTiles(sessions);
  showStage(open);
  renderAsks();
  tellLook();
}

function renderAsks() {
  showAsks(sessions, {
    onHelp(name) {
      location.hash = name;
      tellLook();
      send({ type: "take", session: name });
    },
    onAnswer: (done) => (lastAnswer = done),
  });
}

function tellLook() {
  const open = openName() || null;
  const look = { type: "look", visible: !document.hidden, open, tiles: open ? [] : tilesInSight() };
  if (JSON.stringify(look) !== lastLook) send(look);
  lastLook = JSON.stringify(look);
}

/** @param {Picture} picture */
async function receivePicture(picture) {
  const thumbnail = tileOf(picture.session)?.querySelector("canvas");
  try {
    if (picture.session === openName()) await showPicture(picture);
    else if (thumbnail) await draw(thumbnail, picture);
  } finally {
    send({ type: "seen", session: picture.session });
  }
}

/** @param {Message} message */
function receive(message) {
  switch (message.type) {
    case "picture":
      return void receivePicture(message);
    case "timeline":
      return message.session === openName() ? showTimeline(message.items, message.whole) : undefined;
    case "dropdown":
      return showDropdown(message.options);
    case "files":
      return showChooser(message.multiple);
    case "failure":
      return toast(message.message);
    case "sessions":
      link = "connected";
      sessions = message.sessions;
      return render();
    default:
      link = message.type === "connected" ? "connecting" : message.type;
      reason = (message.type === "unavailable" && message.reason) || "";
      sessions = [];
      lastLook = "";
      return render();
  }
}

addEventListener("hashchange", ({ oldURL }) => {
  render();
  // The keyboard goes on from where the eyes are.
  const left = tileOf(new URL(oldURL).hash.slice(1))?.querySelector("a");
  (openName() ? find("#name") : left)?.focus();
});
document.addEventListener("visibilitychange", tellLook);
document.addEventListener("sightchange", tellLook);
setInterval(renderAsks, 1000);
render();
connect(receive);
