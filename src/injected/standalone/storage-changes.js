// Tells how web storage has changed since it was last read, so that megabytes need not be sent again.

/** @typedef {{token: string, local: Map<string, string>, session: Map<string, string>}} Reading */

/**
 * Brings `known` up to date with `area`. Returns the items that were set, and as null those that were removed.
 * @param {Storage} area
 * @param {Map<string, string>} known
 */
function catchUp(area, known) {
  const changes = Object.create(null);
  for (let index = 0; index < area.length; index++) {
    const key = area.key(index) ?? "";
    const value = area.getItem(key) ?? "";
    if (known.get(key) !== value) known.set(key, (changes[key] = value));
  }
  if (known.size === area.length) return changes;
  for (const key of known.keys()) {
    if (area.getItem(key) !== null) continue;
    known.delete(key);
    changes[key] = null;
  }
  return changes;
}

/**
 * @param {string} token That of the caller's last reading. With any other, everything counts as changed.
 * @returns {string | undefined} JSON
 */
export default function storageChanges(token) {
  // A credentialless frame's storage ends with its page, so it is not worth saving.
  if (Reflect.get(window, "credentialless")) return undefined;
  const slot = Symbol.for("vibium.storage");
  /** @type {Reading | undefined} */
  const last = Reflect.get(globalThis, slot);
  const reading = last?.token === token ? last : { token, local: new Map(), session: new Map() };
  // A caller that misses this answer comes back with the old token.
  reading.token = crypto.getRandomValues(new Uint32Array(3)).join();
  Reflect.set(globalThis, slot, reading);
  try {
    return JSON.stringify({
      token: reading.token,
      isWhole: reading !== last,
      origin: location.protocol === "file:" ? "file://" : self.origin,
      local: catchUp(localStorage, reading.local),
      session: catchUp(sessionStorage, reading.session),
    });
  } catch {
    // A document with an opaque origin has no storage.
    return undefined;
  }
}
