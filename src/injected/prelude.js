// What every other page script builds on. They are joined into one function that runs once per
// document, in a sandbox realm that the page can neither see nor change.

/**
 * The entry points, by name.
 * @type {Record<string, (args: any) => unknown>}
 */
const api = Object.create(null);

/** Tells this document from every other that its frame has shown. */
const documentId = crypto.getRandomValues(new Uint32Array(2)).join("-");

/** A failure with one of the service's error codes. */
class Refusal extends Error {
  /**
   * @param {string} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/**
 * Runs an entry point. Answers with JSON text, or with the result itself if `raw` and all went well.
 * @param {string} name
 * @param {string} args JSON
 * @param {boolean} raw
 * @returns {unknown}
 */
function enter(name, args, raw) {
  /** @param {unknown} value */
  const succeed = (value) => (raw ? value : JSON.stringify({ value }));
  /** @param {unknown} error */
  const fail = (error) =>
    JSON.stringify({
      error:
        error instanceof Refusal
          ? { code: error.code, message: error.message }
          : { code: "script_error", message: String(error) },
    });
  try {
    const result = api[name](JSON.parse(args));
    return result instanceof Promise ? result.then(succeed).catch(fail) : succeed(result);
  } catch (error) {
    return fail(error);
  }
}

Reflect.set(globalThis, Symbol.for("vibium"), enter);
