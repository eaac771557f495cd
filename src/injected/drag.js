// Where a drag ends, and whether the target took it.

/** @param {Watch} current */
function watchDrag(current) {
  for (const type of ["dragstart", "dragend"])
    current.on(type, (event) => current.seen.set(type, { event, path: pathOf(event) }));
}

/**
 * Where to let go. What is dragged may cover the target, so that is not checked.
 * @param {{locator: Locator}} args
 */
api.dropPoint = ({ locator }) => {
  // Dragging rearranges rows, so a ref stands for its node from here on.
  const target = (locator.handle && slots.get(locator.handle.slot)?.node.deref()) ?? locateNow(locator);
  /** @param {Point} spot */
  const isOver = ({ x, y }) => rootOf(target).elementsFromPoint(x, y).includes(target);
  const [middle] = spotsOf(target);
  if (!middle || !isOver(middle))
    target.scrollIntoView({ block: "center", inline: "center", behavior: "instant" });
  const spots = spotsOf(target);
  if (spots.length === 0) throw new Refusal("not_actionable", "the target is no longer visible");
  if (watch) {
    const destination = { target, entered: false };
    watch.destination = destination;
    for (const type of ["dragenter", "dragover"])
      watch.on(type, (event) => (destination.entered ||= pathOf(event).includes(target)));
  }
  return spots.find(({ x, y }) => flatContains(target, elementAt(x, y))) ?? spots.find(isOver) ?? spots[0];
};

api.dropped = concluding(async (current, /** @type {{across: boolean}} */ { across }) => {
  // The pointer does not come up where it went down.
  current.guarded = false;
  if (!current.seen.has("dragstart")) return {};
  await waitFor(SETTLE_MS, () => current.seen.has("dragend") || current.seen.has("drop") || notFound());
  current.changed ||= current.seen.has("drop");
  // A drop in another frame shows here only in how the drag ended.
  const end = current.seen.get("dragend")?.event;
  if (across && end instanceof DragEvent && end.dataTransfer?.dropEffect !== "none") return {};
  const [drop, { destination }] = [current.seen.get("drop"), current];
  if (drop && destination && !across && !drop.path.includes(destination.target)) {
    // A sortable list puts the dragged element, or a stand-in, where the target was.
    const sorted = current.rearranged && (destination.entered || drop.path.includes(current.element));
    if (!sorted) return { failure: `the drop landed on ${sketch(drop.path[0])}, not on the target` };
  }
  // Sortable lists move the element while it is dragged, and need no drop.
  return current.seen.has("drop") || current.rearranged
    ? {}
    : { failure: "the target did not accept the drop" };
});
