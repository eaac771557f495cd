// Walks the flat tree: the document as it is rendered, through shadow roots and slots.

import { attributeOf, native } from "./native.js";
import { cachedPerTask } from "./per-task.js";

/** @typedef {Document | ShadowRoot} Root */

/**
 * Calls the real `matches`, which a form's field of that name would shadow.
 * @param {Element} element
 * @param {string} selector
 */
export function matchesSelector(element, selector) {
  return Element.prototype.matches.call(element, selector);
}

/**
 * @param {Element} element
 * @param {string} selector
 */
export function closestOf(element, selector) {
  return Element.prototype.closest.call(element, selector);
}

/**
 * @param {Node} outer
 * @param {Node | null} inner
 */
export function contains(outer, inner) {
  return Node.prototype.contains.call(outer, inner);
}

/**
 * Returns the DOM's own getter for a property. On a form, a field named `parentNode` shadows the real
 * property, and would send a walk in circles.
 * @template T
 * @template {keyof T} K
 * @param {T} prototype
 * @param {K} name
 * @returns {(node: T) => T[K]}
 */
function nativeGetter(prototype, name) {
  return Function.prototype.call.bind(
    /** @type {() => T[K]} */ (Object.getOwnPropertyDescriptor(prototype, name)?.get),
  );
}

const parentOf = nativeGetter(Node.prototype, "parentNode");
const nodeTypeOf = nativeGetter(Node.prototype, "nodeType");
export const tagOf = nativeGetter(Element.prototype, "localName");
const firstChildOf = nativeGetter(Node.prototype, "firstChild");
const nextSiblingOf = nativeGetter(Node.prototype, "nextSibling");
const firstElementOf = nativeGetter(Element.prototype, "firstElementChild");
const nextElementOf = nativeGetter(Element.prototype, "nextElementSibling");
const openRootOf = nativeGetter(Element.prototype, "shadowRoot");
const assignedSlotOf = nativeGetter(Element.prototype, "assignedSlot");

/** @type {WeakMap<Node, ShadowRoot> | undefined} The closed roots that the browser has told of, by their hosts. */
let closedRoots;

/** @param {ShadowRoot} root */
export function addClosedRoot(root) {
  // A form control's or a video's own root is the browser's.
  const isAuthored = !matchesSelector(root.host, "audio, details, input, select, textarea, video");
  if (isAuthored && !openRootOf(root.host)) (closedRoots ??= new WeakMap()).set(root.host, root);
}

/** @param {Element} element */
export function shadowRootOf(element) {
  return openRootOf(element) ?? closedRoots?.get(element) ?? null;
}

/** @type {(root: ShadowRoot) => Map<Element, HTMLSlotElement>} */
const slotsIn = cachedPerTask(
  (root) =>
    new Map(
      [...root.querySelectorAll("slot")].flatMap((slot) =>
        slot.assignedElements().map((each) => [each, slot]),
      ),
    ),
);

/**
 * `assignedSlot` does not tell of a slot in a closed root.
 * @param {Element} element
 */
function closedSlotOf(element) {
  const root = closedRoots?.get(parentOf(element) ?? element);
  return root && slotsIn(root).get(element);
}

/**
 * @param {Node} node
 * @returns {node is Element}
 */
export function isElement(node) {
  return nodeTypeOf(node) === Node.ELEMENT_NODE;
}

/**
 * @param {Element} element
 * @returns {element is HTMLIFrameElement}
 */
export function isFrame(element) {
  return tagOf(element) === "iframe" || tagOf(element) === "frame";
}

/** @param {Node} node */
export function rootOf(node) {
  return /** @type {Root} */ (native(node).getRootNode());
}

/**
 * @param {Element} element
 * @returns {Node[]}
 */
export function flatChildren(element) {
  if (tagOf(element) === "slot" && element instanceof HTMLSlotElement) {
    const assigned = element.assignedNodes();
    if (assigned.length > 0) return assigned;
  }
  const children = [];
  for (let node = firstChildOf(shadowRootOf(element) ?? element); node; node = nextSiblingOf(node))
    children.push(node);
  return children;
}

