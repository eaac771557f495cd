// The WebSocket to the view's server, and the shapes of what comes through it.

/**
 * @typedef {{x: number, y: number}} Point
 * @typedef {{kind: string, message: string, answer: string}} Dialog
 * @typedef {{id: string, url: string, title: string, current: boolean, dialog: Dialog | null}} Tab
 * @typedef {{since: number, until: number, message: string}} Handoff
 * @typedef {{name: string, kind: string, state: string, mebibytes?: number | null, tabs: Tab[],
 *   holder?: "you" | "other" | null, handoff?: Handoff | null}} Session
 * @typedef {{id: number, time: number, kind: string, text: string, count: number,
 *   end: {ok: boolean, text: string, ms: number, point: Point | null} | null}} Item
 * @typedef {{index: number, label: string, group: string, selected: boolean, disabled: boolean}} Choice
 * @typedef {{type: "picture", session: string, jpeg: string, width: number, height: number}} Picture
 * @typedef {Picture
 *   | {type: "connected" | "closed" | "lost"}
 *   | {type: "unavailable", reason?: string}
 *   | {type: "sessions", sessions: Session[]}
 *   | {type: "timeline", session: string, whole: boolean, items: Item[]}
 *   | {type: "dropdown", options: Choice[]}
 *   | {type: "files", multiple: boolean}
 *   | {type: "failure", message: string}} Message
 */

const RECONNECT_PAUSE = 1000;

/** @type {WebSocket | undefined} */
let socket;

/**
 * Connects again and again, until the server says that the view has closed.
 * @param {(message: Message) => void} receive Also gets `lost` when the connection breaks.
 */
export function connect(receive) {
  let isOver = false;
  socket = new WebSocket(`ws://${location.host}${location.pathname}socket`);
  socket.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    isOver ||= message.type === "closed";
    receive(message);
  };
  socket.onclose = () => {
    if (isOver) return;
    receive({ type: "lost" });
    setTimeout(() => connect(receive), RECONNECT_PAUSE);
  };
}

/** @param {{type: string} & Record<string, unknown>} message */
export function send(message) {
  if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

/**
 * Runs a command of the command line in the session that the person has taken over.
 * @param {string} name
 * @param {Record<string, string>} [args]
 */
export function command(name, args = {}) {
  send({ type: "command", name, args });
}
