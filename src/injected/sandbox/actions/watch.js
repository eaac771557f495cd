// Follows one action: whether its input reached the target, and whether the page reacted.

import { EFFECT_EVENT, WATCH_END_EVENT } from "../../standalone/report-effects.js";
import { boundsOf, elementAt } from "../dom/geometry.js";
import { native } from "../dom/native.js";
import { previewElement } from "../dom/text.js";
import { eventPath, flatContains, focusedElement, matchesSelector, shadowRootsIn } from "../dom/traversal.js";
import { isVisible } from "../dom/visibility.js";
import { resolveHandle } from "../refs/slots.js";
import { nextTask, observeAll, sleep } from "../waiting.js";
import {
  afterPlannedNavigation,
  arraysEqual,
  framedDocuments,
  isLoadingNoise,
  SchedulingProbe,
  unobservableState,
  viewState,
  wasSubmitStopped,
  whyInvalid,
  willNavigate,
} from "./activity.js";
import { hitReaches, innerTaker } from "./hit-test.js";

/** @import { Locator } from "../locate.js" */
/** @import { EventsByType } from "./activity.js" */

/**
 * @typedef {object} Verdict What reading an action's result back has shown.
 * @property {string} [failure]
 * @property {{kind: string, message: string}[]} [notices] With the kinds of the service's `NoticeKind`.
 */

const POINTER_EVENTS = [
  "pointerdown",
  "mousedown",
  "pointerup",
  "mouseup",
  "click",
  "dblclick",
  "auxclick",
  "contextmenu",
];
const HANDLED_EVENTS = [...POINTER_EVENTS, "keydown", "keyup", "input", "change", "submit", "drop"];

/** A watch ends by itself after this long, in case the service never asks for its report. */
const WATCH_EXPIRY_MS = 60_000;

const MAX_ADDED = 100;

/** Events this long after a blocked press belong to somebody else, such as a person at the window. */
const GESTURE_MS = 5000;

/**
 * The watch on the action in progress. There is at most one.
 * @type {ActionWatch | undefined}
 */
export let currentWatch;

/** @type {ActionWatch | undefined} The last one to have begun, even if it has ended. */
let latestWatch;

export function takeLatestWatch() {
  const watch = latestWatch;
  latestWatch = undefined;
  return watch;
}

/** Observes the document from just before an action's input until its report. */
export class ActionWatch {
  /** The document changed, or a control did. */
  changed = false;
  /** A handler set a timer. */
  scheduled = false;
  /** A timer was set soon after a handler ran, by it or by anything else. */
  scheduledLater = false;
  /** Nodes were added, removed or moved. */
  rearranged = false;
  /** @type {Node[]} The first nodes that were added. */
  added = [];
  /** Why the input was kept from the page. */
  blocked = "";
  /** @type {EventsByType} The latest trusted event of each type. */
  seen = new Map();
  /** @type {Set<Element>} */
  edited = new Set();
  /** @type {Element | undefined} A field that kept its form from being submitted. */
  invalid;
  /** @type {Element | undefined} The file input that a click opened. */
  fileInput;
  /** @type {string[] | undefined} The names of the files that a file input was given. */
  files;
  /** @type {{target: Element, entered: boolean} | undefined} Where a drag is meant to end. */
  destination;
  /** How many elements the locator matched before a click on a checkbox. */
  matches = 0;
  /** @type {string | null} A checkbox's `aria-checked` before the click. */
  ariaChecked = null;
  /** A pointer is expected to go down and come up on the element. */
  guarded = false;
  /** @type {(hit: Element) => boolean} Whether a pointer on `hit` operates the element. */
  reaches = (hit) => hitReaches(this.element, hit);
  /** The first report has been made. From then on, mutations from loading scripts do not count. */
  reported = false;