/**
 * Visits the elements among `flatChildren`, without the cost of touching text nodes.
 * @param {Element} element
 * @param {(child: Element) => void} visit
 */
export function forEachFlatChild(element, visit) {
  if (tagOf(element) === "slot") return flatChildren(element).filter(isElement).forEach(visit);
  const shadow = shadowRootOf(element);
  const first = shadow ? shadow.firstElementChild : firstElementOf(element);
  for (let child = first; child; child = nextElementOf(child)) visit(child);
}

/**
 * @param {Element} element
 * @returns {Element | null}
 */
export function flatParent(element) {
  const parent = assignedSlotOf(element) ?? closedSlotOf(element) ?? parentOf(element);
  if (!parent || isElement(parent)) return parent;
  return parent instanceof ShadowRoot ? parent.host : null;
}

/**
 * The nearest of `element` and its ancestors that passes `test`.
 * @param {Element | null} element
 * @param {(element: Element) => boolean} test
 */
export function flatClosest(element, test) {
  while (element && !test(element)) element = flatParent(element);
  return element;
}

/**
 * Works like `closest`, but continues through the hosts of shadow roots.
 * @param {Element} element
 * @param {string} selector
 * @returns {Element | null}
 */
export function deepClosest(element, selector) {
  const { host } = /** @type {ShadowRoot} */ (rootOf(element));
  return closestOf(element, selector) ?? (host instanceof Element ? deepClosest(host, selector) : null);
}

/**
 * @param {Element} outer
 * @param {Element | null} inner
 */
export function flatContains(outer, inner) {
  return flatClosest(inner, (each) => each === outer) !== null;
}

/**
 * The elements drawn inside `scope` that pass `test`, in order.
 * @param {Element} scope
 * @param {(element: Element) => boolean} test
 * @param {Element[]} found
 */
export function flatDescendants(scope, test, found = []) {
  forEachFlatChild(scope, (child) => {
    if (test(child)) found.push(child);
    flatDescendants(child, test, found);
  });
  return found;
}

/**
 * The shadow roots at and below `scope`.
 * @param {Root | Element} scope
 * @param {ShadowRoot[]} found
 */
export function shadowRootsIn(scope, found = []) {
  const walker = document.createTreeWalker(scope, NodeFilter.SHOW_ELEMENT);
  for (let node = /** @type {Node | null} */ (scope); node; node = walker.nextNode()) {
    const shadow = isElement(node) && shadowRootOf(node);
    if (!shadow) continue;
    found.push(shadow);
    shadowRootsIn(shadow, found);
  }
  return found;
}

export function focusedElement() {
  let element = document.activeElement;
  for (let inner = element; inner; inner = shadowRootOf(inner)?.activeElement ?? null) element = inner;
  return element;
}

/**
 * The elements that an attribute such as `aria-labelledby` names.
 * @param {Element} element
 * @param {string} attribute
 * @returns {Element[]}
 */
export function referencedElements(element, attribute) {
  const ids = attributeOf(element, attribute);
  if (!ids || !native(element).isConnected) return [];
  return ids.split(/\s+/).flatMap((id) => rootOf(element).getElementById(id) ?? []);
}

/**
 * The elements that `event` passes, from its target outwards.
 * @param {Event} event
 */
export function eventPath(event) {
  const path = event.composedPath().filter((each) => each instanceof Element);
  const host = closedRoots && path.findLast((each) => closedRoots?.has(each));
  if (!host) return path;
  // The path that a listener outside a closed root sees leaves out what is inside.
  /** @param {Element} outer */
  const inside = (outer) => {
    const root = shadowRootOf(outer);
    return event instanceof MouseEvent
      ? root?.elementFromPoint(event.clientX, event.clientY)
      : root?.activeElement;
  };
  let target = path[0];
  for (let inner = inside(target); inner && inner !== target; inner = inside(target)) target = inner;
  const whole = [];
  for (let each = /** @type {Element | null} */ (target); each; each = flatParent(each)) whole.push(each);
  return whole;
}
