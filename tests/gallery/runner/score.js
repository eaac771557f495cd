// One tool's tally of outcomes.

import { DONE, FALSE_ALARM, REFUSED, WRONG } from "./judge.js";

const GOAL_PERCENT = 95;

export class Score {
  #tool;
  #outcomes = [];

  constructor(tool) {
    this.#tool = tool;
  }

  /** Counts the case, and prints one line about it unless it is done. */
  add(name, { outcome, details }) {
    this.#outcomes.push(outcome);
    if (outcome === DONE) return;
    const line = details.map((it) => it.replace(/\s+/g, " ").trim()).join(" | ");
    console.log(`${this.#tool} [${outcome}] ${name} | ${line}`);
  }

  get meetsGoal() {
    return this.#count(WRONG) === 0 && this.#percentDone >= GOAL_PERCENT;
  }

  toString() {
    const done = `${this.#count(DONE)} of ${this.#outcomes.length} done (${this.#percentDone.toFixed(1)}%)`;
    const others = [REFUSED, WRONG, FALSE_ALARM].map((outcome) => `${this.#count(outcome)} ${outcome}`);
    return `${this.#tool}: ${[done, ...others].join(", ")}`;
  }

  get #percentDone() {
    return (100 * this.#count(DONE)) / this.#outcomes.length;
  }

  #count(outcome) {
    return this.#outcomes.filter((it) => it === outcome).length;
  }
}
