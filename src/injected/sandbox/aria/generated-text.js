// The text that CSS puts before and after an element, as a name takes it.

import { cachedPerTask } from "../dom/per-task.js";
import { forEachFlatChild } from "../dom/traversal.js";

/** @typedef {"::before" | "::after"} Pseudo */

/** The parts of a `content` value: a URL, a counter, a string, or the slash before the alternative text. */
const TOKENS = /url\("(?:[^"\\]|\\.)*"\)|counter\(([^,)]+)[^)]*\)|"((?:[^"\\]|\\.)*)"|\//g;

/**
 * The values of the counters at each pseudo-element. No API gives them, so this counts as CSS does.
 * @type {(top: Element) => Record<Pseudo, Map<Element, Map<string, number>>>}
 */
const countersIn = cachedPerTask((top) => {
  const found = { "::before": new Map(), "::after": new Map() };
  /** @type {{name: string, value: number, parent: Element}[]} The counters in scope, outermost first. */
  let counters = [];
  /** @type {(style: CSSStyleDeclaration, parent: Element) => void} */
  const count = (style, parent) => {
    for (const property of /** @type {const} */ (["counterReset", "counterIncrement", "counterSet"])) {
      for (const [, name, amount] of style[property].matchAll(/(\S+) (-?\d+)/g)) {
        let counter = property === "counterReset" ? undefined : counters.findLast((it) => it.name === name);
        if (!counter) counters.push((counter = { name, value: 0, parent }));
        counter.value = Number(amount) + (property === "counterIncrement" ? counter.value : 0);
      }
    }
  };
  /** @type {(element: Element, pseudo: Pseudo) => void} */
  const visitPseudo = (element, pseudo) => {
    const style = getComputedStyle(element, pseudo);
    if (style.content === "none") return;
    count(style, element);
    found[pseudo].set(element, new Map(counters.map(({ name, value }) => [name, value])));
  };
  /** @type {(element: Element, parent: Element) => void} */
  const visit = (element, parent) => {
    const style = getComputedStyle(element);
    if (style.display === "none") return;
    count(style, parent);
    visitPseudo(element, "::before");
    forEachFlatChild(element, (child) => visit(child, element));
    visitPseudo(element, "::after");
    counters = counters.filter((counter) => counter.parent !== element);
  };
  visit(top, top);
  return found;
});

/**
 * @param {Element} element
 * @param {Pseudo} pseudo
 */
export function generatedText(element, pseudo) {
  const { content } = getComputedStyle(element, pseudo);
  if (!content.includes('"') && !content.includes("/")) return "";
  const tokens = [...content.matchAll(TOKENS)];
  const slash = tokens.findIndex(([token]) => token === "/");
  const pieces = tokens.slice(slash + 1).map(([, counter, string]) => {
    // As in Chrome, a counter is spoken only as part of an alternative text.
    if (!counter || slash < 0) return string ?? "";
    return countersIn(document.documentElement)[pseudo].get(element)?.get(counter) ?? 0;
  });
  // Icon fonts draw private-use characters, which say nothing.
  const text = pieces
    .join("")
    .replace(/\\[0-9a-f]{1,6} ?/g, " ")
    .replace(/\\(.)|\p{Co}/gu, "$1");
  return slash < 0 ? text : ` ${text} `;
}
