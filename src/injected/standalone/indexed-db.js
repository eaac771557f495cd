// Reads and writes the IndexedDB databases of the document's origin.

import { decode, encode } from "../storage/encoding.js";

/**
 * @typedef {{keyPath?: string, keyPathArray?: string[]}} KeyPath
 * @typedef {KeyPath & {name: string, multiEntry: boolean, unique: boolean}} Index
 * @typedef {{key?: unknown, keyEncoded?: unknown, value?: unknown, valueEncoded?: unknown}} StoredRecord
 * @typedef {KeyPath & {name: string, autoIncrement: boolean, indexes: Index[], records: StoredRecord[]}} Store
 * @typedef {{name: string, version: number, stores: Store[]}} Database
 */

/** A larger database is a cache or a collection of documents, and no login. */
const MAX_CHARS = 2_000_000;

/** Records are read this many at a time, so that a large database is given up early. */
const BATCH = 50;

/** Holds the names of the databases that could not be copied, so that this document does not try again. */
const LEFT_OUT = Symbol.for("vibium.databasesLeftOut");

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
function resultOf(request) {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
    request.addEventListener("blocked", () =>
      reject(new Error("a page holds an older version of the database open")),
    );
  });
}

/**
 * @param {string} name
 * @param {number | undefined} version
 * @param {(request: IDBOpenDBRequest) => void} upgrade
 */
async function open(name, version, upgrade) {
  const request = indexedDB.open(name, version);
  request.onupgradeneeded = () => upgrade(request);
  const database = await resultOf(request);
  // The page must never wait for us.
  database.onversionchange = () => database.close();
  return database;
}

/**
 * @param {string | string[] | null} path
 * @returns {KeyPath}
 */
function describePath(path) {
  if (path === null) return {};
  return typeof path === "string" ? { keyPath: path } : { keyPathArray: [...path] };
}

/**
 * The size of a binary value, which is known without encoding it.
 * @param {unknown} value
 */
function bytesOf(value) {
  if (value instanceof Blob) return value.size;
  return value instanceof ArrayBuffer || ArrayBuffer.isView(value) ? value.byteLength : 0;
}

/**
 * Throws a RangeError once the records exceed the `budget`.
 * @param {IDBDatabase} database
 * @param {string} name
 * @param {{chars: number}} budget
 * @returns {Promise<Store>}
 */
async function readStore(database, name, budget) {
  // Encoding may wait, which ends a transaction.
  const begin = () => database.transaction(name).objectStore(name);
  const store = begin();
  const indexes = [...store.indexNames]
    .map((each) => store.index(each))
    .map(({ name, keyPath, multiEntry, unique }) => ({ name, ...describePath(keyPath), multiEntry, unique }));
  const records = [];
  for (let range = null; ;) {
    const batch = begin();
    /** @type {[IDBValidKey[], unknown[]]} */
    const [keys, values] = await Promise.all([
      resultOf(batch.getAllKeys(range, BATCH)),
      resultOf(batch.getAll(range, BATCH)),
    ]);
    for (const [index, value] of values.entries()) {
      if (bytesOf(value) > budget.chars) throw new RangeError();
      const keyEncoded = store.keyPath === null ? await encode(keys[index]) : undefined;
      const record = { keyEncoded, valueEncoded: await encode(value) };
      budget.chars -= JSON.stringify(record).length;
      if (budget.chars < 0) throw new RangeError();
      records.push(record);
    }
    if (keys.length < BATCH) break;
    range = IDBKeyRange.lowerBound(keys.at(-1), true);
  }
  return { name, ...describePath(store.keyPath), autoIncrement: store.autoIncrement, indexes, records };
}

/**
 * @param {string} name
 * @returns {Promise<Database>}
 */
async function readDatabase(name) {
  // One that was deleted since it was listed must not be made anew.
  const database = await open(name, undefined, (request) => request.transaction?.abort());
  try {
    const [stores, budget] = [[], { chars: MAX_CHARS }];
    for (const store of database.objectStoreNames)
      /** @type {Store[]} */ (stores).push(await readStore(database, store, budget));
    return { name, version: database.version, stores };
  } finally {
    database.close();
  }
}

/** @param {Database} saved */
async function writeDatabase({ name, version, stores }) {
  const held = (await indexedDB.databases()).find((each) => each.name === name)?.version ?? 0;
  const database = await open(name, Math.max(version, held), ({ result }) => {
    for (const { name, keyPath, keyPathArray, autoIncrement, indexes } of stores) {
      if (result.objectStoreNames.contains(name)) continue;
      const store = result.createObjectStore(name, { keyPath: keyPathArray ?? keyPath, autoIncrement });
      for (const index of indexes)
        store.createIndex(index.name, index.keyPathArray ?? index.keyPath ?? "", index);
    }
  });
  try {
    for (const { name, records } of stores) {
      const pairs = [];
      for (const { key, keyEncoded, value, valueEncoded } of records)
        pairs.push([
          valueEncoded === undefined ? value : await decode(valueEncoded),
          key ?? (await decode(keyEncoded)),
        ]);
      const transaction = database.transaction(name, "readwrite", { durability: "strict" });
      for (const [value, key] of pairs) transaction.objectStore(name).put(value, key);
      await new Promise((resolve, reject) => {
        transaction.oncomplete = resolve;
        transaction.onabort = () => reject(transaction.error);
      });
    }
  } finally {
    database.close();
  }
}

async function readAll() {
  /** @type {Set<string>} */
  const hopeless = Reflect.get(globalThis, LEFT_OUT) ?? new Set();
  Reflect.set(globalThis, LEFT_OUT, hopeless);
  const [databases, leftOut] = [/** @type {Database[]} */ ([]), /** @type {string[]} */ ([])];
  const names = (await indexedDB.databases()).map(({ name }) => name ?? "").sort();
  for (const name of names) {
    try {
      if (!hopeless.has(name)) databases.push(await readDatabase(name));
    } catch (error) {
      // Any other failure may pass, and the last reading stands until then.
      if (!/^(RangeError|TypeError|InvalidAccessError)$/.test(Object(error).name)) throw error;
      hopeless.add(name);
    }
    if (hopeless.has(name)) leftOut.push(name);
  }
  const origin = location.protocol === "file:" ? "file://" : self.origin;
  return JSON.stringify({ origin, json: JSON.stringify(databases), leftOut });
}

/**
 * With JSON text, adds the databases that it lists. Without, returns the service's `Databases` as JSON text, or
 * nothing where the document has no storage.
 * @param {string} [request]
 */
export default async function indexedDb(request) {
  if (request === undefined)
    return self.origin === "null" && location.protocol !== "file:" ? undefined : readAll();
  for (const database of JSON.parse(request)) await writeDatabase(database);
  return undefined;
}
