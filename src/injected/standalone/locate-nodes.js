// The page's side of the bridge's `browsingContext.locateNodes`.

/**
 * The elements below `starts` that a CSS selector or an XPath expression finds.
 * @param {"css" | "xpath"} type
 * @param {string} query
 * @param {ParentNode[]} starts
 * @returns {Node[]}
 */
export default function locateNodes(type, query, ...starts) {
  return starts.flatMap((start) => {
    if (type === "css") return [...start.querySelectorAll(query)];
    const found = document.evaluate(query, start, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
    const indices = Array.from({ length: found.snapshotLength }, (_, index) => index);
    return indices.flatMap((index) => found.snapshotItem(index) ?? []);
  });
}
