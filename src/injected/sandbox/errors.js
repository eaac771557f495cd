// The two ways in which an entry point fails: an error ends the call, an obstacle may pass with time.

/** A failure with one of the service's error codes. */
export class CommandError extends Error {
  /**
   * @param {string} code
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

/** @param {string} message */
export const notActionable = (message) => new CommandError("not_actionable", message);

/** A reason why an action cannot go ahead yet. Waits retry until it passes. */
export class Obstacle {
  /**
   * @param {string} reason
   * @param {string} code The error's code if it does not pass.
   */
  constructor(reason, code = "not_actionable") {
    this.reason = reason;
    this.code = code;
  }
}

export const notFound = () => new Obstacle("element not found", "element_not_found");

/**
 * @param {string} check
 * @param {string} reason
 */
export const checkFailed = (check, reason) => new Obstacle(`${check} check failed — ${reason}`);

export const customElementUndefined = () => new Obstacle("the page has not defined this custom element");
