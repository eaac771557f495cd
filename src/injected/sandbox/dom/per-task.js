// Caches what is costly to find out about the document, for as long as the page cannot have changed it.

/**
 * Wraps `compute` so that its answer for each key lasts until the running script returns.
 * @template K, V
 * @param {(key: K) => V} compute
 * @returns {(key: K) => V}
 */
export function cachedPerTask(compute) {
  /** @type {Map<K, V>} */
  const cache = new Map();
  return (key) => {
    if (cache.size === 0) queueMicrotask(() => cache.clear());
    if (!cache.has(key)) cache.set(key, compute(key));
    return /** @type {V} */ (cache.get(key));
  };
}
