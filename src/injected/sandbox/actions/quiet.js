// Waits until the page has finished reacting to an action.

import { shadowRootsIn } from "../dom/traversal.js";
import { observeAll, sleep } from "../waiting.js";
import { framedDocuments, isLoadingNoise } from "./activity.js";
import { takeLatestWatch } from "./watch.js";

/** How long nothing may have changed. */
const QUIET_MS = 100;

/** How long a timer that the action's handlers set is waited for: a debounce takes up to half a second. */
const TIMER_MS = 650;

/** The same, where nothing else has come of the action, so that "no changes" is not said too soon. */
const SOLE_TIMER_MS = 1500;

const POLL_MS = 20;

function isAnimating() {
  return document.getAnimations().some((animation) => {
    const { endTime, localTime } = animation.effect?.getComputedTiming() ?? {};
    // A spinner or a countdown is no reaction that will soon be over.
    return animation.playState === "running" && Number(endTime) - Number(localTime) < 1000;
  });
}

/**
 * Says whether the document came to rest within `wait` milliseconds.
 * @param {{wait: number, isMain: boolean}} args A frame is waited for only if the action was in it.
 */
export async function waitUntilQuiet({ wait, isMain }) {
  const watch = takeLatestWatch();
  if (!watch && !isMain) return true;
  const started = performance.now();
  /** @type {number | undefined} */
  let changed;
  const observer = observeAll(
    (records) => records.every(isLoadingNoise) || (changed = performance.now()),
    [document, ...shadowRootsIn(document), ...(watch ? framedDocuments(document) : [])],
  );
  const timerPatience = () => {
    if (!watch?.scheduled) return 0;
    return watch.changed || changed !== undefined ? TIMER_MS : SOLE_TIMER_MS;
  };
  try {
    for (let now = started; now - started < wait; now = performance.now()) {
      if (now - (changed ?? started) >= QUIET_MS && now - started >= timerPatience() && !isAnimating())
        return true;
      await sleep(POLL_MS);
    }
    return false;
  } finally {
    observer.disconnect();
  }
}
