// Chooses what `read` prints.

import { normalizeSpace } from "../sandbox/strings.js";
import { findArticle } from "./article.js";
import { mainOf, withoutClutter } from "./clutter.js";
import { declaredTitle } from "./metadata.js";

/** @import { Block } from "./blocks.js" */
/** @import { Options } from "./main.js" */

/** A heading is the page's title only if less text than this comes before it. */
const MAX_BEFORE_TITLE = 300;

/**
 * @param {Block} page
 * @param {Options} options
 * @returns {{title: string, kept: Set<Block>, wordsLeftOut: number}} Clutter outside `main` does not count as left out.
 */
export function mainContent(page, { all, isPart, withTitle }) {
  const leaves = page.leaves();
  const uncluttered = all ? leaves : withoutClutter(page);
  // A page of nothing but menus, such as a site map, is its own content.
  const isBare = uncluttered.every((leaf) => leaf.closest((block) => block.headingLevel));
  const content = isBare ? leaves : uncluttered;
  const kept = (!all && !isPart && findArticle(page, content)) || new Set(content);
  const heading = withTitle ? titleHeading(leaves, kept) : undefined;
  const title = heading ? headingText(heading) : withTitle ? declaredTitle() : "";
  const dropped = [...new Set([...content, ...(mainOf(page)?.leaves() ?? [])])].filter(
    (leaf) => !kept.has(leaf) && !heading?.contains(leaf),
  );
  for (const leaf of heading?.leaves() ?? []) kept.delete(leaf);
  const wordsLeftOut = dropped.reduce((sum, leaf) => sum + (leaf.text.match(/\S+/g)?.length ?? 0), 0);
  return { title, kept, wordsLeftOut };
}

/** @param {Block} heading */
const headingText = (heading) => normalizeSpace(heading.allText()).replace(/\s*[¶§🔗]$|\s#$/u, "");

/**
 * The heading that says the page's title, usually without the name of the site.
 * @param {Block[]} leaves
 * @param {Set<Block>} kept
 */
function titleHeading(leaves, kept) {
  let length = 0;
  const late = leaves.findIndex((leaf) => kept.has(leaf) && (length += leaf.length) > MAX_BEFORE_TITLE);
  const early = late < 0 ? leaves : leaves.slice(0, late + 1);
  const headings = [...new Set(early.flatMap((leaf) => leaf.closest((block) => block.headingLevel) ?? []))];
  const title = normalizeSpace(document.title).toLowerCase();
  /** @param {Block} heading */
  const saysTitle = (heading) =>
    heading.length > title.length / 3 && title.includes(headingText(heading).toLowerCase());
  const usable = headings.filter((heading) => heading.length > 0);
  return (
    usable.findLast(saysTitle) ??
    usable.findLast((heading) => heading.headingLevel === 1 && heading.linkDensity < 0.5)
  );
}
