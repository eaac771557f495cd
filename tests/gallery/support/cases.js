// What a library's table of cases is written with.

export * from "./targets.js";
export * from "./verbs.js";

/** Marks a case as one of the quick part. */
export const QUICK = { quick: true };

/**
 * A widget, the step or steps that drive it, and the keys of the application's state that must change.
 * Every other key must keep its value.
 */
export function pair(widget, steps, change, { quick = false } = {}) {
  return { widget, steps: [steps].flat(), change, quick };
}
