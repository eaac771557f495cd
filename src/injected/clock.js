// Replaces a document's Date and timers. It stands alone, because it runs in the page's own realm.

/**
 * Installs the clock if this document lacks it, then sets it.
 * @param {string} request JSON: the service's clock, and how far to move the timers first
 * @returns {Promise<void> | undefined}
 */
function fakeClock(request) {
  /**
   * @typedef {{time: number, since: number, paused: boolean, fixed: number | null}} Setting
   * @typedef {{clock: Setting, advance?: {jump?: number, run?: number}}} Change
   * @typedef {{due: number, every?: number, callback: () => void}} Timer
   */
  const key = Symbol.for("vibium.clock");
  /** @type {any} */
  const global = globalThis;
  if (!global[key]) Object.defineProperty(global, key, { value: install() });
  return global[key](JSON.parse(request));

  function install() {
    const realNow = Date.now;
    const realTicks = performance.now.bind(performance);
    const realTimeout = setTimeout.bind(global);
    const realClear = clearTimeout.bind(global);

    /** @type {Map<number, Timer>} */
    const timers = new Map();
    // Far from the ids of real timers that were set before the clock came.
    let lastId = 1e9;
    let alarm = 0;
    let alarmDue = Infinity;
    let firing = false;
    let paused = false;
    /** @type {number | null} */
    let fixed = null;
    // Timers count in ticks, which never go back. Both offsets are whole milliseconds.
    let heldTicks = 0;
    let heldAt = 0;
    let dateOffset = realNow() - Math.floor(realTicks());

    const ticks = () => (paused ? heldTicks : heldTicks + Math.floor(realTicks() - heldAt));
    const now = () => fixed ?? dateOffset + ticks();
    /** @param {boolean} pause */
    const hold = (pause) => {
      [heldTicks, heldAt, paused] = [ticks(), realTicks(), pause];
    };

    const earliest = () => {
      let first;
      for (const entry of timers) if (!first || entry[1].due < first[1].due) first = entry;
      return first;
    };

    /** @param {[number, Timer]} entry */
    const fire = ([id, timer]) => {
      if (timer.every) timer.due = ticks() + timer.every;
      else timers.delete(id);
      firing = true;
      try {
        timer.callback();
      } catch (error) {
        reportError(error);
      }
      firing = false;
    };

    const arm = () => {
      realClear(alarm);
      alarmDue = (paused ? undefined : earliest()?.[1].due) ?? Infinity;
      if (alarmDue === Infinity) return;
      alarm = realTimeout(() => {
        const next = earliest();
        if (next && next[1].due <= ticks()) fire(next);
        arm();
      }, alarmDue - ticks());
    };

    /**
     * @param {() => void} callback
     * @param {unknown} delay
     * @param {boolean} repeats
     */
    const add = (callback, delay, repeats = false) => {
      // A chain of timers without delay would keep a run from ever reaching its end.
      const wait = Math.max(Number(delay) | 0, repeats || firing ? 1 : 0);
      const due = ticks() + wait;
      timers.set(++lastId, { due, every: repeats ? wait : undefined, callback });
      if (due < alarmDue) arm();
      return lastId;
    };

    /** Lets the promises that a timer settled go on before the next one fires. */
    const channel = new MessageChannel();
    const nextTask = () =>
      new Promise((resolve) => {
        channel.port1.addEventListener("message", resolve, { once: true });
        channel.port1.start();
        channel.port2.postMessage(0);
      });

    /** @param {NonNullable<Change["advance"]>} advance */
    const move = async ({ jump, run }) => {
      hold(true);
      arm();
      const end = heldTicks + (jump ?? run ?? 0);
      if (jump) heldTicks = end;
      for (let next = earliest(); next && next[1].due <= end; next = earliest()) {
        heldTicks = Math.max(heldTicks, next[1].due);
        fire(next);
        firing = true;
        await nextTask();
      }
      firing = false;
      heldTicks = end;
    };

    /** @param {Setting} clock */
    const set = (clock) => {
      hold(clock.paused);
      fixed = clock.fixed;
      dateOffset = clock.time + (clock.paused ? 0 : realNow() - clock.since) - heldTicks;
      arm();
    };

    /** @param {boolean} repeats */
    const timerSetter =
      (repeats) =>
      (/** @type {unknown} */ handler, /** @type {unknown} */ delay, /** @type {unknown[]} */ ...args) =>
        add(
          () => (typeof handler === "function" ? handler.apply(global, args) : global.eval(`${handler}`)),
          delay,
          repeats,
        );
    global.setTimeout = timerSetter(false);
    global.setInterval = timerSetter(true);
    global.requestAnimationFrame = (/** @type {FrameRequestCallback} */ callback) =>
      add(() => callback(ticks()), 16 - (ticks() % 16));
    global.requestIdleCallback = (/** @type {IdleRequestCallback} */ callback) =>
      add(() => callback({ didTimeout: false, timeRemaining: () => 50 }), 1);
    for (const name of ["clearTimeout", "clearInterval", "cancelAnimationFrame", "cancelIdleCallback"]) {
      const real = global[name]?.bind(global);
      global[name] = (/** @type {unknown} */ id) => void (timers.delete(Number(id)) || real?.(id));
    }
    performance.now = ticks;
    replaceDates(now);

    return (/** @type {Change} */ { clock, advance }) =>
      advance ? move(advance).then(() => set(clock)) : set(clock);
  }

  /** @param {() => number} now */
  function replaceDates(now) {
    global.Date = new Proxy(Date, {
      construct: (real, args, kind) => Reflect.construct(real, args.length ? args : [now()], kind),
      apply: (real) => new real(now()).toString(),
    });
    Date.now = now;
    Date.prototype.constructor = Date;

    const formats = Intl.DateTimeFormat.prototype;
    const toParts = formats.formatToParts;
    const formatter = Object.getOwnPropertyDescriptor(formats, "format")?.get;
    formats.formatToParts = function (date) {
      return toParts.call(this, date ?? now());
    };
    Object.defineProperty(formats, "format", {
      get() {
        const format = formatter?.call(this);
        return (/** @type {unknown} */ date) => format(date ?? now());
      },
    });

    const temporal = global.Temporal;
    if (!temporal) return;
    const instant = () => temporal.Instant.fromEpochMilliseconds(now());
    const zoned = (zone = temporal.Now.timeZoneId()) => instant().toZonedDateTimeISO(zone);
    Object.assign(temporal.Now, { instant, zonedDateTimeISO: zoned });
    for (const kind of ["Date", "Time", "DateTime"]) {
      temporal.Now[`plain${kind}ISO`] = (/** @type {string} */ zone) => zoned(zone)[`toPlain${kind}`]();
    }
  }
}
