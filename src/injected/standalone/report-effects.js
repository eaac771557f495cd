// Tells the sandbox when the page does something that leaves no trace in the document, so that an action
// with such an effect is not repeated. It runs in the page's own realm, and undoes itself with the watch.

/** The event that this script sends on the window for each effect. */
export const EFFECT_EVENT = "vibium:effect";

/** The event on the window at which this script takes itself out. */
export const WATCH_END_EVENT = "vibium:watch-end";

export default function reportEffects() {
  const drawing = "clearRect drawImage fill fillRect fillText putImageData stroke strokeRect strokeText";
  const rendering = "clear drawArrays drawArraysInstanced drawElements drawElementsInstanced";
  const methods = {
    BroadcastChannel: "postMessage",
    CanvasRenderingContext2D: drawing,
    Clipboard: "write writeText",
    GPUQueue: "submit",
    IDBDatabase: "transaction",
    IDBFactory: "open deleteDatabase",
    MessagePort: "postMessage",
    OffscreenCanvasRenderingContext2D: drawing,
    RTCDataChannel: "send",
    Scheduler: "postTask",
    ServiceWorker: "postMessage",
    WebGL2RenderingContext: rendering,
    WebGLRenderingContext: rendering,
    WebSocket: "send",
    Worker: "postMessage",
  };
  /** @type {ProxyHandler<Function>} */
  const reporting = {
    apply(method, receiver, args) {
      // A page's own `Event` or `dispatchEvent` may have taken the place of the global one.
      const effect = document.createEvent("Event");
      effect.initEvent(EFFECT_EVENT);
      EventTarget.prototype.dispatchEvent.call(window, effect);
      return Reflect.apply(method, receiver, args);
    },
  };
  for (const [className, names] of Object.entries(methods)) {
    const prototype = Reflect.get(window, className)?.prototype;
    for (const name of names.split(" ")) {
      const method = prototype?.[name];
      if (typeof method !== "function") continue;
      const proxy = (prototype[name] = new Proxy(method, reporting));
      const restore = () => prototype[name] === proxy && (prototype[name] = method);
      EventTarget.prototype.addEventListener.call(window, WATCH_END_EVENT, restore, { once: true });
    }
  }
}
