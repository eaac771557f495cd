// What can be operated on the page, and how each such element is described.

/** By which to know an element that has no name. */
const HINT_ATTRIBUTES = ["name", "id", "href", "src", "class"];

/** What a widget keeps for the sake of its form, out of every user's reach. */
const HELPER_INPUT = "input[aria-hidden=true][tabindex='-1']:not([type=checkbox], [type=radio], [type=file])";

const NATIVE_CONTROLS = wordSet("button input select summary textarea");

/**
 * Whether the markup says that `element` can be operated.
 * @param {Element} element
 */
function isInteractive(element) {
  if (NATIVE_CONTROLS.has(tagOf(element))) return true;
  if (!element.hasAttributes()) return false;
  if (element.hasAttribute("role") && WIDGET_ROLES.has(roleOf(element))) return true;
  const marked =
    "a[href], [onclick], [ondblclick], [onmousedown], [draggable=true], :is(audio, video)[controls]";
  return isMatch(element, marked) || isEditor(element);
}

/**
 * The controls and frames in `scope`, in order. Listeners cannot be seen from here, so a pointer
 * cursor or a tab stop stands for one, unless a proper control lies around or inside the element.
 * @param {Element} scope
 */
function controlsIn(scope) {
  /** @type {Element[]} */
  const found = [];
  /** @type {(element: Element, inControl: boolean, inPointer: boolean) => void} */
  const visit = (element, inControl, inPointer) => {
    const tag = tagOf(element);
    const style = getComputedStyle(element);
    const plain = !element.hasAttributes();
    if (!plain && element.hasAttribute("inert")) return;
    const proper = isInteractive(element) || isFrame(element);
    // Styled tick boxes and file fields hide the input and show its label.
    const shown = () => isVisible(element) || (tag === "input" && labelsOf(element).some(isVisible));
    if (proper && !(!plain && isMatch(element, HELPER_INPUT)) && shown()) found.push(element);
    if (tag === "select" || style.display === "none") return;
    const pointer = style.cursor === "pointer";
    const hinted =
      !proper &&
      !inControl &&
      ((pointer && !inPointer) || (!plain && element.getAttribute("tabindex") === "0"));
    const labels = tag === "label" && element instanceof HTMLLabelElement && element.control !== null;
    const place = found.length;
    forEachFlatChild(element, (child) => visit(child, inControl || proper || labels, pointer));
    if (!hinted || labels || !isVisible(element)) return;
    // A clickable card differs from the buttons in it; a mere wrapper of one control does not.
    const inner = found.slice(place);
    if (inner.length === 0 || (pointer && (inner.length > 1 || addsText(element, inner[0]))))
      found.splice(place, 0, element);
  };
  visit(scope, false, false);
  return found.filter((each) => each !== document.body || isEditor(each));
}

/**
 * @param {Element} outer
 * @param {Element} inner
 */
function addsText(outer, inner) {
  const text = squeeze(renderedText(outer));
  return text !== "" && text !== squeeze(renderedText(inner)) && !nameOf(inner).includes(text);
}

/**
 * The facts of one map line. The service's `Entry` has the same shape.
 * @param {{element: Element, slot: number}} remembered
 */
function describe({ element, slot }) {
  const tag = tagOf(element);
  const role = roleOf(element);
  const field = NAMED_BY_VALUE.has(role) || tag === "input";
  const accessible = nameOf(element, role);
  const name =
    accessible ||
    (field || isFrame(element)
      ? ""
      : squeeze(contentName(element, { visited: new Set([element]) }) || renderedText(element)));
  const placeholder = field ? squeeze(placeholderOf(element)) : "";
  const states = [];
  for (const [state, value] of Object.entries(statesOf(element))) {
    if (value) states.push(value === "mixed" ? value : state);
  }
  const hint = name || placeholder ? undefined : HINT_ATTRIBUTES.find((each) => element.getAttribute(each));
  return {
    slot,
    tag,
    type: element.getAttribute("type") ?? undefined,
    role,
    explicit:
      (element.hasAttribute("role") && role !== implicitRole(element)) || isEditor(element) || undefined,
    name: clip(name, 100),
    hint: hint && [hint, clip(element.getAttribute(hint) ?? "", 60)],
    placeholder: placeholder && placeholder !== name ? clip(placeholder, 60) : undefined,
    value: (field && clip(shownValue(element, role), 100)) || undefined,
    states: states.length > 0 ? states : undefined,
    frame: isFrame(element) ? pin(element).slot : undefined,
    row: /** @type {string | undefined} */ (undefined),
  };
}

/**
 * Describes `elements`, and gives those that would read the same the text of their rows.
 * @param {Element[]} elements
 */
function describeAll(elements) {
  const items = remember(elements).map((each) => ({ entry: describe(each), rows: each.rows, next: 0 }));
  let twins = items;
  // Rows of different lists may read the same too; then the row around them is added.
  for (let round = 0; round < 2; round++) {
    const alike = Map.groupBy(twins, ({ entry }) =>
      [entry.tag, entry.role, entry.name, entry.hint, entry.placeholder, entry.row].join("\n"),
    );
    twins = [...alike.values()].filter((group) => group.length > 1).flat();
    for (const twin of twins) addRow(twin, round === 0);
  }
  return items.map(({ entry }) => entry);
}

/**
 * Adds the text of the nearest row that says something new: one of a list, if there is one.
 * @param {{entry: ReturnType<typeof describe>, rows: Row[], next: number}} twin Rows before `next` are used up.
 * @param {boolean} first
 */
function addRow(twin, first) {
  const { entry, rows } = twin;
  /** @param {(row: Row) => boolean} fits */
  const take = (fits) => {
    for (let index = twin.next; index < rows.length; index++) {
      const title =
        rows[index].texts.length + rows[index].values.length > 0 && clip(rowTitle(rows[index]), 60);
      // A row that goes by this field's own value needs no other name, and that of the list would mislead.
      if (title && title === entry.value && isListRow(rows[index].node)) return true;
      if (!title || [entry.name, entry.value, entry.row].includes(title) || !fits(rows[index])) continue;
      entry.row = entry.row ? `${entry.row}, ${title}` : title;
      twin.next = index + 1;
      return true;
    }
    return false;
  };
  if (!take(isRepeated)) take((row) => first || row.peers.rows.length > 1);
}

/** @param {{locator?: Locator, boxes?: boolean}} args */
api.map = ({ locator, boxes }) => {
  const scope = locator ? locate(locator) : (document.body ?? document.documentElement);
  const elements = scope ? controlsIn(scope) : [];
  const entries = describeAll(elements);
  if (!boxes) return { document: documentId, entries };
  return {
    document: documentId,
    entries: entries.map((entry, index) => ({ ...entry, box: drawnBox(elements[index]) })),
  };
};

/**
 * Where a user sees the control, in the viewport; for a frame, where its document begins.
 * @param {Element} element
 */
function drawnBox(element) {
  if (isFrame(element)) return frameBox(element);
  return boundsOf([element, ...labelsOf(element)].find(isVisible) ?? element);
}

/** @param {{locator: Locator, wait: number}} args */
api.find = ({ locator, wait }) =>
  waitFor(wait, () => {
    const element = locate(locator);
    return element ? { document: documentId, entries: describeAll([element]) } : notFound();
  });

/** @param {{locator: Locator, limit: number}} args */
api.findAll = ({ locator, limit }) => {
  const all = locateAll(locator);
  return {
    document: documentId,
    entries: describeAll(limit > 0 ? all.slice(0, limit) : all),
    total: all.length,
  };
};
