// A preload script that puts restored items into session storage before the page's scripts run.

/** @param {string} seed JSON */
export default function seedSessionStorage(seed) {
  const { origin, items } = JSON.parse(seed);
  if (window !== top || origin !== (location.protocol === "file:" ? "file://" : self.origin)) return;
  for (const [key, value] of Object.entries(items)) sessionStorage.setItem(key, value);
}
