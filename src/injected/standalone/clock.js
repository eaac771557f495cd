// Replaces a document's Date and timers. It runs in the page's own realm.

/**
 * @typedef {{time: number, since: number, paused: boolean, fixed: number | null}} Setting
 * @typedef {{clock: Setting, advance?: {jump?: number, run?: number}}} Change
 * @typedef {{due: number, every?: number, callback: () => void}} Timer
 */

/** @type {any} */
const global = globalThis;

/**
 * Installs the clock if this document lacks it, then sets it.
 * @param {string} request JSON: the service's clock, and how far to move the timers first
 * @returns {Promise<void> | undefined}
 */
export default function fakeClock(request) {
  const key = Symbol.for("vibium.clock");
  if (!global[key]) Object.defineProperty(global, key, { value: install() });
  return global[key](JSON.parse(request));
}

/** Replaces the timers and dates, and returns the function that applies a `Change` to them. */
function install() {
  const realNow = Date.now;
  const realTicks = performance.now.bind(performance);
  const realTimeout = setTimeout.bind(global);
  const realClear = clearTimeout.bind(global);

  /** @type {Map<number, Timer>} */
  const timers = new Map();
  // Ids start high, to stay clear of the real timers that were set before the clock was installed.
  let lastId = 1e9;
  let alarm = 0;
  let alarmDue = Infinity;
  let firing = false;
  let paused = false;
  /** @type {number | null} */
  let fixed = null;
  // Timers count in ticks, which never go back. Both offsets are whole milliseconds.
  let baseTicks = 0;
  let baseRealTicks = 0;
  let dateOffset = realNow() - Math.floor(realTicks());

  const ticks = () => (paused ? baseTicks : baseTicks + Math.floor(realTicks() - baseRealTicks));
  const now = () => fixed ?? dateOffset + ticks();
  /** @param {boolean} pause */
  const setPaused = (pause) => {
    baseTicks = ticks();
    baseRealTicks = realTicks();
    paused = pause;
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

  const scheduleAlarm = () => {
    realClear(alarm);
    alarmDue = (paused ? undefined : earliest()?.[1].due) ?? Infinity;
    if (alarmDue === Infinity) return;
    alarm = realTimeout(() => {
      const next = earliest();
      if (next && next[1].due <= ticks()) fire(next);
      scheduleAlarm();
    }, alarmDue - ticks());
  };

  /**
   * @param {() => void} callback
   * @param {unknown} delay
   * @param {boolean} repeats
   */
  const add = (callback, delay, repeats = false) => {
    // Nested timers wait at least 1 ms, since a chain without delay would keep a run from ending.
    const wait = Math.max(Number(delay) | 0, repeats || firing ? 1 : 0);
    const due = ticks() + wait;
    timers.set(++lastId, { due, every: repeats ? wait : undefined, callback });
    if (due < alarmDue) scheduleAlarm();
    return lastId;
  };

  const channel = new MessageChannel();
  /** Lets the promises that a timer settled go on before the next timer fires. */
  const nextTask = () =>
    new Promise((resolve) => {
      channel.port1.addEventListener("message", resolve, { once: true });
      channel.port1.start();
      channel.port2.postMessage(0);
    });

  /** @param {NonNullable<Change["advance"]>} advance */
  const advanceTimers = async ({ jump, run }) => {
    setPaused(true);
    scheduleAlarm();
    const end = baseTicks + (jump ?? run ?? 0);
    if (jump) baseTicks = end;
    for (let next = earliest(); next && next[1].due <= end; next = earliest()) {
      baseTicks = Math.max(baseTicks, next[1].due);
      fire(next);
      firing = true;
      await nextTask();
    }
    firing = false;
    baseTicks = end;
  };

  /** @param {Setting} clock */
  const set = (clock) => {
    setPaused(clock.paused);
    fixed = clock.fixed;
    dateOffset = clock.time + (clock.paused ? 0 : realNow() - clock.since) - baseTicks;
    scheduleAlarm();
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
    advance ? advanceTimers(advance).then(() => set(clock)) : set(clock);
}

/**
 * Makes `Date`, `Intl.DateTimeFormat` and `Temporal` take the current time from `now`.
 * @param {() => number} now
 */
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
