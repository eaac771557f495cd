// The nodes behind refs. The service maps a ref's number to a document and one of its slots.

import { native } from "../dom/native.js";
import { quoted } from "../strings.js";
import { RowReuseCheck } from "./row-reuse.js";
import { rowTitle } from "./rows.js";

/** @import { Row } from "./rows.js" */

/**
 * @typedef {{document: string, slot: number}} Handle
 * @typedef {{node: WeakRef<Element>, rows: Row[]}} Slot
 */

/**
 * The global that holds the slots. The bundle of a later release finds them there, so that refs outlast an upgrade:
 * change the number when `Slot` or `Row` changes its shape.
 */
const STORE = Symbol.for("vibium.slots.1");

if (!Reflect.has(globalThis, STORE)) {
  const documentId = crypto.getRandomValues(new Uint32Array(2)).join("-");
  Reflect.set(globalThis, STORE, { documentId, slots: new Map(), numbers: new WeakMap(), last: 0 });
}

/** @type {{documentId: string, slots: Map<number, Slot>, numbers: WeakMap<Element, number>, last: number}} */
const store = Reflect.get(globalThis, STORE);

/** A random id that tells this document from every other that its frame has shown. */
export const documentId = store.documentId;

export const slots = store.slots;

/** @param {Slot} slot */
function connectedNode(slot) {
  const element = slot.node.deref();
  return element && native(element).isConnected ? element : undefined;
}

/**
 * Gives each element a slot. An element keeps its old slot unless its row has been reused.
 * @param {Element[]} elements
 */
export function assignSlots(elements) {
  for (const [number, slot] of slots) if (!connectedNode(slot)) slots.delete(number);
  const check = new RowReuseCheck();
  return elements.map((element) => {
    let number = store.numbers.get(element) ?? 0;
    const old = slots.get(number);
    if (!old || check.reusedRow(element, old.rows)) {
      slots.delete(number);
      number = ++store.last;
      store.numbers.set(element, number);
    }
    const rows = check.now.around(element);
    slots.set(number, { node: old?.node ?? new WeakRef(element), rows });
    return { element, slot: number, rows };
  });
}

/** @type {WeakMap<Element, number>} */
const pinNumbers = new WeakMap();

/**
 * Makes a handle for the service's own use between two steps. It stays valid when the row is reused.
 * @param {Element} element
 * @returns {Handle}
 */
export function pinElement(element) {
  const slot = pinNumbers.get(element) ?? ++store.last;
  pinNumbers.set(element, slot);
  slots.set(slot, { node: new WeakRef(element), rows: [] });
  return { document: documentId, slot };
}

/**
 * The element behind `handle`, or why there is none.
 * @param {Handle} handle
 * @returns {Element | string}
 */
export function resolveHandle(handle) {
  if (handle.document !== documentId) return "the page has navigated since";
  const slot = slots.get(handle.slot);
  const element = slot && connectedNode(slot);
  if (!slot || !element) return "its element has left the page";
  const row = new RowReuseCheck().reusedRow(element, slot.rows);
  if (!row) return element;
  return `its element is no longer the one for ${quoted(rowTitle(row) || row.labels.join(" "))}`;
}
