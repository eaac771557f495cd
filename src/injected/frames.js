// Frames as their parent sees them.

/**
 * @param {Element} element
 * @returns {element is HTMLIFrameElement}
 */
function isFrame(element) {
  return tagOf(element) === "iframe" || tagOf(element) === "frame";
}

/**
 * Where a frame's own viewport lies in ours, and by how much it is scaled.
 * @param {HTMLIFrameElement} frame
 */
function frameBox(frame) {
  const box = frame.getBoundingClientRect();
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  const scale = frame.offsetWidth > 0 ? box.width / frame.offsetWidth : 1;
  const x = box.x + (frame.clientLeft + parseFloat(paddingLeft)) * scale;
  const y = box.y + (frame.clientTop + parseFloat(paddingTop)) * scale;
  return { x, y, width: frame.clientWidth * scale, height: frame.clientHeight * scale, scale };
}

/** For each frame, its slot and then its window, which the service receives as a context id. */
api.frameWindows = () => {
  const frames = [document, ...shadowRootsIn(document)].flatMap((root) => [
    ...root.querySelectorAll("iframe, frame"),
  ]);
  return frames.filter(isFrame).map((frame) => [pin(frame).slot, frame.contentWindow]);
};

/** @param {number} slot */
function frameIn(slot) {
  const frame = recall({ document: documentId, slot });
  if (typeof frame === "string" || !isFrame(frame))
    throw new Refusal("stale_ref", "its frame has left the page");
  return frame;
}

/** @param {{slot: number}} args */
api.frameBox = ({ slot }) => frameBox(frameIn(slot));

/**
 * Brings a point of a frame's viewport into ours, and checks that nothing of ours covers it.
 * @param {Point & {slot: number, wait: number}} args
 */
api.throughFrame = ({ slot, x, y, wait }) => {
  let scrolled = false;
  return waitFor(wait, async () => {
    const frame = frameIn(slot);
    if (!isVisible(frame)) return failed("visible", `its frame is hidden (${whyHidden(frame)})`);
    if (await isMoving(frame, false)) return failed("stable", "its frame is moving");
    const ours = () => {
      const box = frameBox(frame);
      return { x: box.x + x * box.scale, y: box.y + y * box.scale };
    };
    const isClear = () => elementAt(ours().x, ours().y) === frame;
    if (!isClear() && !scrolled) {
      scrolled = true;
      frame.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
      if (!isClear()) scrollBy({ top: ours().y - innerHeight / 2, behavior: "instant" });
      // The browser routes input to a frame by what it last drew.
      await nextFrame().then(nextFrame);
    }
    return isClear() ? ours() : obscured(frame, ours());
  });
};