  #ended = new AbortController();
  #expiry = setTimeout(() => this.end(), WATCH_EXPIRY_MS);
  #timers = new SchedulingProbe(setTimeout, clearTimeout);
  /** Not polled before the input arrives: a poll makes the browser draw a frame, which would delay it. */
  #frames = new SchedulingProbe(requestAnimationFrame, cancelAnimationFrame);
  #handling = false;
  #roots = [document, ...shadowRootsIn(document), ...framedDocuments(document)];
  #observer = observeAll((records) => this.#recordMutations(records), this.#roots);
  #startUrl = location.href;
  #view = viewState();
  #thorough;
  #unobservable;
  /** @type {Event | undefined} */
  #navigate;
  /** A `formdata` event was seen, which is the only early sign of a script's `form.submit()`. */
  #sawFormData = false;
  /** @type {Element | null} What a tap's click was kept from, after the finger had landed on the element. */
  #strayTarget = null;

  /**
   * @param {Element} element
   * @param {Locator} [locator]
   * @param {boolean} [thorough] The action may be repeated, so no sign is too costly to look for.
   */
  constructor(element, locator, thorough = false) {
    currentWatch?.end();
    this.#thorough = thorough;
    this.#unobservable = unobservableState(this.#roots, thorough);
    this.element = element;
    this.locator = locator;
    this.bounds = boundsOf(element);
    // Assume that input to a frame has an effect, since its inside cannot be seen from here.
    this.opaque = matchesSelector(element, "iframe, frame, embed, object");
    for (const type of HANDLED_EVENTS) this.on(type, (event) => this.#beginEvent(event));
    // Listen on every root, because these events do not leave their shadow root.
    for (const root of this.#roots) {
      this.on("invalid", (event) => (this.invalid ??= eventPath(event)[0]), root);
      this.on("formdata", () => (this.#sawFormData = true), root);
      for (const type of ["beforetoggle", "reset", "close", "play", "pause"])
        this.on(type, () => (this.changed = true), root);
      // Ignore a scroll of the document, which a link to "#" causes even without a handler.
      if (thorough) this.on("scroll", (event) => (this.changed ||= event.target !== document), root);
    }
    // Outside a handler, these are the page's own doing, such as an animation or a framework at work.
    if (thorough) this.on(EFFECT_EVENT, () => (this.changed ||= this.#handling));
    const navigation = Reflect.get(window, "navigation");
    if (navigation) this.on("navigate", (event) => (this.#navigate = event), navigation);
  }

  /**
   * @param {string} type
   * @param {(event: Event) => void} listener
   * @param {EventTarget} target
   */
  on(type, listener, target = window) {
    target.addEventListener(type, listener, { capture: true, signal: this.#ended.signal });
  }

  end() {
    if (this.#thorough) dispatchEvent(new Event(WATCH_END_EVENT));
    this.#ended.abort();
    this.#observer.disconnect();
    clearTimeout(this.#expiry);
    if (currentWatch === this) currentWatch = undefined;
  }

  /** Why the element is no longer the one that was named, or "". */
  whyGone() {
    const now = this.locator?.handle && resolveHandle(this.locator.handle);
    return typeof now === "string" ? now : native(this.element).isConnected ? "" : "element left the page";
  }

  /**
   * Checks the real target of the `first` event as it is dispatched. If it is wrong, the page gets
   * none of the events, since cancelling one does not stop the next. A finger's click is checked too.
   * @param {string} first
   * @param {boolean} [exclusive] Another control inside the element is a wrong target too.
   */
  guard(first, exclusive = false) {
    let decided = 0;
    let awaitsTap = false;
    this.guarded = true;
    /** @param {Event} event */
    const check = (event) => {
      if (!event.isTrusted) return;
      if (!decided && event.type === first) {
        decided = performance.now();
        const path = eventPath(event);
        const wrong = this.#wrongTarget(path, exclusive);
        this.blocked =
          this.whyGone() ||
          (wrong ? `receivesEvents check failed — element is obscured by ${previewElement(wrong)}` : "");
        this.seen.set(first, { event, path });
        awaitsTap = event instanceof PointerEvent && event.pointerType === "touch";
      } else if (awaitsTap && (event.type === "mousedown" || event.type === "click")) {
        // The browser aims these anew once the finger has lifted, at whatever is there or near by then.
        awaitsTap = false;
        this.#strayTarget = this.#wrongTarget(eventPath(event), exclusive);
      }
      const isWrong = this.blocked || this.#strayTarget;
      if (!isWrong || event.type === "pointermove" || performance.now() - decided > GESTURE_MS) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    };
    for (const type of first === "pointermove" ? [first] : POINTER_EVENTS) this.on(type, check);
  }

  /**
   * What an event with this path would operate in the element's place, if anything.
   * @param {Element[]} path
   * @param {boolean} exclusive
   */
  #wrongTarget(path, exclusive) {
    if (!path.includes(this.element) && !this.reaches(path[0])) return path[0];
    return exclusive ? innerTaker(this.element, path[0]) : null;
  }

  /**
   * Runs before the page's handlers, and has `endEvent` run after them.
   * @param {Event} event
   */
  #beginEvent(event) {
    const path = eventPath(event);
    if (event.type === "pointerdown" && !this.seen.has("pointerdown")) {
      // Discard what the hover changed, since it is no reaction to the press.
      this.#observer.takeRecords();
      this.changed = this.rearranged = false;
    }
    if (event.isTrusted) this.seen.set(event.type, { event, path });
    if (event.type === "input") {
      this.changed = true;
      this.edited.add(path[0]);
    }
    // Discard a timer set between the release and its click: Firefox sets one, and no page script runs there.
    const followsRelease = event.type === "click" && event.isTrusted && this.seen.has("mouseup");
    if (followsRelease && !this.#handling) this.#timers.poll();
    if (!this.#handling) this.#frames.poll();
    this.endEvent();
    this.#handling = true;
    addEventListener(event.type, () => this.endEvent(), { once: true, signal: this.#ended.signal });
  }

  /** Records what the handlers of the latest event scheduled. Call it once they have run. */
  endEvent() {
    const timer = this.#timers.poll();
    if (this.#handling) this.scheduled = this.#frames.poll() || timer || this.scheduled;
    else if (this.seen.size > 0) this.scheduledLater ||= timer;
    this.#handling = false;
  }

  /** @param {MutationRecord[]} records */
  #recordMutations(records) {
    for (const record of records) {
      if (this.reported && isLoadingNoise(record)) continue;
      this.changed = true;
      if (this.added.length < MAX_ADDED) this.added = [...this.added, ...record.addedNodes];
      this.rearranged ||= record.type === "childList";
    }
  }

  #willNavigate() {
    return willNavigate(this.seen, this.#navigate, this.#startUrl);
  }

  /** Whether anything shows that the page has reacted to the action. */
  hasActivity() {
    this.endEvent();
    this.#recordMutations(this.#observer.takeRecords());
    this.changed ||= !arraysEqual(unobservableState(this.#roots, this.#thorough), this.#unobservable);
    // Ignore a move to "#", which a link causes before its handler is attached.
    const moved = location.href !== this.#startUrl && !location.href.endsWith("#");
    return (
      this.opaque ||
      this.changed ||
      this.scheduled ||
      moved ||
      this.invalid !== undefined ||
      this.#willNavigate()
    );
  }

  /**
   * Builds the service's `Report`. Ends the watch, unless a retry may need to know what happens next.
   * @param {{linger?: boolean}} args
   * @param {Verdict} verdict
   */
  async report({ linger }, verdict = {}) {
    // If no effect shows yet, wait two tasks, since frameworks render in a task of their own.
    if (!this.blocked && !this.hasActivity()) await nextTask().then(nextTask);
    if (this.#sawFormData && !this.#willNavigate()) await afterPlannedNavigation();
    const alive = this.hasActivity();
    const stopped = wasSubmitStopped(this.seen, this.invalid) ? this.invalid : undefined;
    const refusal = stopped
      ? [{ kind: "no_change", message: `the form was not submitted: ${whyInvalid(stopped)}` }]
      : [];
    if (!linger || alive || this.blocked) this.end();
    this.reported = true;
    return {
      failure: this.#whyUndelivered(),
      ...verdict,
      blocked: this.blocked || undefined,
      alive,
      unchanged: !alive && !this.scheduledLater && arraysEqual(viewState(), this.#view),
      leaving: this.#willNavigate(),
      notices: [...(verdict.notices ?? []), ...refusal],
    };
  }

  #whyUndelivered() {
    const { element } = this;
    if (!this.guarded || this.blocked || this.opaque || !native(element).isConnected) return undefined;
    if (this.seen.size === 0)
      return matchesSelector(element, ":hover") ? undefined : "the element did not receive the pointer";
    const click = this.seen.get("mouseup");
    // A context menu opens at the press, under the pointer.
    if (this.seen.has("contextmenu")) return undefined;
    const isMissed = this.#strayTarget || (click && this.#wrongTarget(click.path, false));
    if (!isMissed || !isVisible(element)) return undefined;
    const now = boundsOf(element);
    if (Math.hypot(now.x - this.bounds.x, now.y - this.bounds.y) > 2)
      return "the element moved away between the press and the release; try again";
    const press = this.seen.get("pointerdown")?.event;
    // An element that the press has covered, as with a menu that it opens, has had its effect.
    const isUncovered = press instanceof MouseEvent && flatContains(element, elementAt(press.x, press.y));
    return this.#strayTarget && isUncovered
      ? `the browser would give the tap to ${previewElement(this.#strayTarget)}; use \`click\``
      : undefined;
  }

  /**
   * Waits `ms`, says whether the page has reacted by then, and ends the watch.
   * @param {number} ms
   */
  async waitForLateActivity(ms) {
    const early = this.scheduledLater;
    this.scheduledLater = false;
    // Wait for an animation frame too, because scroll events are only sent with one.
    const quiet = Promise.all([
      sleep(ms),
      document.hidden || Promise.race([new Promise(requestAnimationFrame), sleep(4 * ms)]),
    ]);
    // Discard the timers that were just set here.
    this.#timers.poll();
    await quiet;
    // An early timer counts only if the page does not keep setting timers anyway.
    const alive = this.hasActivity() || (early && !this.scheduledLater);
    this.end();
    return alive;
  }
}

/**
 * Starts to watch an action, and ends the previous watch.
 * @param {Element} element
 * @param {Locator} [locator]
 * @param {boolean} [thorough]
 */
export function startWatch(element, locator, thorough) {
  latestWatch = currentWatch = new ActionWatch(element, locator, thorough);
  return currentWatch;
}

/**
 * Starts to watch an action that has no target of its own.
 * @param {boolean} careful
 */
export function watchFocusedElement(careful) {
  startWatch(focusedElement() ?? document.documentElement, undefined, careful);
}

/** Starts to watch this document for the effects of an action in one of its frames. */
export function watchFromParentFrame() {
  startWatch(document.documentElement, undefined, true);
}

/**
 * Makes an entry point that verifies an action and reports on it. The entry point returns null if there
 * is no watch, which means that the action's document has been replaced.
 * @template A
 * @param {(watch: ActionWatch, args: A) => Promise<Verdict | void> | void} conclude
 * @returns {(args: A & {linger?: boolean}) => Promise<unknown>}
 */
export function endsAction(conclude) {
  return async (args) => {
    const watch = currentWatch;
    if (!watch) return null;
    try {
      return await watch.report(args, (watch.blocked ? undefined : await conclude(watch, args)) ?? {});
    } catch (error) {
      watch.end();
      throw error;
    }
  };
}

export const reportAction = endsAction(() => {});

/** @param {{ms: number}} args */
export function waitForLateActivity({ ms }) {
  return currentWatch?.waitForLateActivity(ms) ?? true;
}
