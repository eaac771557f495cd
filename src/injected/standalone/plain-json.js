// Turns any value into plain JSON. It runs in the page's own realm.

/**
 * @param {unknown} root
 * @returns {string} JSON text
 */
export default function plainJson(root) {
  // The service's JSON reader would refuse a reply that is nested much deeper.
  const maxDepth = 100;
  /**
   * Quotes a string without `JSON.stringify`, which the page may have replaced.
   * @param {string} text
   */
  const quote = (text) => `"${text.replace(/["\\]|[^ -\ud7ff\ue000-\u{10ffff}]/gu, escaped)}"`;
  /** @param {string} char */
  const escaped = (char) => {
    const short = '"\\bfnrt'['"\\\b\f\n\r\t'.indexOf(char)];
    return `\\${short ?? `u${char.charCodeAt(0).toString(16).padStart(4, "0")}`}`;
  };
  /** @type {unknown[]} */
  const ancestors = [];

  /** @param {[string, unknown][]} entries */
  const object = (entries) =>
    `{${entries
      .filter(([, value]) => typeof value !== "function")
      .map(([key, value]) => `${quote(key)}:${write(value)}`)
      .join(",")}}`;

  /** @param {any} node */
  const describeNode = (node) => {
    const whole = String(node.textContent ?? "")
      .replace(/\s+/g, " ")
      .trim();
    const text = whole.length > 200 ? `${whole.slice(0, 200)}...` : whole;
    if (node.nodeType !== 1) return { node: node.nodeName, text };
    const attributes = Object.fromEntries(Array.from(node.attributes, ({ name, value }) => [name, value]));
    return { tag: node.localName, attributes, text };
  };

  /**
   * Writes an object. Kinds are told by tag and shape, since `instanceof` fails across frames.
   * @param {any} value
   * @returns {string}
   */
  const composite = (value) => {
    if (value.window === value) return '"[Window]"';
    const tag = Object.prototype.toString.call(value).slice(8, -1);
    if (tag === "RegExp") return quote(String(value));
    if (tag === "Error" || tag === "DOMException") {
      return write({ name: value.name, message: value.message, ...value });
    }
    if (tag !== "Object" && value.nodeType && value.nodeName) return write(describeNode(value));
    if (tag === "Map" && [...value.keys()].every((key) => typeof key === "string")) return object([...value]);
    if (tag === "ArrayBuffer") return write(new Uint8Array(value));
    if (!Array.isArray(value) && typeof value.toJSON === "function") return write(value.toJSON());
    // An iterator is left alone: reading it would use it up, and it may have no end.
    if (typeof value[Symbol.iterator] === "function" && typeof value.next !== "function") {
      return `[${Array.from(value, write).join(",")}]`;
    }
    /** @type {[string, unknown][]} */
    const entries = [];
    // The browser's own objects keep their fields on the prototype.
    for (const key in value) {
      if (tag !== "Object" || Object.hasOwn(value, key)) entries.push([key, attempt(() => value[key])]);
    }
    return object(entries);
  };

  /**
   * @param {() => unknown} read
   * @returns {unknown}
   */
  const attempt = (read) => {
    try {
      return read();
    } catch (error) {
      return `[${error}]`;
    }
  };

  /**
   * @param {unknown} value
   * @returns {string}
   */
  const write = (value) => {
    if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? `${value}` : `"${value}"`;
    if (typeof value === "string") return quote(value);
    if (typeof value === "boolean" || (typeof value === "number" && isFinite(value))) return `${value}`;
    if (typeof value !== "object" || value === null) return "null";
    if (ancestors.includes(value)) return '"[Circular]"';
    if (ancestors.length >= maxDepth) return '"[Too deep]"';
    ancestors.push(value);
    try {
      return composite(value);
    } catch (error) {
      return quote(`[${error}]`);
    } finally {
      ancestors.pop();
    }
  };

  return write(root);
}
