// Whether an element is ready for an action, and where a pointer reaches it.

/** @typedef {{x: number, y: number}} Point */

/** Where in a box to try, as fractions of its size: the middle first. */
const SPOTS = [
  [0.5, 0.5],
  [0.25, 0.5],
  [0.75, 0.5],
  [0.5, 0.2],
  [0.5, 0.8],
  [0.05, 0.5],
  [0.95, 0.5],
];

/**
 * @typedef {object} Needs What a kind of action asks for, besides a visible element.
 * @property {(element: Element) => Element} [target] From the named element to the one acted on.
 * @property {boolean} [enabled]
 * @property {boolean} [editable]
 * @property {boolean} [keyed] What takes keys and holds no text need not be editable.
 * @property {boolean} [pointer] It is still and uncovered.
 * @property {string} [guard] The event whose real target is checked.
 * @property {(watch: Watch) => void} [prepare]
 */

/** @type {Record<string, Needs>} */
const NEEDS = {
  click: { enabled: true, pointer: true, guard: "pointerdown" },
  drag: { pointer: true, guard: "pointerdown", prepare: watchDrag },
  upload: { enabled: true, pointer: true, guard: "pointerdown", prepare: interceptFileDialog },
  hover: { pointer: true, guard: "pointermove" },
  tick: { target: tickBoxFor, enabled: true, pointer: true, guard: "pointerdown", prepare: countMatches },
  edit: { target: fieldFor, enabled: true, editable: true, pointer: true },
  type: { target: fieldFor, enabled: true, editable: true, keyed: true, pointer: true },
  choose: { target: chooserFor, enabled: true, pointer: true },
  focus: { target: (element) => innerControl(element, isInteractive), enabled: true },
};

/**
 * @param {string} check
 * @param {string} reason
 */
const failed = (check, reason) => new Obstacle(`${check} check failed — ${reason}`);

const notDefined = () => new Obstacle("the page has not defined this custom element");

/**
 * Whether a pointer on `hit` operates `element`.
 * @param {Element} element
 * @param {Element | null} hit
 */
function reaches(element, hit) {
  if (flatContains(element, hit)) return true;
  const host = /** @type {ShadowRoot} */ (rootOf(element)).host;
  // A point on slotted text is reported as the host, though events pass through the slot.
  if (
    host &&
    hit === host &&
    element.querySelector("slot") &&
    getComputedStyle(element).pointerEvents !== "none"
  )
    return true;
  // A link inside a label takes the click for itself.
  const taker = flatClosest(hit, (each) => isMatch(each, "label, a[href], button, input, select, textarea"));
  return taker instanceof HTMLLabelElement && taker.control === element;
}

/**
 * Whether `hit` is part of the field's own widget, such as a placeholder drawn over it.
 * @param {Element} field
 * @param {Element | null} hit
 */
function decorates(field, hit) {
  const parent = flatParent(field);
  const wrapper = [parent, parent && flatParent(parent)].find((each) => each && flatContains(each, hit));
  if (!hit || !wrapper || wrapper === document.body || wrapper === document.documentElement) return false;
  const floats =
    flatClosest(hit, (each) => each === wrapper || getComputedStyle(each).position === "fixed") !== wrapper;
  return (
    !floats && wrapper.getBoundingClientRect().height < 3 * Math.max(field.getBoundingClientRect().height, 20)
  );
}

/**
 * The points of `element` that lie in the viewport.
 * @param {Element} element
 * @returns {Point[]}
 */
function spotsOf(element) {
  return boxesOf(element).flatMap((box) => {
    const left = Math.max(box.left, 0);
    const top = Math.max(box.top, 0);
    const width = Math.min(box.right, innerWidth) - left;
    const height = Math.min(box.bottom, innerHeight) - top;
    if (width < 1 || height < 1) return [];
    return SPOTS.map(([across, down]) => ({
      x: Math.floor(left + width * across),
      y: Math.floor(top + height * down),
    }));
  });
}

/**
 * @param {Element} element
 * @param {Point | undefined} spot
 */
function obscured(element, spot) {
  const hit = spot && elementAt(spot.x, spot.y);
  if (!hit) return failed("receivesEvents", "element is outside the viewport");
  if (getComputedStyle(element).pointerEvents === "none")
    return failed("receivesEvents", "element has pointer-events: none");
  // The banner as a whole says more than the word in it that happens to be in the way.
  const layer = flatClosest(hit, (each) => /fixed|sticky|absolute/.test(getComputedStyle(each).position));
  return failed(
    "receivesEvents",
    `element is obscured by ${sketch(layer && !flatContains(layer, element) ? layer : hit)}`,
  );
}

/**
 * Whether `element` moves. That takes frames to tell, so it is measured only where an animation
 * runs, where a script has placed something, or if `always`.
 * @param {Element} element
 * @param {boolean} always
 */
async function isMoving(element, always) {
  const suspect = flatClosest(element, (each) => {
    const placed = /(^|[\s;])(transform|translate|left|top|right|bottom)\s*:/.test(
      each.getAttribute("style") ?? "",
    );
    return placed || each.getAnimations().some(movesThings);
  });
  if (!suspect && !always) return false;
  const before = boundsOf(element);
  for (let frame = 0; frame < 2; frame++) {
    await nextFrame();
    const now = boundsOf(element);
    const shift = Math.hypot(
      now.x - before.x + (now.width - before.width) / 2,
      now.y - before.y + (now.height - before.height) / 2,
    );
    if (shift > 0.01) return true;
  }
  return false;
}

