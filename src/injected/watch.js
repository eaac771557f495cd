// Follows one action: whether its input reached the target, and whether the page showed any sign of life.

const POINTER_EVENTS = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "dblclick"];
const HANDLED_EVENTS = [...POINTER_EVENTS, "keydown", "keyup", "input", "change", "submit", "drop"];

/** A watch that the service never comes back for ends by itself. */
const WATCH_MS = 60_000;

/** Events this long after a blocked press belong to somebody else, such as a person at the window. */
const GESTURE_MS = 5000;

/**
 * The action in flight.
 * @type {Watch | undefined}
 */
let watch;

class Watch {
  /** The document changed, or a control did. */
  changed = false;
  /** A handler set a timer. */
  scheduled = false;
  /** A timer was set soon after a handler ran, by it or by anything else. */
  scheduledLater = false;
  /** Nodes were added, removed or moved. */
  rearranged = false;
  /** Why the input was kept from the page. */
  blocked = "";
  /** @type {Seen} The latest trusted event of each type. */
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
  /** How many elements the locator matched before a tick. */
  matches = 0;
  /** A pointer is expected to go down and come up on the element. */
  guarded = false;
  /** Set once the first report is out; from then on, the page's own housekeeping does not count. */
  late = false;

  #ended = new AbortController();
  #expiry = setTimeout(() => this.end(), WATCH_MS);
  #timers = new IdGap(setTimeout, clearTimeout);
  /** A look makes the browser draw a frame, which would stand in the way of the input. So none comes before it. */
  #frames = new IdGap(requestAnimationFrame, cancelAnimationFrame);
  #handling = false;
  #roots = [document, ...shadowRootsIn(document), ...framedDocuments(document)];
  #observer = observeAll((records) => this.#mutated(records), this.#roots);
  #address = location.href;
  #view = viewState();
  #thorough;
  #silent;
  /** @type {Event | undefined} */
  #navigate;
  /** A form's data was collected, which is all that a script's `submit()` shows at first. */
  #collected = false;

