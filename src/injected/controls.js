// From the element that was named to the control that it stands for.

const NOT_TEXT_INPUTS = wordSet("button checkbox file hidden image radio reset submit");

/** Inputs that take no text as such: their value is set whole. With an example of each. */
const VALUE_INPUTS = new Map(
  Object.entries({
    color: "#ff8800",
    date: "2030-12-31",
    "datetime-local": "2030-12-31T23:59",
    month: "2030-12",
    range: "5",
    time: "23:59",
    week: "2030-W52",
  }),
);

/**
 * @param {Element} element
 * @returns {element is HTMLInputElement | HTMLTextAreaElement}
 */
function isTextControl(element) {
  return (
    element instanceof HTMLTextAreaElement ||
    (element instanceof HTMLInputElement && !NOT_TEXT_INPUTS.has(element.type))
  );
}

/** @param {Element} element */
function isRichText(element) {
  return element instanceof HTMLElement && element.isContentEditable && !isTextControl(element);
}

/**
 * Whether keys operate `element` though it holds no text.
 * @param {Element} element
 */
function takesKeys(element) {
  return isMatch(element, "select, canvas, [role=application]") && !isRichText(element);
}

/**
 * A label stands for its control.
 * @param {Element} element
 */
function controlFor(element) {
  return (element instanceof HTMLLabelElement && element.control) || element;
}

/**
 * `element` if it passes `test`. A label, a web component or a wrapper with a role stands for the
 * one element inside it that does.
 * @param {Element} element
 * @param {(element: Element) => boolean} test
 * @param {boolean} anyWrapper
 */
function innerControl(element, test, anyWrapper = false) {
  const control = controlFor(element);
  if (test(control)) return control;
  const wraps = anyWrapper || control.shadowRoot || isMatch(control, "[role], :has(> [contenteditable])");
  const inner = wraps ? flatDescendants(control, test) : [];
  const shown = inner.length > 1 ? inner.filter(isVisible) : inner;
  return shown.length === 1 ? shown[0] : control;
}

/** @param {Element} element */
function fieldFor(element) {
  return isRichText(element)
    ? element
    : innerControl(element, (each) => isTextControl(each) || isEditor(each));
}

/** @param {Element} element */
function tickBoxFor(element) {
  const box = innerControl(
    element,
    (each) => checkedState(each) !== undefined || each.hasAttribute("aria-pressed"),
  );
  // The text inside a label, as `find text` gives it.
  const label = box === element && checkedState(box) === undefined && closestOf(element, "label");
  return label ? controlFor(label) : box;
}

/** @param {Element} element */
function chooserFor(element) {
  /** @param {Element} each */
  const chooses = (each) => roleOf(each) === "combobox" || isMatch(each, "select, [aria-haspopup=listbox]");
  // Libraries put the id that they are given on a plain wrapper.
  return innerControl(element, chooses, true);
}

/** @param {Element} element */
function tickState(element) {
  const state = checkedState(element) ?? ariaState(element, "aria-pressed");
  if (state === undefined) throw new Refusal("not_actionable", "not a checkbox or radio element");
  return state;
}

/**
 * Why text cannot be put in `element`, or "" if it can.
 * @param {Element} element
 */
function whyUneditable(element) {
  if (!isTextControl(element) && !isRichText(element)) return "not a text input element";
  if (isTextControl(element) && element.readOnly) return "readonly attribute";
  return element.getAttribute("aria-readonly") === "true" ? "aria-readonly attribute" : "";
}

/** @param {Element} element */
function fieldValue(element) {
  if (isRichText(element)) return renderedText(element).replace(/\n$/, "");
  return "value" in element &&
    isMatch(element, "input, textarea, select, option, button, output, progress, meter")
    ? String(element.value)
    : "";
}
