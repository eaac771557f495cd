// The text that an element shows.

import { normalizeSpace, quoted } from "../strings.js";
import { attributeOf, native } from "./native.js";
import { flatChildren, flatParent, isElement, rootOf, shadowRootsIn, tagOf } from "./traversal.js";

/** Elements whose text is never shown as part of the page. */
export const TEXTLESS_TAGS = new Set([
  "script",
  "style",
  "template",
  "noscript",
  "head",
  "iframe",
  "textarea",
]);

/**
 * A few words by which a person finds `element` again, such as `<div id="banner"> "We use cookies"`.
 * @param {Element} element
 */
export function previewElement(element) {
  const attribute = ["id", "class", "role"].find((each) => attributeOf(element, each));
  const mark = attribute ? ` ${attribute}=${quoted(attributeOf(element, attribute) ?? "")}` : "";
  const text = normalizeSpace(element instanceof HTMLElement ? native(element).innerText : "");
  return `<${tagOf(element).replace(/[^\w-]/g, "?")}${mark}>${text && ` ${quoted(text)}`}`;
}

/**
 * The text that a reader sees in `scope`. `innerText` alone leaves out shadow roots.
 * @param {Element} scope
 */
export function renderedText(scope) {
  /** @type {Set<Element>} */
  const composed = new Set();
  const roots = shadowRootsIn(scope);
  const outer = rootOf(scope);
  const slots = (outer === document ? roots : [outer, ...roots]).flatMap((root) => [
    ...root.querySelectorAll("slot"),
  ]);
  for (const start of [...roots.map((root) => root.host), ...slots]) {
    for (
      let each = /** @type {Element | null} */ (start);
      each && !composed.has(each);
      each = flatParent(each)
    ) {
      composed.add(each);
    }
  }
  /** @type {(element: Element) => string} */
  const inside = (element) => {
    if (!composed.has(element))
      return element instanceof HTMLElement ? native(element).innerText : native(element).textContent;
    const shown = getComputedStyle(element).visibility === "visible";
    /** @param {Node} node */
    const part = (node) => {
      if (!isElement(node)) return shown && node instanceof Text ? node.data.replace(/\s+/g, " ") : "";
      if (tagOf(node) === "br") return "\n";
      const { display } = getComputedStyle(node);
      if (TEXTLESS_TAGS.has(tagOf(node)) || (display !== "contents" && !native(node).checkVisibility()))
        return "";
      if (display === "table-cell") return `${inside(node)}\t`;
      return display === "contents" || display.startsWith("inline") ? inside(node) : `\n${inside(node)}\n`;
    };
    return flatChildren(element).map(part).join("");
  };
  if (!composed.has(scope)) return inside(scope);
  const lines = inside(scope).split("\n");
  return lines.flatMap((line) => line.trim() || []).join("\n");
}

/**
 * The text directly inside `element`, without that of its children.
 * @param {Element} element
 */
export function ownText(element) {
  return normalizeSpace(
    flatChildren(element)
      .map((node) => (node instanceof Text ? node.data : ""))
      .join(""),
  );
}

export function pageText() {
  const top = document.body ?? document.documentElement;
  return top ? renderedText(top) : "";
}
