// Resolves a locator to elements.

import { accessibleName, labelsOf } from "./aria/names.js";
import { isHiddenFromAria } from "./aria/ownership.js";
import { canonicalRole, roleOf } from "./aria/roles.js";
import { inertTest } from "./dom/inert.js";
import { attributeOf, hasAttribute, native } from "./dom/native.js";
import { renderedText, TEXTLESS_TAGS } from "./dom/text.js";
import {
  flatChildren,
  flatDescendants,
  isElement,
  matchesSelector,
  shadowRootsIn,
  tagOf,
} from "./dom/traversal.js";
import { isVisible } from "./dom/visibility.js";
import { CommandError } from "./errors.js";
import { resolveHandle } from "./refs/slots.js";
import { normalizeSpace } from "./strings.js";

/** @import { Root } from "./dom/traversal.js" */
/** @import { Handle } from "./refs/slots.js" */

/**
 * Every part that is given must hold. The service's `Query` has the same shape.
 * @typedef {object} Locator
 * @property {Handle} [handle]
 * @property {string} [css]
 * @property {string} [xpath]
 * @property {string} [role]
 * @property {string} [name] Part of the accessible name.
 * @property {string} [text]
 * @property {string} [label]
 * @property {string} [placeholder]
 * @property {string} [alt]
 * @property {string} [title]
 * @property {string} [testid]
 * @property {number} [nth] Which of the matches, from 0.
 * @property {Locator} [scope]
 */

const ATTRIBUTE_KINDS = /** @type {const} */ ([
  ["placeholder", "placeholder"],
  ["alt", "alt"],
  ["title", "title"],
  ["testid", "data-testid"],
]);

/**
 * All matches, in the page's order.
 * @param {Locator} locator
 * @returns {Element[]}
 */
export function locateAll(locator) {
  if (locator.handle) {
    const element = resolveHandle(locator.handle);
    if (typeof element === "string") throw new CommandError("stale_ref", element);
    return [element];
  }
  const scope = locator.scope ? locate(locator.scope) : document;
  if (!scope || !document.documentElement) return [];
  const { css, xpath, role, name, text, label } = locator;
  const top = isElement(scope) ? scope : (document.body ?? document.documentElement);
  let found;
  if (css !== undefined) found = byCss(css, scope);
  else if (xpath !== undefined) found = byXPath(xpath, scope);
  else found = flatDescendants(top, () => true);

  for (const [kind, attribute] of ATTRIBUTE_KINDS) {
    if (locator[kind] !== undefined)
      found = found.filter((each) => attributeOf(each, attribute) === locator[kind]);
  }
  if (role !== undefined) {
    const wanted = canonicalRole(role);
    const withRole = found.filter((each) => roleOf(each) === wanted && !isHiddenFromAria(each));
    // A form without a name has no role, but scripts written for Vibium find it by one.
    const takesAnyForm = wanted === "form" && withRole.length === 0;
    found = takesAnyForm ? found.filter((each) => tagOf(each) === "form" && isVisible(each)) : withRole;
  }
  if (name !== undefined) found = found.filter((each) => accessibleName(each).includes(normalizeSpace(name)));
  if (label !== undefined) found = found.filter((each) => labelText(each)?.includes(normalizeSpace(label)));
  if (text !== undefined) {
    const holders = textHolders(top, normalizeSpace(text));
    const alone = css === undefined && xpath === undefined && role === undefined;
    found = found.filter((each) => holders.has(each) && !(alone && holders.get(each)) && isVisible(each));
  }
  return locator.nth === undefined ? found : found.slice(locator.nth, locator.nth + 1);
}

/**
 * The first match. Where the locator gives words, one that a person can reach and that has just those
 * words wins.
 * @param {Locator} locator
 * @returns {Element | undefined}
 */
export function locate(locator) {
  const found = locateAll(locator);
  if (found.length < 2 || locator.css !== undefined || locator.xpath !== undefined) return found[0];
  const { name, label, text } = locator;
  /** @param {Element} element */
  const isExact = (element) =>
    (name === undefined || accessibleName(element) === normalizeSpace(name)) &&
    (label === undefined || labelText(element) === normalizeSpace(label)) &&
    (text === undefined || normalizeSpace(renderedText(element)) === normalizeSpace(text));
  const reachable = preferReachable(found);
  return reachable.find((each) => isExact(each) && isVisible(each)) ?? reachable.find(isVisible) ?? found[0];
}

