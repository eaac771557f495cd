// Values of IndexedDB as JSON. The forms are those of Playwright's storage state, so that each program reads the
// other's files; `blob` and `key` are our own.

/** @type {Record<string, unknown>} */
const SPECIALS = { undefined: undefined, null: null, NaN, Infinity, "-Infinity": -Infinity, "-0": -0 };

/** @type {Record<string, new (buffer: ArrayBuffer) => ArrayBufferView>} */
const TYPED_ARRAYS = {
  i8: Int8Array,
  ui8: Uint8Array,
  ui8c: Uint8ClampedArray,
  i16: Int16Array,
  ui16: Uint16Array,
  i32: Int32Array,
  ui32: Uint32Array,
  f32: Float32Array,
  f64: Float64Array,
  bi64: BigInt64Array,
  bui64: BigUint64Array,
};

/** @param {Uint8Array} bytes */
const toBase64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));

/** @param {string} text */
const fromBase64 = (text) => Uint8Array.from(atob(text), (c) => c.charCodeAt(0));

/**
 * Throws for what no script can copy, such as a key that is not extractable.
 * @param {any} value
 * @param {Map<object, number>} ids The objects met so far, so that a cycle ends in a reference.
 * @returns {Promise<unknown>}
 */
export async function encode(value, ids = new Map()) {
  const special = Object.keys(SPECIALS).find((name) => Object.is(SPECIALS[name], value));
  if (special) return { v: special };
  if (typeof value === "bigint") return { bi: String(value) };
  if (typeof value !== "object") return value;
  if (value instanceof Date) return { d: value.toJSON() };
  if (value instanceof RegExp) return { r: { p: value.source, f: value.flags } };
  if (value instanceof Error) return { e: { n: value.name, m: value.message, s: value.stack } };
  if (value instanceof ArrayBuffer) return { ab: { b: toBase64(new Uint8Array(value)) } };
  const k = Object.keys(TYPED_ARRAYS).find((name) => value instanceof TYPED_ARRAYS[name]);
  if (k) return { ta: { b: toBase64(new Uint8Array(value.buffer, value.byteOffset, value.byteLength)), k } };
  if (value instanceof Blob) {
    const { type, name, lastModified } = /** @type {File} */ (value);
    return { blob: { b: toBase64(new Uint8Array(await value.arrayBuffer())), type, name, lastModified } };
  }
  if (value[Symbol.toStringTag] === "CryptoKey") {
    const { algorithm, usages } = value;
    return {
      key: { jwk: await crypto.subtle.exportKey("jwk", value), algorithm: await encode(algorithm), usages },
    };
  }
  if (ids.has(value)) return { ref: ids.get(value) };
  const id = ids.size + 1;
  ids.set(value, id);
  /** @param {Iterable<unknown>} items */
  const each = async (items) => {
    const encoded = [];
    for (const item of items) encoded.push(await encode(item, ids));
    return encoded;
  };
  if (Array.isArray(value)) return { a: await each(value), id };
  if (value instanceof Set) return { s: await each(value), id };
  if (value instanceof Map) {
    const flat = await each([...value].flat());
    return { m: [...value].map((_, index) => ({ k: flat[2 * index], v: flat[2 * index + 1] })), id };
  }
  if (Symbol.toStringTag in value) throw new TypeError(`a ${value[Symbol.toStringTag]} cannot be copied`);
  const values = await each(Object.values(value));
  return { o: Object.keys(value).map((key, index) => ({ k: key, v: values[index] })), id };
}

/**
 * Playwright 1.66 writes a collection as a list that begins with its letter, and numbers collections as they come.
 * @param {any[]} list
 * @param {number} id
 */
function spellOut([letter, ...items], id) {
  const pairs = () => items.flatMap((k, index) => (index % 2 === 0 ? [{ k, v: items[index + 1] }] : []));
  return { [letter]: letter === "o" || letter === "m" ? pairs() : items, id };
}

/**
 * @param {any} value
 * @param {Map<number, object>} objects
 * @returns {Promise<any>}
 */
export async function decode(value, objects = new Map()) {
  if (typeof value !== "object" || value === null) return value;
  if (Array.isArray(value)) return decode(spellOut(value, objects.size + 1), objects);
  if ("ref" in value) return objects.get(value.ref);
  if ("v" in value) return SPECIALS[value.v];
  if ("bi" in value) return BigInt(value.bi);
  if ("d" in value) return new Date(value.d ?? NaN);
  if ("u" in value) return value.u;
  if ("r" in value) return new RegExp(value.r.p, value.r.f);
  if ("e" in value) return Object.assign(new Error(value.e.m), { name: value.e.n, stack: value.e.s });
  if ("ab" in value) return fromBase64(value.ab.b).buffer;
  if ("ta" in value) return new TYPED_ARRAYS[value.ta.k](fromBase64(value.ta.b).buffer);
  if ("blob" in value) {
    const { b, name, ...options } = value.blob;
    return name === undefined ? new Blob([fromBase64(b)], options) : new File([fromBase64(b)], name, options);
  }
  if ("key" in value)
    return crypto.subtle.importKey(
      "jwk",
      value.key.jwk,
      await decode(value.key.algorithm),
      true,
      value.key.usages,
    );
  /** @type {any} */
  const made = value.a ? [] : value.s ? new Set() : value.m ? new Map() : {};
  objects.set(value.id, made);
  for (const item of value.a ?? []) made.push(await decode(item, objects));
  for (const item of value.s ?? []) made.add(await decode(item, objects));
  for (const { k, v } of value.m ?? []) made.set(await decode(k, objects), await decode(v, objects));
  // A plain assignment to `__proto__` would set the prototype.
  for (const { k, v } of value.o ?? [])
    Object.defineProperty(made, k, {
      value: await decode(v, objects),
      enumerable: true,
      writable: true,
      configurable: true,
    });
  return made;
}
