// The handoffs that wait for the person, above whatever else the page shows.

import { find, setTexts, showList } from "./dom.js";
import { send } from "./link.js";

/** @import { Session } from "./link.js" */

/** @param {number} until */
function timeLeft(until) {
  const seconds = Math.max(0, Math.round((until - Date.now()) / 1000));
  return `· ${seconds < 100 ? `${seconds} s` : `${Math.round(seconds / 60)} min`} left`;
}

/**
 * @param {Session[]} sessions
 * @param {{onHelp: (name: string) => void, onAnswer: (done: boolean) => void}} listeners
 */
export function showAsks(sessions, { onHelp, onAnswer }) {
  const asks = sessions.flatMap(({ name, holder, handoff }) => (handoff ? [{ name, holder, ...handoff }] : []));
  showList(find("#asks"), "#ask-template", new Map(asks.map((it) => [it.name, it])), (element, ask) => {
    setTexts(element, { ".name": ask.name, ".message": ask.message, ".left": timeLeft(ask.until) });
    const help = find(".help", HTMLElement, element);
    help.hidden = Boolean(ask.holder);
    find(".done", HTMLElement, element).classList.toggle("primary", help.hidden);
    help.onclick = () => onHelp(ask.name);
    for (const done of [true, false]) {
      find(done ? ".done" : ".cancel", HTMLElement, element).onclick = () => {
        send({ type: "answer", session: ask.name, since: ask.since, done });
        onAnswer(done);
      };
    }
  });
  document.title = asks.length > 0 ? `(${asks.length}) Help wanted · Vibium` : "Vibium";
}
