// The nodes behind refs. The service maps a ref's number to a document and one of its slots.

/**
 * @typedef {{document: string, slot: number}} Handle
 * @typedef {{node: WeakRef<Element>, rows: Row[]}} Slot
 */

/** @type {Map<number, Slot>} */
const slots = new Map();
/** @type {WeakMap<Element, number>} */
const slotNumbers = new WeakMap();
let lastSlot = 0;

/**
 * Gives each element a slot. One that is still what it was keeps its number.
 * @param {Element[]} elements
 */
function remember(elements) {
  for (const [number, slot] of slots) if (!slot.node.deref()?.isConnected) slots.delete(number);
  const check = new RowCheck();
  return elements.map((element) => {
    let number = slotNumbers.get(element) ?? 0;
    const old = slots.get(number);
    if (!old || check.replaced(element, old.rows)) {
      slots.delete(number);
      number = ++lastSlot;
      slotNumbers.set(element, number);
    }
    const rows = check.now.around(element);
    slots.set(number, { node: old?.node ?? new WeakRef(element), rows });
    return { element, slot: number, rows };
  });
}

/** @type {WeakMap<Element, number>} */
const pinNumbers = new WeakMap();

/**
 * A handle for the service's own use between two steps. It stands for the node, whatever its row.
 * @param {Element} element
 * @returns {Handle}
 */
function pin(element) {
  const slot = pinNumbers.get(element) ?? ++lastSlot;
  pinNumbers.set(element, slot);
  slots.set(slot, { node: new WeakRef(element), rows: [] });
  return { document: documentId, slot };
}

/**
 * The element behind `handle`, or why there is none.
 * @param {Handle} handle
 * @returns {Element | string}
 */
function recall(handle) {
  if (handle.document !== documentId) return "the page has navigated since";
  const slot = slots.get(handle.slot);
  const element = slot?.node.deref();
  if (!slot || !element?.isConnected) return "its element has left the page";
  const row = new RowCheck().replaced(element, slot.rows);
  if (!row) return element;
  return `its element is no longer the one for ${quoted(rowTitle(row) || row.labels.join(" "))}`;
}
