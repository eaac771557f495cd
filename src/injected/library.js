// What only the client libraries ask of a page.

/** Characters of an element's text in its description. */
const DESCRIBED_TEXT = 100;

/**
 * A library names an element again by its selector and its index, but not by the scope in which it
 * was found. So the index counts the matches of the whole document.
 * @param {{locator: Locator, all: boolean, wait: number}} args
 */
api.describe = ({ locator, all, wait }) =>
  waitFor(wait, () => {
    const found = all ? locateAll(locator) : [locate(locator) ?? []].flat();
    if (found.length === 0) return notFound();
    const everywhere = locator.scope ? locateAll({ ...locator, scope: undefined }) : found;
    const indices = new Map(everywhere.map((element, index) => [element, index]));
    return found.map((element, index) => ({
      tag: tagOf(element),
      text: [...String(READS.innerText(element, "")).slice(0, 2 * DESCRIBED_TEXT)].slice(0, DESCRIBED_TEXT).join(""),
      box: boundsOf(element),
      index: indices.get(element) ?? index,
    }));
  });

/** @param {{locator: Locator, what: string, attribute: string, wait: number}} args */
api.readOnceThere = ({ locator, what, attribute, wait }) =>
  waitFor(wait, () => {
    const element = locate(locator);
    return element ? READS[what](element, attribute) : notFound();
  });

/** @type {[RegExp, new (type: string, init: EventInit) => Event][]} */
const EVENT_CLASSES = [
  [/^pointer/, PointerEvent],
  [/^mouse|click$|^contextmenu$/, MouseEvent],
  [/^key/, KeyboardEvent],
  [/^wheel$/, WheelEvent],
];

/** @param {{locator: Locator, type: string, init: EventInit | null}} args */
api.dispatch = ({ locator, type, init }) => {
  const Kind = EVENT_CLASSES.find(([types]) => types.test(type))?.[1] ?? CustomEvent;
  locateNow(locator).dispatchEvent(new Kind(type, { bubbles: true, ...init }));
};

/**
 * Adds a script or a style sheet, and waits until it has loaded.
 * @param {{isScript: boolean, url?: string, content?: string}} args
 */
api.addTag = ({ isScript, url, content }) =>
  new Promise((resolve, reject) => {
    const tag = document.createElement(isScript ? "script" : url ? "link" : "style");
    if (url) Object.assign(tag, isScript ? { src: url } : { rel: "stylesheet", href: url });
    else tag.textContent = content ?? "";
    tag.addEventListener("load", () => resolve(null));
    tag.addEventListener("error", () => reject(new Refusal("script_error", `failed to load ${url}`)));
    (document.head ?? document.documentElement).append(tag);
    if (!url) resolve(null);
  });
