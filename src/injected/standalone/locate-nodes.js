// The page's side of the bridge's `browsingContext.locateNodes`.

/**
 * @typedef {object} Locator
 * @property {"css" | "xpath" | "innerText"} type
 * @property {string} value
 * @property {boolean} [ignoreCase]
 * @property {"full" | "partial"} [matchType]
 * @property {number} [maxDepth]
 */

/**
 * The innermost elements that show a text, at most `depth` levels below `node`.
 * @param {Locator} locator
 * @param {ParentNode} node
 * @param {number} depth
 * @returns {Node[]}
 */
function withText(locator, node, depth) {
  /** @param {number} left */
  const inChildren = (left) => [...node.children].flatMap((child) => withText(locator, child, left));
  if (!(node instanceof Element)) return inChildren(depth);
  if (!(node instanceof HTMLElement)) return [];
  const [text, wanted] = [node.innerText, locator.value].map((it) => (locator.ignoreCase ? it.toUpperCase() : it));
  if (!text.includes(wanted)) return [];
  const inner = depth > 0 ? inChildren(depth - 1) : [];
  if (inner.length) return inner;
  return locator.matchType === "partial" || text === wanted ? [node] : [];
}

/**
 * The nodes below `starts` that a locator finds, or null if one of them can have no nodes below it.
 * Throws if the locator is invalid.
 * @param {Locator} locator
 * @param {ParentNode[]} starts
 * @returns {Node[] | null}
 */
export default function locateNodes(locator, ...starts) {
  const { type, value } = locator;
  if (!value) throw new SyntaxError("the locator is empty");
  if (!starts.every((start) => start?.querySelectorAll)) return null;
  return starts.flatMap((start) => {
    if (type === "css") return [...start.querySelectorAll(value)];
    if (type === "innerText") return withText(locator, start, locator.maxDepth ?? Infinity);
    const found = document.evaluate(value, start, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    const indices = Array.from({ length: found.snapshotLength }, (_, index) => index);
    return indices.flatMap((index) => found.snapshotItem(index) ?? []);
  });
}
