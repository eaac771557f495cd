// Every session as a tile.

import { find, setTexts, showList } from "./dom.js";
import { facts, showState } from "./picture.js";

/** @import { Session } from "./link.js" */

const list = find("#tiles");

/** @type {Set<string>} */
const inSight = new Set();

const observer = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    const name = /** @type {HTMLElement} */ (target).dataset.key ?? "";
    if (isIntersecting) inSight.add(name);
    else inSight.delete(name);
    if (!target.isConnected) observer.unobserve(target);
  }
  list.dispatchEvent(new Event("sightchange", { bubbles: true }));
});

/** The sessions whose tiles are not scrolled away. A `sightchange` event tells when they change. */
export function tilesInSight() {
  return [...inSight];
}

/** @param {string} name */
export function tileOf(name) {
  return list.querySelector(`[data-key="${CSS.escape(name)}"]`);
}

/** @param {Session[]} sessions */
export function showTiles(sessions) {
  showList(list, "#tile-template", new Map(sessions.map((it) => [it.name, it])), (tile, session) => {
    const tab = session.tabs.find((each) => each.current);
    find("a", HTMLAnchorElement, tile).href = `#${session.name}`;
    setTexts(tile, {
      ".name": session.name,
      ".title": tab?.title || "No title",
      ".url": tab?.url ?? "",
      ".facts": facts(session),
    });
    showState(session, find(".pill", HTMLElement, tile), find(".curtain", HTMLElement, tile));
    observer.observe(tile);
  });
}
