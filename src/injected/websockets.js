// Reports a page's WebSockets. It runs in the page's own realm, once for each document.

/** @param {(report: string) => void} channel */
function watchWebSockets(channel) {
  const mark = Symbol.for("vibium.websockets");
  if (Reflect.has(WebSocket, mark)) return;
  /** @param {unknown} data */
  const asText = (data) => (typeof data === "string" ? data : "[binary]");

  globalThis.WebSocket = class WebSocket extends globalThis.WebSocket {
    // A library keeps its sockets across navigations, so a count would repeat itself.
    #id = crypto.getRandomValues(new Uint32Array(1))[0];

    /** @param {ConstructorParameters<typeof globalThis.WebSocket>} args */
    constructor(...args) {
      super(...args);
      this.#report("created", { url: this.url });
      this.addEventListener("message", ({ data }) => this.#report("message", { data: asText(data), direction: "received" }));
      this.addEventListener("close", ({ code, reason }) => this.#report("closed", { code, reason }));
    }

    /** @param {Parameters<globalThis.WebSocket["send"]>[0]} data */
    send(data) {
      super.send(data);
      this.#report("message", { data: asText(data), direction: "sent" });
    }

    /**
     * @param {string} event
     * @param {object} details
     */
    #report(event, details) {
      channel(JSON.stringify({ event, id: this.#id, ...details }));
    }
  };
  Reflect.defineProperty(WebSocket, mark, {});
}
