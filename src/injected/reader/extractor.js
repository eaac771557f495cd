// Asks Mozilla's Readability which leaves make up the article. It works on a copy of what is rendered, in its
// own small DOM, so the page is not touched and its Trusted Types policy is no obstacle.

/*! Includes Readability, copyright Arc90 Inc and the Mozilla Foundation, under the Apache License 2.0,
    and its JSDOMParser, under the Mozilla Public License 2.0: https://github.com/mozilla/readability */

import { Readability } from "@mozilla/readability";
// @ts-expect-error The package has no types for it.
import JSDOMParser from "@mozilla/readability/JSDOMParser.js";
import { attributeOf } from "../sandbox/dom/native.js";
import { wordSet } from "../sandbox/strings.js";

/** @import { Block } from "./blocks.js" */

/** The tags that Readability tells apart. Any other block is a `div` to it. */
const KNOWN_TAGS =
  wordSet(`address article aside blockquote dd dl dt fieldset figcaption figure footer form h1 h2
  h3 h4 h5 h6 header li main nav ol p section table tbody td th tr ul`);

/** @param {string} text */
const escapeXml = (text) => text.replace(/[&<>"']/g, (c) => (c === "&" ? "+" : " "));

/**
 * The leaves among `candidates` that Readability takes for the article.
 * @param {Block} page
 * @param {Block[]} candidates
 */
export function extractArticle(page, candidates) {
  const numbers = new Map(candidates.map((leaf, index) => [leaf, index]));
  /** @type {(block: Block) => string} */
  const markup = (block) => {
    if (block.content) return numbers.has(block) ? leafMarkup(block, numbers.get(block)) : "";
    const inner = block.children.map(markup).join("");
    if (!inner || !block.tag || block.tag === "body") return inner;
    const tag = KNOWN_TAGS.has(block.tag) ? block.tag : "div";
    const attributes = ["class", "id", "role", "itemprop"].map((name) => {
      const value = attributeOf(block.element, name);
      return value ? ` ${name}="${escapeXml(value)}"` : "";
    });
    return `<${tag}${attributes.join("")}>${inner}</${tag}>`;
  };
  const html = `<html><head><title>${escapeXml(document.title)}</title></head><body>${markup(page)}</body></html>`;
  const copy = new JSDOMParser().parse(html, "http://localhost/");
  const article = new Readability(copy, { serializer: (node) => /** @type {Element} */ (node) }).parse();
  const spans = [...(article?.content?.getElementsByTagName("span") ?? [])];
  const found = new Set(spans.map((span) => candidates[Number(span.getAttribute("data-leaf"))]));
  return candidates.filter((leaf) => found.has(leaf));
}

/**
 * @param {Block} leaf
 * @param {number | undefined} number
 */
function leafMarkup({ content, text, parent }, number) {
  /** @param {import("./blocks.js").Inline[]} inlines */
  const phrases = (inlines) =>
    inlines.map(({ text, link, isImage, isControl }) => {
      if (isImage) return "<img/>";
      if (isControl && !link) return "";
      return link ? `<a href="${link.url ? "/" : "#a"}">${escapeXml(text)}</a>` : escapeXml(text);
    });
  /** @param {string} inner */
  const span = (inner) => `<span data-leaf="${number}">${inner}</span>`;
  if (content?.kind === "code") return `<pre>${span(escapeXml(text))}</pre>`;
  if (content?.kind === "table")
    return `<table summary="data"><tr><td>${span(phrases(content.rows.flat(2)).join(""))}</td></tr></table>`;
  const own = span(content?.kind === "text" ? phrases(content.inlines).join("") : "<img/>");
  return parent?.children.length === 1 ? own : `<p>${own}</p>`;
}
