// Decides whether a page is an article, and corrects the extractor's choice of its parts.

import { normalizeSpace } from "../sandbox/strings.js";
import { isParagraph, totalLength } from "./blocks.js";
import { isMain } from "./clutter.js";
import { extractArticle } from "./extractor.js";
import { declaredKind } from "./metadata.js";
import { listsBeside, peersAround } from "./peers.js";

/** @import { Block } from "./blocks.js" */

/** An article has at least this many characters in paragraphs. */
const MIN_PROSE = 400;

/** A text that is not marked as an article must have this many, or else be most of the page. */
const MIN_UNMARKED_PROSE = 1200;

/** With more leaves than this, a page is a manual or a listing, and the extractor would take seconds. */
const MAX_LEAVES = 4000;

const NOTE_NAMES = / (note|warning|tip|caution|important|admonition|callout|footnotes?) /;
const COMMENT_NAMES = / (comments?|disqus|replies|respond) /;

/** Small print that stands within an article and is no part of it. */
const INSERT_NAMES =
  / (credits?|copyright|rating|newsletter|subscribe|signup|share|related|promo|bio|tags|video) /;

/** @param {Block[]} leaves */
const proseLength = (leaves) => totalLength(leaves.filter(isParagraph));

/** @param {Block} leaf */
const isInHeading = (leaf) => leaf.closest((block) => block.headingLevel) !== undefined;

/**
 * The leaves of the page's article, or undefined if the page is something else.
 * @param {Block} page
 * @param {Block[]} content Its leaves that are no clutter.
 */
export function findArticle(page, content) {
  const kind = declaredKind();
  if (kind === "other" || content.length > MAX_LEAVES || proseLength(content) < MIN_PROSE) return undefined;
  const found = extractArticle(page, content);
  if (proseLength(found) < MIN_PROSE) return undefined;
  const root = found[0].closest((block) => !block.content && block.contains(found[found.length - 1])) ?? page;
  const main = root.closest(isMain);
  const around = main ? content.filter((leaf) => main.contains(leaf)) : content;
  const lists = listsBeside(found, around);
  if (lists.some((list) => list.hasPrices && list.items >= 6)) return undefined;
  const peers = peersAround(found);
  if (kind === "article") {
    // Some forums call a thread an article, and some articles are a list.
    const items = peers && peers.length >= 3 ? peers.flatMap((peer) => peer.leaves()) : [];
    const isItem = new Set(items);
    return new Set([...corrected(found, around, root), ...around.filter((leaf) => isItem.has(leaf))]);
  }
  const length = totalLength(found);
  const isMarked = root.closest((block) => block.tag === "article") !== undefined;
  // A text beside much else is the help of an application, the introduction to a list, or a thread's first post.
  const isMinor =
    lists.some((list) => list.length >= (isMarked ? 1 : list.comesFirst ? 0.1 : 0.3) * length) ||
    (!isMarked && proseLength(found) < MIN_UNMARKED_PROSE && length < 0.8 * totalLength(around));
  return peers || isMinor ? undefined : corrected(found, around, root);
}

/**
 * @param {Block[]} found
 * @param {Block[]} around
 * @param {Block} root
 */
function corrected(found, around, root) {
  const kept = new Set(withoutInserts(found, root));
  const [first, last] = [around.indexOf(found[0]), around.indexOf(found[found.length - 1])];
  const outer = root.closest((block) => block.tag === "article" || isMain(block)) ?? root;
  const isManual = around.filter((leaf) => leaf.content?.kind === "code" && outer.contains(leaf)).length >= 2;
  /** @type {(leaf: Block, names: RegExp) => unknown} */
  const isInside = (leaf, names) => leaf.closest((block) => names.test(block.names) && !block.contains(root));
  /**
   * What the extractor drops and a reader needs: code, tables, frames, notes, and the headings of what is kept.
   * @type {(leaf: Block, index: number) => unknown}
   */
  const belongs = (leaf, index) => {
    const kind = leaf.content?.kind;
    if (isManual && outer.contains(leaf)) return !isOnlyControls(leaf);
    if (kind === "code" || kind === "frame") return outer.contains(leaf) || leaf.closest(isMain);
    if (kind === "table") return leaf.linkDensity < 0.5 && (root.contains(leaf) || leaf.closest(isMain));
    if (index < first || index > last) return false;
    if (isInHeading(leaf)) return kept.has(around[index + 1]);
    return leaf.closest((block) => block.role === "note") || isInside(leaf, NOTE_NAMES);
  };
  // Backwards, so that a heading knows whether what follows it is kept.
  let isAtEnd = true;
  for (let index = around.length - 1; index >= 0; index--) {
    const leaf = around[index];
    if (!kept.has(leaf) && belongs(leaf, index) && !isInside(leaf, COMMENT_NAMES)) kept.add(leaf);
    // A heading at the end is that of a list of links which has been left out.
    if (isAtEnd && isInHeading(leaf)) kept.delete(leaf);
    isAtEnd &&= !kept.has(leaf);
  }
  return kept;
}

/** @param {Block} leaf */
function isOnlyControls({ content, length }) {
  return (
    length > 0 &&
    content?.kind === "text" &&
    content.inlines.every(({ text, isControl }) => isControl || !text.trim())
  );
}

/**
 * Leaves out buttons, credits and offers, and a caption that only repeats another or the alt text before it.
 * @param {Block[]} found
 * @param {Block} root
 */
function withoutInserts(found, root) {
  const captions = new Set();
  /** @param {Block} block */
  const isInsert = (block) =>
    block.length < 500 &&
    block.length < root.length / 4 &&
    INSERT_NAMES.test(block.names) &&
    !block.headingLevel;
  return found.filter((leaf) => {
    if (leaf.content?.kind !== "text" || isInHeading(leaf)) return true;
    if (isOnlyControls(leaf) || leaf.closest(isInsert)) return false;
    const isCaption =
      leaf.length === 0 ||
      leaf.closest((block) => block.tag === "figcaption" || / caption /.test(block.names));
    const text = normalizeSpace(leaf.content.inlines.map((inline) => inline.text).join(""));
    return !isCaption || (!captions.has(text) && captions.add(text));
  });
}
