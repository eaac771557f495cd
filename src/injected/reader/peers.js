// Finds items that one template has made: the posts of a thread, the cards of a list, the sections of a manual.

import { attributeOf } from "../sandbox/dom/native.js";
import { isParagraph, totalLength } from "./blocks.js";

/** @import { Block } from "./blocks.js" */

/** Lists that a page offers beside what it is about. */
const ASIDE_NAMES =
  / (related|recommended|recommendations?|popular|trending|promo|sidebar|widget|more|recent|latest|rail) /;

const PRICE = /[$€£¥₹]\s?\d|\d\s?([€£¥₹円元]|(kr|zł|USD|EUR)\b)/;

/**
 * What blocks from one template share, or "" for a block too plain to tell.
 * @param {Block} block
 */
function shapeOf(block) {
  /** @param {Block} each */
  const kind = ({ tag, element }) => {
    const [name] = ((tag && attributeOf(element, "class")) || "").replace(/\d+/g, "").trim().split(/\s/);
    return `${tag}.${name}`;
  };
  while (block.children.length === 1 && !block.children[0].content) block = block.children[0];
  return block.children.length > 1 ? `${kind(block)}>${kind(block.children[0])}` : "";
}

/**
 * Whether `block` has a short line, such as an author or a price, near its start. A slice of an article has none.
 * @param {Block} block
 */
function hasLabel(block) {
  const texts = block.leaves().filter((leaf) => leaf.length > 0);
  return texts.length > 1 && texts.slice(0, 2).some((leaf) => !isParagraph(leaf));
}

/**
 * The groups of like items among the children of `parent`. Without a class, it takes three to make one.
 * @param {Block} parent
 */
function groupsIn(parent) {
  if (parent.children.length < 2) return [];
  const withText = parent.children.filter((child) => child.length > child.linkLength);
  return [...Map.groupBy(withText, shapeOf)]
    .filter(
      ([shape, peers]) => shape && peers.length >= (/\.\w/.test(shape) ? 2 : 3) && peers.every(hasLabel),
    )
    .map(([, peers]) => peers);
}

/**
 * The like items over which the `found` text is spread, or of which it is just one.
 * @param {Block[]} found
 */
export function peersAround(found) {
  /** @type {Map<Block, number>} How much of the text is in each block. */
  const shares = new Map();
  for (const leaf of found) {
    for (let block = leaf.parent; block; block = block.parent)
      shares.set(block, (shares.get(block) ?? 0) + leaf.length);
  }
  const most = 0.6 * totalLength(found);
  return [...shares]
    .flatMap(([parent, share]) => (share >= most ? groupsIn(parent) : []))
    .find((peers) => peers.reduce((sum, peer) => sum + (shares.get(peer) ?? 0), 0) >= most);
}

/**
 * The lists of items that lie outside the `found` text, and are not offered as further reading.
 * @param {Block[]} found
 * @param {Block[]} around All leaves that may be content.
 * @returns {{items: number, length: number, hasPrices: boolean, comesFirst: boolean}[]}
 */
export function listsBeside(found, around) {
  const isFound = new Set(found);
  const places = new Map(around.map((leaf, index) => [leaf, index]));
  /** @type {Set<Block>} */
  const parents = new Set();
  for (const leaf of around.filter((each) => !isFound.has(each))) {
    for (let block = leaf.parent; block && !parents.has(block); block = block.parent) parents.add(block);
  }
  /** @param {Block} block */
  const isAside = (block) =>
    (block.tag === "aside" || ASIDE_NAMES.test(block.names)) && !block.contains(found[0]);
  return [...parents].flatMap((parent) => {
    const groups = groupsIn(parent).filter((peers) => peers.length >= 3);
    return (groups.length > 0 && parent.closest(isAside) ? [] : groups).flatMap((peers) => {
      const leaves = peers
        .flatMap((peer) => peer.leaves())
        .filter((leaf) => places.has(leaf) && !isFound.has(leaf));
      if (leaves.length < peers.length) return [];
      return {
        items: peers.length,
        length: totalLength(leaves),
        hasPrices: peers.every((peer) => PRICE.test(peer.allText())),
        comesFirst: Number(places.get(leaves[0])) < Number(places.get(found.find(isParagraph) ?? found[0])),
      };
    });
  });
}
