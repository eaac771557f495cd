// Adds a frame to a placeholder document, to reach the partitioned storage that a site has when it is
// embedded in that document's site.

/**
 * @param {string} url
 * @returns {Promise<(Window | null)[]>} The frame's window, once it has loaded.
 */
export default function embed(url) {
  return new Promise((resolve) => {
    const frame = document.createElement("iframe");
    frame.onload = () => resolve([frame.contentWindow]);
    frame.src = url;
    document.documentElement.append(frame);
  });
}
