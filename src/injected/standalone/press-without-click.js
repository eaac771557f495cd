// Keeps a long press from ending in a click. A phone's browser sends none, but Chrome takes an automated
// touch for a tap however long it lasts.

/** The listeners stay if the press lands in a frame, and must then leave the next tap alone. */
const LONGEST_TAP_MS = 400;

/** Applies to the next touch in this document. */
export default function pressWithoutClick() {
  const options = { capture: true, once: true, passive: false };
  let began = Infinity;
  addEventListener("touchstart", (event) => (began = event.timeStamp), options);
  addEventListener("touchend", (event) => event.timeStamp - began > LONGEST_TAP_MS && event.preventDefault(), options);
}
