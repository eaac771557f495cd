// Writes web storage. It also runs as a preload script, to report storage before a page unloads.

/**
 * With a function, calls it with the storage whenever the tab's document is about to go.
 * With JSON text, replaces the areas that it names.
 * @param {((report: string) => void) | string} request
 */
export default function webStorage(request) {
  /** @param {Storage} area */
  const items = (area) => {
    const found = Object.create(null);
    for (let index = 0; index < area.length; index++) {
      const key = area.key(index) ?? "";
      found[key] = area.getItem(key);
    }
    return found;
  };
  const read = () => {
    try {
      const origin = location.protocol === "file:" ? "file://" : self.origin;
      return JSON.stringify({ origin, local: items(localStorage), session: items(sessionStorage) });
    } catch {
      // A document with an opaque origin has no storage.
      return "null";
    }
  };
  /**
   * @param {Storage} area
   * @param {Record<string, string> | null} wanted
   */
  const replace = (area, wanted) => {
    if (!wanted) return;
    area.clear();
    for (const [key, value] of Object.entries(wanted)) area.setItem(key, value);
  };

  if (typeof request === "function") {
    if (window !== top) return;
    // By the time of pagehide, the browser may already have stopped listening to this document.
    addEventListener("beforeunload", () => request(read()));
    // A document that has no body yet gets no beforeunload.
    Reflect.get(window, "navigation")?.addEventListener("navigate", () => {
      if (!document.body) request(read());
    });
  } else {
    const { local, session } = JSON.parse(request);
    replace(localStorage, local);
    replace(sessionStorage, session);
  }
}
