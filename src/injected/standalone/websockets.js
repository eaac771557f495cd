// Reports a page's WebSockets. It runs in the page's own realm, once for each document.

/** @param {(report: string) => void} channel */
export default function watchWebSockets(channel) {
  const mark = Symbol.for("vibium.websockets");
  if (Reflect.has(globalThis.WebSocket, mark)) return;
  /** @param {unknown} data */
  const asText = (data) => (typeof data === "string" ? data : "[binary]");

  // Pages can read the class's name. A bare `WebSocket` in this file would make the bundler change it.
  globalThis.WebSocket = class WebSocket extends globalThis.WebSocket {
    // The id is random: a library keeps its sockets across navigations, where a counter would restart.
    #id = crypto.getRandomValues(new Uint32Array(1))[0];

    /** @param {ConstructorParameters<typeof globalThis.WebSocket>} args */
    constructor(...args) {
      super(...args);
      this.#report("created", { url: String(args[0]) });
      this.addEventListener("message", ({ data }) =>
        this.#report("message", { data: asText(data), direction: "received" }),
      );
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
  Reflect.defineProperty(globalThis.WebSocket, mark, {});
}
