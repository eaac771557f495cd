// Shortens a value that a page has logged to the console. It runs in the page's own realm.

/**
 * Copies the first thousand parts of a value, so that it is cheap to send. No getter is run.
 * @param {unknown} logged
 */
export default function abridge(logged) {
  let budget = 1000;
  /** @type {Map<object, unknown>} */
  const copies = new Map();
  /** @type {(value: any, depth: number) => unknown} */
  const copy = (value, depth) => {
    budget--;
    if (typeof value === "string") return value.slice(0, 10_000);
    if (typeof value !== "object" || value === null) return value;
    if (copies.has(value)) return copies.get(value);
    const kind = Object.prototype.toString.call(value).slice(8, -1);
    const hasBudget = () => budget > 0 && depth < 20;
    if (kind === "Map" || kind === "Set") {
      const made = kind === "Map" ? new Map() : new Set();
      copies.set(value, made);
      for (const [key, item] of value.entries()) {
        if (!hasBudget()) break;
        if (made instanceof Map) made.set(copy(key, depth + 1), copy(item, depth + 1));
        else made.add(copy(item, depth + 1));
      }
      return made;
    }
    const isList = kind === "Array" || (/^(NodeList|HTMLCollection)$/.test(kind) && value.length > budget);
    if (!isList && kind !== "Object") return value;
    const made = isList ? [] : Object.create(null);
    copies.set(value, made);
    for (const key of isList ? Array.prototype.keys.call(value) : Object.keys(value)) {
      if (!hasBudget()) break;
      made[key] = copy(Object.getOwnPropertyDescriptor(value, key)?.value, depth + 1);
    }
    return made;
  };
  return copy(logged, 0);
}
