// Tick boxes and lists of options.

/** @param {{locator: Locator, wait: number}} args */
api.tickState = ({ locator, wait }) =>
  waitFor(wait, () => {
    const named = locate(locator);
    if (!named) return notFound();
    const box = tickBoxFor(named);
    return checkedState(box) === undefined && !isMatch(named, ":defined") ? notDefined() : tickState(box);
  });

/** @param {Watch} current */
function countMatches(current) {
  if (current.locator && !current.locator.handle) current.matches = locateAll(current.locator).length;
}

/**
 * Whether the page took the click and answered by removing the row, as a list of open tasks does.
 * @param {Watch} current
 */
function isTickedOff(current) {
  const { element, locator, matches } = current;
  if (isTickBox(element) && !current.edited.has(element)) return false;
  return !locator || locator.handle ? current.whyGone() !== "" : locateAll(locator).length < matches;
}

/** `wanted` is null where anything but "mixed" will do. */
api.ticked = concluding(async (current, /** @type {{wanted: boolean | null}} */ { wanted }) => {
  const state = () => {
    const box = liveElement(current, tickBoxFor);
    return checkedState(box) ?? ariaState(box, "aria-pressed");
  };
  await afterHandlers(current);
  const isDone = () => (wanted === null ? state() !== "mixed" : state() === wanted) || isTickedOff(current);
  const result = await waitFor(SETTLE_MS * 2, () => isDone() || notFound());
  if ("done" in result) return {};
  const hint =
    !wanted && roleOf(current.element) === "radio" ? "; a radio button is cleared by checking another" : "";
  return {
    failure: `the page left it ${state() === "mixed" ? "mixed" : wanted ? "unchecked" : "checked"}${hint}`,
  };
});

/** @param {Element} option */
function optionFacts(option) {
  const native = option instanceof HTMLOptionElement;
  const label = native ? squeeze(option.label) : nameOf(option);
  const value = native ? option.value : (option.getAttribute("value") ?? option.getAttribute("data-value"));
  return { option, label, value, disabled: whyDisabled(option) !== "" };
}

/**
 * The option with this value, or else with this label; or why there is none.
 * @param {Element[]} options
 * @param {string} wanted
 */
function pickOption(options, wanted) {
  const all = options.map(optionFacts);
  const label = squeeze(wanted);
  const matches = [
    ...all.filter((each) => each.value === wanted),
    ...all.filter((each) => each.label === label),
    ...all.filter((each) => each.label.toLowerCase() === label.toLowerCase()),
  ];
  if (matches.length > 0 && !matches[0].disabled) return matches[0];
  if (matches.length > 0) throw unfit(`the option ${quoted(wanted)} is disabled`);
  const listed = all.slice(0, 30).map(({ label, value, disabled }) => {
    return (
      quoted(label) +
      (value === null || value === label ? "" : ` (value ${quoted(value)})`) +
      (disabled ? " (disabled)" : "")
    );
  });
  if (all.length > listed.length) listed.push(`and ${all.length - listed.length} more`);
  const offer = listed.length > 0 ? `the options are ${listed.join(", ")}` : "there are no options";
  return new Obstacle(`no <option> matches ${quoted(wanted)}; ${offer}`, "element_not_found");
}

api.select = concluding(async (current, /** @type {{value: string}} */ { value }) => {
  const select = /** @type {HTMLSelectElement} */ (current.element);
  if ((current.blocked = current.whyGone())) return {};
  const picked = pickOption([...select.options], value);
  if (picked instanceof Obstacle) throw new Refusal(picked.code, picked.reason);
  select.focus();
  for (const option of select.options) option.selected = option === picked.option;
  announce(select, "input", "change");
  await afterHandlers(current);
  const held = () => liveElement(current, chooserFor);
  const result = await waitFor(SETTLE_MS, () => fieldValue(held()) === picked.value || notFound());
  return "done" in result
    ? {}
    : { failure: `the page set it back to ${quoted(shownValue(held(), "combobox"))}` };
});

/**
 * Typing chooses the option that starts with the text, or with one letter that it repeats.
 * @param {{locator: Locator, text: string}} args
 */
api.whyNotTypedTo = ({ locator, text }) => {
  const label = squeeze(/** @type {HTMLSelectElement} */ (locateNow(locator)).selectedOptions[0]?.label ?? "");
  const start = squeeze(text).toLowerCase().replace(/^(.)\1+$/u, "$1");
  return label.toLowerCase().startsWith(start) ? null : `it shows ${quoted(label)}, not ${quoted(text)}`;
};

