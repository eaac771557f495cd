// Waits out the scrolling that goes on after a finger has lifted.

const QUIET_MS = 120;

/** Some pages scroll by themselves all the time. */
const PATIENCE_MS = 3000;

/** @returns {Promise<void>} Resolves once nothing in the document has scrolled for a moment. */
export default async function scrollEnd() {
  const deadline = performance.now() + PATIENCE_MS;
  let hasScrolled = true;
  const note = () => (hasScrolled = true);
  addEventListener("scroll", note, true);
  while (hasScrolled && performance.now() < deadline) {
    hasScrolled = false;
    await new Promise((resolve) => setTimeout(resolve, QUIET_MS));
    // Scroll events come with frames, of which a busy machine may have drawn none meanwhile.
    if (!document.hidden) await new Promise((resolve) => requestAnimationFrame(resolve));
  }
  removeEventListener("scroll", note, true);
}
