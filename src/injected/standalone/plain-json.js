// Turns any value into plain JSON. It runs in the page's own realm, where any built-in function may have
// been replaced, so strings, arrays and plain objects are written with syntax alone.

/**
 * @param {unknown} root
 * @returns {string} JSON text
 */
export default function plainJson(root) {
  // The service's JSON reader would refuse a reply that is nested much deeper.
  const maxDepth = 100;
  /** @type {Record<string, string>} */
  const escapes = {
    '"': '\\"',
    "\\": "\\\\",
    "\b": "\\b",
    "\f": "\\f",
    "\n": "\\n",
    "\r": "\\r",
    "\t": "\\t",
  };

  /** @type {(char: string | undefined, from: string, to: string) => boolean} */
  const isIn = (char, from, to) => char !== undefined && char >= from && char <= to;

  /** @param {string} text */
  const quote = (text) => {
    let quoted = "";
    for (let index = 0; index < text.length; index++) {
      const char = text[index];
      if (char >= " " && char < "\ud800" && char !== '"' && char !== "\\") quoted += char;
      else if (isIn(char, "\ud800", "\udbff") && isIn(text[index + 1], "\udc00", "\udfff"))
        quoted += char + text[++index];
      else if (char > "\udfff") quoted += char;
      else quoted += escapes[char] ?? `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
    }
    return `"${quoted}"`;
  };

  /** @type {Record<number, unknown>} */
  const ancestors = {};
  let depth = 0;

  /** @param {ArrayLike<unknown>} items */
  const list = (items) => {
    let written = "";
    for (let index = 0; index < items.length; index++)
      written += (index > 0 ? "," : "") + write(items[index]);
    return `[${written}]`;
  };

  /**
   * @param {any} value
   * @param {boolean} inherited Whether to write the fields of its prototypes too.
   */
  const fields = (value, inherited) => {
    const prototype = inherited ? null : Object.getPrototypeOf(value);
    let written = "";
    for (const key in value) {
      if (prototype && key in prototype && !Object.hasOwn(value, key)) continue;
      let field;
      try {
        field = value[key];
      } catch (error) {
        field = `[${error}]`;
      }
      if (typeof field !== "function") written += `${written && ","}${quote(key)}:${write(field)}`;
    }
    return `{${written}}`;
  };

  /** @param {any} node */
  const describeNode = (node) => {
    // A form's fields shadow its properties.
    const own = (/** @type {string} */ name) => Reflect.get(Object.getPrototypeOf(node), name, node);
    const whole = String(own("textContent") ?? "")
      .replace(/\s+/g, " ")
      .trim();
    const text = whole.length > 200 ? `${whole.slice(0, 200)}...` : whole;
    if (own("nodeType") !== 1) return { node: own("nodeName"), text };
    const attributes = Object.fromEntries(Array.from(own("attributes"), ({ name, value }) => [name, value]));
    return { tag: own("localName"), attributes, text };
  };

  /**
   * Writes an object. Kinds are told by tag and shape, since `instanceof` fails across frames.
   * @param {any} value
   * @returns {string}
   */
  const composite = (value) => {
    if (value instanceof Array || Array.isArray(value)) return list(value);
    if (value.window === value) return '"[Window]"';
    const tag = Object.prototype.toString.call(value);
    if (tag === "[object RegExp]") return quote(`${value}`);
    if (tag === "[object Error]" || tag === "[object DOMException]") {
      return write({ name: value.name, message: value.message, ...value });
    }
    const isPlain = tag === "[object Object]";
    if (!isPlain && value.nodeType && value.nodeName) return write(describeNode(value));
    if (tag === "[object Map]" && [...value.keys()].every((key) => typeof key === "string")) {
      return fields(Object.fromEntries(value), false);
    }
    if (tag === "[object ArrayBuffer]") return list(new Uint8Array(value));
    if (typeof value.toJSON === "function") return write(value.toJSON());
    // An iterator is left alone: reading it would use it up, and it may have no end.
    if (typeof value[Symbol.iterator] === "function" && typeof value.next !== "function")
      return list([...value]);
    // The browser's own objects keep their fields on the prototype.
    return fields(value, !isPlain);
  };

  /**
   * @param {unknown} value
   * @returns {string}
   */
  const write = (value) => {
    if (typeof value === "bigint")
      return value * value <= 9007199254740991n ** 2n ? `${value}` : `"${value}"`;
    if (typeof value === "string") return quote(value);
    if (typeof value === "boolean" || (typeof value === "number" && value - value === 0)) return `${value}`;
    if (typeof value !== "object" || value === null) return "null";
    for (let level = 0; level < depth; level++) if (ancestors[level] === value) return '"[Circular]"';
    if (depth >= maxDepth) return '"[Too deep]"';
    ancestors[depth++] = value;
    try {
      return composite(value);
    } catch (error) {
      // An object of another origin refuses to be read. Any other failure is not a value to print.
      if (/** @type {Error} */ (error)?.name !== "SecurityError") throw error;
      return quote(`[${error}]`);
    } finally {
      depth--;
    }
  };

  return write(root);
}
