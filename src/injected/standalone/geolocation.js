// Gives the emulated position to a page that is no secure context, to which the browser refuses any.
// It runs in the page's own realm.

/** @param {string} position JSON with `latitude`, `longitude` and `accuracy`. */
export default function emulateGeolocation(position) {
  if (isSecureContext || !navigator.geolocation) return;
  const coords = {
    altitude: null,
    altitudeAccuracy: null,
    heading: null,
    speed: null,
    ...JSON.parse(position),
  };
  /** @param {(position: object) => void} callback */
  const answer = (callback) => setTimeout(() => callback({ coords, timestamp: Date.now() }));
  Object.assign(navigator.geolocation, {
    getCurrentPosition: (/** @type {(position: object) => void} */ callback) => void answer(callback),
    watchPosition: answer,
    clearWatch: (/** @type {number} */ id) => clearTimeout(id),
  });
}