/** @param {Element} element */
const isShownOption = (element) => element.getAttribute("role") === "option" && isVisible(element);

/** @type {WeakSet<Element>} The options that the page showed before the chooser was opened. */
let shownBefore = new WeakSet();

/**
 * The options that an ARIA combobox or listbox shows now.
 * @param {Element} chooser
 */
function shownOptions(chooser) {
  const lists = [chooser, ...referenced(chooser, "aria-controls"), ...referenced(chooser, "aria-owns")];
  const own = lists.flatMap((list) => flatDescendants(list, isShownOption));
  if (own.length > 0 || lists.length > 1 || chooser.getAttribute("aria-expanded") === "false")
    return [...new Set(own)];
  if (roleOf(chooser) === "listbox") return [];
  // Nothing names its list, and the page may show others.
  const all = flatDescendants(document.documentElement, isShownOption);
  const parent = flatParent(chooser);
  const widget = parent && !isMatch(parent, "body, main, form") ? parent : chooser;
  const near = all.filter((option) => flatContains(widget, option));
  const fresh = all.filter((option) => !shownBefore.has(option));
  const both = fresh.filter((option) => near.includes(option));
  if (fresh.length > 0) return both.length > 0 ? both : fresh;
  // One that does not say whether it is open may have been open all along.
  return chooser.hasAttribute("aria-expanded") ? [] : near;
}

/**
 * What has to be done before an option can be picked.
 * @param {{locator: Locator}} args
 */
api.chooser = ({ locator }) => {
  watch?.end();
  const chooser = locateNow(locator);
  const role = roleOf(chooser);
  if (role !== "combobox" && role !== "listbox" && !isMatch(chooser, "[aria-haspopup=listbox]")) {
    throw unfit("not a <select> element, nor an ARIA combobox or listbox");
  }
  const open = role === "listbox" || chooser.getAttribute("aria-expanded") === "true";
  shownBefore = new WeakSet(open ? [] : flatDescendants(document.documentElement, isShownOption));
  return { open, editable: whyUneditable(chooser) === "" };
};

/** @param {{locator: Locator, value: string, wait: number}} args */
api.option = ({ locator, value, wait }) =>
  waitFor(wait, () => {
    const picked = pickOption(shownOptions(locateNow(locator)), value);
    if (picked instanceof Obstacle) return picked;
    const toggles = isMatch(picked.option, "[aria-multiselectable=true] [aria-selected=true]");
    return { handle: pin(picked.option), label: picked.label, toggles };
  });

/**
 * A list that is still closing would take the next action's click, and then the focus.
 * @param {Element | string} option
 */
async function listAtRest(option) {
  if (typeof option !== "object") return;
  /** @type {Animation[]} */
  const animations = [];
  flatClosest(flatParent(option), (each) => (animations.push(...each.getAnimations()), false));
  const ending = animations.filter((it) => Number(it.effect?.getComputedTiming().endTime) <= 1000);
  await Promise.race([Promise.allSettled(ending.map((it) => it.finished)), pause(SETTLE_MS * 2)]);
}

/**
 * Waits until the chooser shows that the option was taken.
 * @param {{locator: Locator, option: Handle, label: string, wait: number}} args
 */
api.chosen = ({ locator, option, label, wait }) =>
  waitFor(wait, async () => {
    await listAtRest(recall(option));
    const [chooser, picked] = [locator.handle && recall(locator.handle), recall(option)];
    if (typeof chooser !== "object") return true;
    const listed = typeof picked === "object" && isVisible(picked);
    if (typeof picked === "object" && isMatch(picked, "[aria-selected=true], [aria-checked=true]"))
      return true;
    // Some show the choice beside an input that they leave empty, and some only its first words.
    const parent = flatParent(chooser);
    const widget = isTextControl(chooser) && parent ? (flatParent(parent) ?? parent) : chooser;
    const value = squeeze(fieldValue(chooser));
    const shows =
      (value !== "" && label.includes(value)) || squeeze(`${value} ${renderedText(widget)}`).includes(label);
    return (
      (shows && !listed) || new Obstacle(`the page does not show ${quoted(label)} as chosen`, "no_effect")
    );
  });
