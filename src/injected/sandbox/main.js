// The root of the sandbox bundle, which is installed once for each document, in a realm that the page
// can neither see nor change.

import { api } from "./api.js";
import { CommandError } from "./errors.js";

/** The global that holds `enter` once it is installed. `ENTER` in `../mod.rs` looks there too. */
const INSTALLED = Symbol.for("vibium");

/**
 * Runs an entry point. Answers with JSON text, or with the result itself if `raw` and all went well.
 * @param {string} name
 * @param {string} args JSON
 * @param {boolean} raw
 * @param {Node[]} nodes
 * @returns {unknown}
 */
function enter(name, args, raw, ...nodes) {
  /** @param {unknown} value */
  const succeed = (value) => (raw ? value : JSON.stringify({ value }));
  /** @param {unknown} error */
  const fail = (error) =>
    JSON.stringify({
      error:
        error instanceof CommandError
          ? { code: error.code, message: error.message }
          : { code: "script_error", message: String(error) },
    });
  try {
    const result = api[name](JSON.parse(args), nodes);
    return result instanceof Promise ? result.then(succeed).catch(fail) : succeed(result);
  } catch (error) {
    return fail(error);
  }
}

/**
 * Installs the bundle and runs an entry point. If two calls race to install it, the first copy stays,
 * because it holds the refs and the watch.
 * @param {Parameters<typeof enter>} args
 */
export default function installAndEnter(...args) {
  if (!Reflect.has(globalThis, INSTALLED)) Reflect.set(globalThis, INSTALLED, enter);
  return Reflect.get(globalThis, INSTALLED)(...args);
}
