// Builds the accessibility tree.

import { accessibleName } from "../aria/names.js";
import { roleOf } from "../aria/roles.js";
import { shownValue, statesOf } from "../aria/states.js";
import { attributeOf, native } from "../dom/native.js";
import {
  flatChildren,
  focusedElement,
  isElement,
  isFrame,
  matchesSelector,
  referencedElements,
  tagOf,
} from "../dom/traversal.js";
import { locateNow } from "../locate.js";
import { normalizeSpace, wordSet } from "../strings.js";

/** @import { Locator } from "../locate.js" */

/** @typedef {{role: string, name?: string, children?: TreeNode[]}} TreeNode */

/** Roles that say nothing by themselves; their children take their place. */
const PLAIN_ROLES = wordSet("generic none rowgroup strong emphasis code subscript superscript");

/** Roles whose children are presentational, and left out of the tree. */
const LEAF_ROLES = wordSet(`button checkbox img menuitemcheckbox menuitemradio meter option progressbar radio
  searchbox separator slider spinbutton switch tab textbox`);

/**
 * @param {Element} element
 * @param {boolean} everything
 * @returns {TreeNode[]}
 */
function treeChildren(element, everything) {
  /** @type {TreeNode[]} */
  const nodes = [];
  const shown = getComputedStyle(element).visibility === "visible";
  const closed = matchesSelector(element, "details:not([open])");
  for (const child of flatChildren(element)) {
    if (isElement(child)) {
      if (!closed || tagOf(child) === "summary")
        treeNodes(child, everything).forEach((node) => nodes.push(node));
    } else if (shown && !closed && child.nodeType === Node.TEXT_NODE && child.nodeValue?.trim()) {
      nodes.push({ role: "text", name: normalizeSpace(child.nodeValue) });
    }
  }
  return nodes;
}

/**
 * @param {Element} element
 * @param {boolean} everything
 * @returns {TreeNode[]}
 */
function treeNodes(element, everything) {
  const { display, visibility } = getComputedStyle(element);
  if (display === "none" || matchesSelector(element, "[aria-hidden=true], [inert], noscript")) return [];
  const role = isFrame(element) ? "iframe" : roleOf(element);
  const name = accessibleName(element, role);
  const inner = LEAF_ROLES.has(role) || isFrame(element) ? [] : treeChildren(element, everything);
  if (visibility !== "visible" || (PLAIN_ROLES.has(role) && !name && !everything)) return inner;
  const repeatsName = inner.every((node) => node.role === "text" && name.includes(node.name ?? ""));
  /** @param {string} aria @param {string} html */
  const limit = (aria, html) => {
    const number = parseFloat(attributeOf(element, aria) ?? attributeOf(element, html) ?? "");
    return Number.isNaN(number) ? undefined : number;
  };
  const description = referencedElements(element, "aria-describedby").map((each) =>
    normalizeSpace(native(each).textContent),
  );
  const node = {
    role,
    name: name || undefined,
    value: shownValue(element, role) || undefined,
    description: description.join(" ") || attributeOf(element, "aria-description") || undefined,
    level: Number(attributeOf(element, "aria-level") ?? /^h([1-6])$/.exec(tagOf(element))?.[1]) || undefined,
    valuemin: limit("aria-valuemin", "min"),
    valuemax: limit("aria-valuemax", "max"),
    ...statesOf(element),
    focused: element === focusedElement() || undefined,
    children: repeatsName ? undefined : inner,
  };
  return [node];
}

/** @param {{locator?: Locator, everything: boolean}} args */
export function accessibilityTree({ locator, everything }) {
  const top = document.body ?? document.documentElement;
  const children = locator ? treeNodes(locateNow(locator), everything) : treeChildren(top, everything);
  return { role: "WebArea", name: document.title, children };
}
