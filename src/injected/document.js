// Facts about the document as a whole.

api.title = () => document.title;

api.url = () => location.href;

api.frameName = () => window.name;

/** Differs between any two history entries. */
api.historyEntry = () => [documentId, location.href, Reflect.get(window, "navigation")?.currentEntry?.key].join(" ");

/** @returns {Promise<void> | undefined} */
api.loaded = () =>
  document.readyState === "complete"
    ? undefined
    : new Promise((resolve) => addEventListener("load", () => resolve(), { once: true }));

function wantsTrustedHtml() {
  try {
    document.createElement("template").innerHTML = "x";
    return false;
  } catch {
    return true;
  }
}

/** @param {string} html */
api.setContent = (html) => {
  // Before the document is emptied, since the page may allow no such policy.
  const policy = () => Reflect.get(window, "trustedTypes").createPolicy(`vibium-${Date.now()}`, { createHTML: String });
  const trusted = wantsTrustedHtml() ? policy().createHTML(html) : html;
  document.open();
  document.write(trusted);
  document.close();
  return api.loaded(null);
};

/** The viewport, and where it is on the whole page, in CSS pixels. */
api.metrics = () => {
  const root = document.scrollingElement ?? document.documentElement;
  return {
    viewport: { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight },
    page: { x: 0, y: 0, width: root?.scrollWidth ?? innerWidth, height: root?.scrollHeight ?? innerHeight },
    ratio: devicePixelRatio,
  };
};

/**
 * To paint what is out of view, the browser tells the page of a new size and then of the old one.
 * For the next `ms`, `guard-resizes.js` keeps that from the page.
 * @param {number} ms
 */
api.holdResizes = (ms) => void Reflect.set(globalThis, Symbol.for("vibium.resizesHeldUntil"), Date.now() + ms);

api.releaseResizes = async () => {
  await nextFrame().then(nextFrame);
  api.holdResizes(0);
};

/** @param {string} timeZone */
api.checkTimeZone = (timeZone) => {
  try {
    new Intl.DateTimeFormat("en", { timeZone });
  } catch {
    throw new Refusal("invalid_argument", `invalid timezone ${JSON.stringify(timeZone)}; use a name like Asia/Tokyo`);
  }
};
