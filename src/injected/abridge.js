/**
 * A copy of a logged value that is cheap to send: its first thousand parts, without running a getter.
 * @param {unknown} logged
 */
function abridgeLogged(logged) {
  let room = 1000;
  /** @type {Map<object, unknown>} */
  const copies = new Map();
  /** @type {(value: any, depth: number) => unknown} */
  const copy = (value, depth) => {
    room--;
    if (typeof value === "string") return value.slice(0, 10_000);
    if (typeof value !== "object" || value === null) return value;
    if (copies.has(value)) return copies.get(value);
    const kind = Object.prototype.toString.call(value).slice(8, -1);
    const hasRoom = () => room > 0 && depth < 20;
    if (kind === "Map" || kind === "Set") {
      const made = kind === "Map" ? new Map() : new Set();
      copies.set(value, made);
      for (const [key, item] of value.entries()) {
        if (!hasRoom()) break;
        if (made instanceof Map) made.set(copy(key, depth + 1), copy(item, depth + 1));
        else made.add(copy(item, depth + 1));
      }
      return made;
    }
    const isList = kind === "Array" || (/^(NodeList|HTMLCollection)$/.test(kind) && value.length > room);
    if (!isList && kind !== "Object") return value;
    const made = isList ? [] : Object.create(null);
    copies.set(value, made);
    for (const key of isList ? Array.prototype.keys.call(value) : Object.keys(value)) {
      if (!hasRoom()) break;
      made[key] = copy(Object.getOwnPropertyDescriptor(value, key)?.value, depth + 1);
    }
    return made;
  };
  return copy(logged, 0);
}
