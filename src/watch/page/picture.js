// Draws a session's pictures, and says in words what a picture cannot.

/** @import { Picture, Session } from "./link.js" */

/**
 * @param {HTMLCanvasElement} canvas
 * @param {Picture} picture
 */
export async function draw(canvas, { jpeg }) {
  const text = atob(jpeg);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  const image = await createImageBitmap(new Blob([bytes], { type: "image/jpeg" }));
  if (canvas.width !== image.width) canvas.width = image.width;
  if (canvas.height !== image.height) canvas.height = image.height;
  canvas.getContext("2d")?.drawImage(image, 0, 0);
  image.close();
}

/** @type {Record<string, [tone: string, curtain: string]>} */
const STATES = {
  ready: ["good", ""],
  starting: ["warn", "Starting…"],
  recovering: ["warn", "It has crashed, and is coming back with its login and tabs…"],
  asleep: ["", "Asleep. Its next command wakes it."],
  stopped: ["", "Stopped. It keeps its login."],
  failed: ["bad", "Its browser could not be started."],
};

/**
 * @param {Session} session
 * @param {HTMLElement} pill Gets its state.
 * @param {HTMLElement} curtain Covers the picture while that is not live.
 */
export function showState({ state, holder, handoff }, pill, curtain) {
  const [tone, cover] = STATES[state] ?? ["", state];
  const person = holder ? "taken over" : handoff && "needs help";
  pill.textContent = (!cover && person) || state;
  pill.dataset.tone = !cover && person ? "person" : tone;
  curtain.textContent = cover;
}

/** @param {Session} session */
export function facts({ kind, tabs, mebibytes }) {
  const count = tabs.length === 1 ? "1 tab" : tabs.length > 0 && `${tabs.length} tabs`;
  return [kind, count, mebibytes && `${mebibytes} MiB`].filter(Boolean).join(" · ");
}
