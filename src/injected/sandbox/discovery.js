// What no script can find out, and the service learns from the browser: closed shadow roots, and which
// elements listen for clicks.

import { native } from "./dom/native.js";
import { addClosedRoot, isElement, shadowRootOf, shadowRootsIn, tagOf } from "./dom/traversal.js";
import { wordSet } from "./strings.js";

/** The built-in elements on which widgets put a shadow root. */
const HOST_TAGS = wordSet("article aside div section span");

/** How many elements the browser is asked about at a time. */
const MAX_HOSTS = 1000;

/** @type {Map<string, WeakRef<Node>>} The listening nodes, by the browser's ids. */
const listeningNodes = new Map();

/** @type {WeakSet<Node>} */
let clickable = new WeakSet();

/** @type {WeakSet<Element>} */
const examined = new WeakSet();

/** @param {Element} element */
export function hasClickListener(element) {
  return clickable.has(element);
}

/**
 * Whether `element` may have a closed root: it is a custom element, or takes up room with nothing in it.
 * @param {Element} element
 */
function mayBeHost(element) {
  const tag = tagOf(element);
  const isCustom = tag.includes("-");
  if (!isCustom && (!HOST_TAGS.has(tag) || element.firstElementChild || element.textContent.trim()))
    return false;
  if (examined.has(element) || shadowRootOf(element)) return false;
  if (isCustom) return element.matches(":defined");
  const { width, height } = native(element).getBoundingClientRect();
  return width > 0 && height > 0;
}

/** @type {Element[]} */
let unexamined = [];

function findUnexamined() {
  unexamined = [];
  for (const root of [document, ...shadowRootsIn(document)]) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
    for (let node = walker.nextNode(); node && unexamined.length < MAX_HOSTS; node = walker.nextNode())
      if (isElement(node) && mayBeHost(node)) unexamined.push(node);
  }
}

/** The browser's description of these elements names their shadow roots, closed ones too. */
export function takeUnexaminedHosts() {
  for (const element of unexamined) examined.add(element);
  return unexamined.splice(0);
}

/**
 * @param {string[]} ids The browser's ids of the first of `nodes`, which listen for clicks.
 * @param {Node[]} nodes Then closed shadow roots.
 */
export function learnNodes(ids, nodes) {
  ids.forEach((id, index) => listeningNodes.set(id, new WeakRef(nodes[index])));
  for (const node of nodes) {
    // A listener gives away the roots around it, whatever their hosts look like.
    let root = Node.prototype.getRootNode.call(node);
    for (; root instanceof ShadowRoot; root = root.host.getRootNode()) addClosedRoot(root);
  }
}

/**
 * Makes an entry point that answers `{done}` only once there is nothing left to learn, or if told to `insist`.
 * @template A
 * @param {(args: A) => unknown} query
 * @returns {(args: A & {listeners: string[], insist: boolean}) => unknown}
 */
export function afterDiscovery(query) {
  return (args) => {
    const unknown = args.listeners.filter((id) => !listeningNodes.has(id));
    if (!args.insist) findUnexamined();
    if (!args.insist && unknown.length + unexamined.length > 0)
      return { needs: { listeners: unknown, hosts: unexamined.length > 0 } };
    for (const [id, node] of listeningNodes) if (!node.deref()) listeningNodes.delete(id);
    clickable = new WeakSet(args.listeners.flatMap((id) => listeningNodes.get(id)?.deref() ?? []));
    return { done: query(args) };
  };
}