/**
 * Leaves out the inert elements, unless no visible one would be left.
 * @param {Element[]} elements
 */
export function preferReachable(elements) {
  const isInert = inertTest();
  const reachable = elements.filter((each) => !isInert(each));
  return reachable.some(isVisible) ? reachable : elements;
}

/**
 * The first match, or an error at once. This is for reads, which do not wait.
 * @param {Locator} locator
 */
export function locateNow(locator) {
  const element = locate(locator);
  if (!element) throw new CommandError("element_not_found", "element not found");
  return element;
}

/**
 * Finds elements by CSS. `>>` enters the shadow root of what precedes it, and `>>>` every root below.
 * @param {string} selector
 * @param {Document | Element} scope
 */
function byCss(selector, scope) {
  /** @type {(Root | Element)[]} */
  let roots = [scope];
  let start = 0;
  /** @param {number} [end] */
  const matches = (end) => {
    const part = selector.slice(start, end).trim();
    try {
      // Validate the selector on an empty fragment, since no root may be left to search.
      document.createDocumentFragment().querySelector(part);
    } catch {
      throw new CommandError(
        "invalid_argument",
        `element not found: ${JSON.stringify(part)} is not a valid CSS selector`,
      );
    }
    return [...new Set(roots.flatMap((root) => [...native(root).querySelectorAll(part)]))];
  };
  for (const { 0: token, index } of selector.matchAll(/\\.|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|>>>?/g)) {
    if (token === ">>") roots = matches(index).flatMap((host) => native(host).shadowRoot ?? []);
    else if (token === ">>>") roots = matches(index).flatMap((host) => [host, ...shadowRootsIn(host)]);
    else continue;
    start = index + token.length;
  }
  return matches();
}

/**
 * @param {string} expression
 * @param {Document | Element} scope
 */
function byXPath(expression, scope) {
  let result;
  try {
    result = document.evaluate(expression, scope, null, XPathResult.ORDERED_NODE_SNAPSHOT_TYPE);
  } catch {
    throw new CommandError(
      "invalid_argument",
      `element not found: ${JSON.stringify(expression)} is not an XPath for nodes`,
    );
  }
  const nodes = Array.from({ length: result.snapshotLength }, (_, index) => result.snapshotItem(index));
  return nodes.flatMap((node) => (node && isElement(node) ? node : (node?.parentElement ?? [])));
}

/**
 * The name of an element that has a label of some kind.
 * @param {Element} element
 */
function labelText(element) {
  const labelled = hasAttribute(element, "aria-label") || hasAttribute(element, "aria-labelledby");
  return labelled || labelsOf(element).length > 0 ? accessibleName(element) : undefined;
}

/**
 * Maps each element that shows `wanted` to whether one of its children shows it too.
 * @param {Element} scope
 * @param {string} wanted
 */
function textHolders(scope, wanted) {
  /** @type {Map<Element, boolean>} */
  const holders = new Map();
  /** @type {(element: Element) => string} */
  const visit = (element) => {
    if (TEXTLESS_TAGS.has(tagOf(element))) return "";
    const { display, visibility } = getComputedStyle(element);
    if (display === "none") return "";
    let text = matchesSelector(element, "input:is([type=submit], [type=button], [type=reset])")
      ? accessibleName(element)
      : "";
    let inChild = false;
    for (const child of flatChildren(element)) {
      if (isElement(child)) {
        text += visit(child);
        // A slot has no box; its text is found on the element around it.
        inChild ||= tagOf(child) === "slot" ? holders.get(child) === true : holders.has(child);
      } else if (child.nodeType === Node.TEXT_NODE && visibility === "visible") {
        text += child.nodeValue;
      }
    }
    // A page may show the text in capitals that its source does not have.
    if (normalizeSpace(text).includes(wanted) || showsTransformed(element, text, wanted))
      holders.set(element, inChild);
    return display === "contents" || (display === "inline" && tagOf(element) !== "br") ? text : ` ${text} `;
  };
  visit(scope);
  for (const holder of holders.keys()) if (tagOf(holder) === "slot") holders.delete(holder);
  return holders;
}

/**
 * @param {Element} element
 * @param {string} text
 * @param {string} wanted
 */
function showsTransformed(element, text, wanted) {
  if (!normalizeSpace(text).toLowerCase().includes(wanted.toLowerCase())) return false;
  return element instanceof HTMLElement && normalizeSpace(native(element).innerText).includes(wanted);
}