/** @param {Animation} animation */
function movesThings({ playState, effect }) {
  const properties = effect instanceof KeyframeEffect ? effect.getKeyframes().flatMap(Object.keys) : [];
  const moving =
    /^(transform|translate|scale|rotate|left|top|right|bottom|inset|margin|padding|(max|min)?(width|height))/i;
  return playState === "running" && properties.some((property) => moving.test(property));
}

/**
 * What a user would point at to operate `element`.
 * @param {Element} element
 * @param {string} kind
 */
function facesOf(element, kind) {
  // Styled tick boxes and file fields hide the input and show its label.
  if (isTickBox(element) || isFileInput(element)) return [element, ...labelsOf(element)];
  // A combobox that takes no text may keep its input off the screen.
  const widget =
    kind === "choose" && isTextControl(element) && element.checkVisibility() && flatParent(element);
  return widget ? [element, widget] : [element];
}

/**
 * Waits for nothing: gives the control and a point on it, or the first check that fails.
 * @param {Element} named
 * @param {string} kind A key of `NEEDS`.
 * @param {{careful: boolean, alignments: ScrollLogicalPosition[]}} tries The scrolls not yet tried.
 * @returns {Promise<{element: Element, point: Point} | Obstacle>}
 */
async function readiness(named, kind, tries) {
  const needs = NEEDS[kind];
  if (kind === "choose" && !isMatch(named, ":defined")) return notDefined();
  const element = needs.target?.(named) ?? named;
  const faces = facesOf(element, kind).filter(isVisible);
  if (faces.length === 0) return failed("visible", whyHidden(element));
  const disabled = needs.enabled && whyDisabled(controlFor(element));
  if (disabled) return failed("enabled", disabled);
  const uneditable = needs.editable && !(needs.keyed && takesKeys(element)) && whyUneditable(element);
  // Other elements may yet become an editor.
  if (uneditable && !isTextControl(element) && isMatch(element, "input, select, button")) {
    throw unfit(failed("editable", uneditable).reason);
  }
  if (uneditable) return failed("editable", uneditable);
  if (!needs.pointer) return { element, point: { x: 0, y: 0 } };

  if (await isMoving(faces[0], tries.careful)) return failed("stable", "element is moving");
  const lenient = needs.editable || kind === "choose";
  for (;;) {
    const spots = faces.flatMap(spotsOf);
    const point =
      spots.find(({ x, y }) => reaches(element, elementAt(x, y))) ??
      spots.find(({ x, y }) => lenient && decorates(element, elementAt(x, y)));
    if (point) return { element, point };
    const block = tries.alignments.shift();
    if (!block) return obscured(element, spots[0]);
    faces.at(-1)?.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
    // What the page does on a scroll must not pass for the action's effect.
    if (tries.careful) await nextFrame().then(nextFrame);
  }
}

/**
 * Waits until the element is ready, and starts to watch the action that follows.
 * @param {{locator: Locator, kind: string, careful: boolean, wait: number}} args
 */
api.aim = ({ locator, kind, careful, wait }) => {
  /** @type {ScrollLogicalPosition[]} A sticky header or footer may cover it at some of these. */
  const alignments = ["center", "end", "start"];
  return waitFor(wait, async () => {
    const named = locate(locator);
    if (!named) return notFound();
    const ready = await readiness(named, kind, { careful, alignments });
    if (ready instanceof Obstacle) return ready;
    const { element, point } = ready;
    flatClosest(named, (each) => !touched.add(each));
    watch = new Watch(element, locator, careful);
    const { guard, prepare } = NEEDS[kind];
    if (guard) watch.guard(guard);
    prepare?.(watch);
    const native = element instanceof HTMLSelectElement;
    return {
      ...point,
      bounds: watch.bounds,
      handle: pin(element),
      secret: isSecret(element),
      native,
      keyed: takesKeys(element),
      oneLine: element instanceof HTMLInputElement,
      checked: kind === "tick" ? tickState(element) : undefined,
    };
  });
};

/**
 * The five checks, without scrolling. What is out of view counts as uncovered.
 * @param {{locator: Locator}} args
 */
api.checks = async ({ locator }) => {
  const element = locateNow(locator);
  const visible = isVisible(element);
  const spots = spotsOf(element);
  const inView = spots.some(({ x, y }) => rootOf(element).elementsFromPoint(x, y).includes(element));
  const shutOut =
    getComputedStyle(element).pointerEvents === "none" ||
    flatClosest(element, (each) => each.hasAttribute("inert"));
  const modal = document.querySelector("dialog:modal");
  const open = !inView && !shutOut && (!modal || flatContains(modal, element));
  const receivesEvents = visible && (open || spots.some(({ x, y }) => reaches(element, elementAt(x, y))));
  const enabled = whyDisabled(controlFor(element)) === "";
  const editable = enabled && whyUneditable(fieldFor(element)) === "";
  return { visible, stable: !(await isMoving(element, true)), receivesEvents, enabled, editable };
};