  /**
   * @param {Element} element
   * @param {Locator} [locator]
   * @param {boolean} [thorough] The action may be repeated, so no sign is too costly to look for.
   */
  constructor(element, locator, thorough = false) {
    watch?.end();
    this.#thorough = thorough;
    this.#silent = silentState(this.#roots, thorough);
    this.element = element;
    this.locator = locator;
    this.bounds = boundsOf(element);
    // What the input does inside a frame cannot be seen from here, so it may well do something.
    this.opaque = isMatch(element, "iframe, frame, embed, object");
    for (const type of HANDLED_EVENTS) this.on(type, (event) => this.#begin(event));
    // These do not leave their shadow root.
    for (const root of this.#roots) {
      this.on("invalid", (event) => (this.invalid ??= pathOf(event)[0]), root);
      this.on("formdata", () => (this.#collected = true), root);
      for (const type of ["beforetoggle", "reset", "close", "play", "pause"])
        this.on(type, () => (this.changed = true), root);
      // A link to "#" scrolls the page itself, wired up or not.
      if (thorough) this.on("scroll", (event) => (this.changed ||= event.target !== document), root);
    }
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
    this.#ended.abort();
    this.#observer.disconnect();
    clearTimeout(this.#expiry);
    if (watch === this) watch = undefined;
  }

  /** Why the element is no longer the one that was named, or "". */
  whyGone() {
    const now = this.locator?.handle && recall(this.locator.handle);
    return typeof now === "string" ? now : this.element.isConnected ? "" : "element left the page";
  }

  /**
   * Checks the real target of the `first` event as it is dispatched. If it is wrong, the page gets
   * none of the events, since cancelling one does not stop the next.
   * @param {string} first
   */
  guard(first) {
    let decided = 0;
    this.guarded = true;
    /** @param {Event} event */
    const check = (event) => {
      if (!event.isTrusted) return;
      if (!decided && event.type === first) {
        decided = performance.now();
        const path = pathOf(event);
        const hit = path.includes(this.element) || reaches(this.element, path[0]);
        this.blocked =
          this.whyGone() ||
          (hit ? "" : `receivesEvents check failed — element is obscured by ${sketch(path[0])}`);
        this.seen.set(first, { event, path });
      }
      if (!this.blocked || event.type === "pointermove" || performance.now() - decided > GESTURE_MS) return;
      event.preventDefault();
      event.stopImmediatePropagation();
    };
    for (const type of first === "pointermove" ? [first] : POINTER_EVENTS) this.on(type, check);
  }

  /**
   * Runs before the page's handlers, and has `finish` run after them.
   * @param {Event} event
   */
  #begin(event) {
    const path = pathOf(event);
    if (event.type === "pointerdown" && !this.seen.has("pointerdown")) {
      // What the pointer's arrival changed is no answer to the press.
      this.#observer.takeRecords();
      this.changed = this.rearranged = false;
    }
    if (event.isTrusted) this.seen.set(event.type, { event, path });
    if (event.type === "input") {
      this.changed = true;
      this.edited.add(path[0]);
    }
    // No script of the page's runs between the release and its click, but Firefox sets a timer there.
    const followsRelease = event.type === "click" && event.isTrusted && this.seen.has("mouseup");
    if (followsRelease && !this.#handling) this.#timers.look();
    if (!this.#handling) this.#frames.look();
    this.finish();
    this.#handling = true;
    addEventListener(event.type, () => this.finish(), { once: true, signal: this.#ended.signal });
  }

  /** The handlers of the latest event have run. */
  finish() {
    const timer = this.#timers.look();
    if (this.#handling) this.scheduled = this.#frames.look() || timer || this.scheduled;
    else if (this.seen.size > 0) this.scheduledLater ||= timer;
    this.#handling = false;
  }

  /** @param {MutationRecord[]} records */
  #mutated(records) {
    for (const record of records) {
      if (this.late && isHousekeeping(record)) continue;
      this.changed = true;
      this.rearranged ||= record.type === "childList";
    }
  }

  #leaving() {
    return isLeaving(this.seen, this.#navigate, this.#address);
  }

  /** Whether anything shows that the page has taken the action up. */
  alive() {
    this.finish();
    this.#mutated(this.#observer.takeRecords());
    this.changed ||= !isSame(silentState(this.#roots, this.#thorough), this.#silent);
    // A link to "#" is what a button looks like before it is wired up.
    const moved = location.href !== this.#address && !location.href.endsWith("#");
    return (
      this.opaque || this.changed || this.scheduled || moved || this.invalid !== undefined || this.#leaving()
    );
  }

  /**
   * The service's `Report`. Ends the watch, unless a retry may need to know what happens next.
   * @param {{linger?: boolean}} args
   * @param {{failure?: string, reformatted?: string}} verdict
   */
  async report({ linger }, verdict = {}) {
    // Frameworks draw in a task of their own. An effect that shows already pays nothing for that.
    if (!this.blocked && !this.alive()) await nextTask().then(nextTask);
    if (this.#collected && !this.#leaving()) await afterPlannedNavigation();
    const alive = this.alive();
    const stopped = this.seen.has("click") && !this.seen.has("submit") ? this.invalid : undefined;
    if (!linger || alive || this.blocked) this.end();
    this.late = true;
    return {
      failure: this.#undelivered(),
      ...verdict,
      blocked: this.blocked || undefined,
      alive,
      unchanged: !alive && !this.scheduledLater && isSame(viewState(), this.#view),
      leaving: this.#leaving(),
      invalid: stopped && whyInvalid(stopped),
    };
  }

  #undelivered() {
    const { element } = this;
    if (!this.guarded || this.blocked || this.opaque || !element.isConnected) return undefined;
    if (this.seen.size === 0)
      return isMatch(element, ":hover") ? undefined : "the element did not receive the pointer";
    const click = this.seen.get("mouseup");
    if (!click || click.path.includes(element) || reaches(element, click.path[0]) || !isVisible(element))
      return undefined;
    const now = boundsOf(element);
    const shifted = Math.hypot(now.x - this.bounds.x, now.y - this.bounds.y) > 2;
    return shifted ? "the element moved away between the press and the release; try again" : undefined;
  }

  /**
   * Waits up to `ms` for a late sign of life, and ends the watch.
   * @param {number} ms
   */
  async stirs(ms) {
    const early = this.scheduledLater;
    this.scheduledLater = false;
    // A scroll is told only with a frame.
    const quiet = Promise.all([pause(ms), document.hidden || Promise.race([new Promise(requestAnimationFrame), pause(4 * ms)])]);
    // That timer was ours.
    this.#timers.look();
    await quiet;
    // A page that keeps setting timers by itself explains the early one.
    const alive = this.alive() || (early && !this.scheduledLater);
    this.end();
    return alive;
  }
}

/**
 * Starts to watch an action that has no target of its own.
 * @param {boolean} careful
 */
api.watch = (careful) => void (watch = new Watch(focusedElement() ?? document.documentElement, undefined, careful));

/**
 * Makes an entry point that ends an action. If the watch is gone, so is the document that had it.
 * @template A
 * @param {(watch: Watch, args: A) => Promise<{failure?: string, reformatted?: string} | void> | void} conclude
 * @returns {(args: A & {linger?: boolean}) => Promise<unknown>}
 */
function concluding(conclude) {
  return async (args) => {
    const current = watch;
    if (!current) return null;
    try {
      return await current.report(args, (current.blocked ? undefined : await conclude(current, args)) ?? {});
    } catch (error) {
      current.end();
      throw error;
    }
  };
}

api.report = concluding(() => {});

/** Starts to watch for what an action in one of this document's frames does here. */
api.watchAround = () => void (watch = new Watch(document.documentElement, undefined, true));

/** @param {{ms: number}} args */
api.stirs = ({ ms }) => watch?.stirs(ms) ?? true;
