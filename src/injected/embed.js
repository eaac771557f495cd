// Adds a frame to a stand-in document, which opens the storage that a site has when it is embedded there.

/**
 * @param {string} url
 * @returns {Promise<(Window | null)[]>} The frame's window, once it has loaded.
 */
function embed(url) {
  return new Promise((resolve) => {
    const frame = document.createElement("iframe");
    frame.onload = () => resolve([frame.contentWindow]);
    frame.src = url;
    document.documentElement.append(frame);
  });
}
