// Reads of the page and of single elements. None of them waits or changes anything.

function pageText() {
  const top = document.body ?? document.documentElement;
  return top ? renderedText(top) : "";
}

/**
 * The box around all of `element`, in the viewport.
 * @param {Element} element
 */
function boundsOf(element) {
  const own = element.getBoundingClientRect();
  const boxes = own.width > 0 && own.height > 0 ? [] : boxesOf(element);
  if (boxes.length === 0) return { x: own.x, y: own.y, width: own.width, height: own.height };
  const x = Math.min(...boxes.map((box) => box.left));
  const y = Math.min(...boxes.map((box) => box.top));
  const width = Math.max(...boxes.map((box) => box.right)) - x;
  return { x, y, width, height: Math.max(...boxes.map((box) => box.bottom)) - y };
}

/**
 * These give what was asked for, even the value of a password field.
 * @type {Record<string, (element: Element, attribute: string) => unknown>}
 */
const READS = {
  text: (element) => (element.shadowRoot ? renderedText(element) : element.textContent.trim()),
  innerText: (element) => renderedText(element).trim(),
  bounds: boundsOf,
  role: roleOf,
  label: (element) => nameOf(element),
  editable: (element) => whyDisabled(controlFor(element)) + whyUneditable(fieldFor(element)) === "",
  html: (element) => element.innerHTML,
  outerHtml: (element) => element.outerHTML,
  attribute: (element, attribute) => element.getAttribute(attribute),
  value: (element) => fieldValue(fieldFor(element)),
  enabled: (element) => whyDisabled(controlFor(element)) === "",
  checked: (element) => tickState(tickBoxFor(element)) === true,
};

/** @param {{locator: Locator, what: string, attribute: string}} args */
api.read = ({ locator, what, attribute }) => READS[what](locateNow(locator), attribute);

api.pageText = pageText;

api.pageHtml = () => document.documentElement?.outerHTML ?? "";

/** @param {{locator: Locator}} args */
api.count = ({ locator }) => locateAll(locator).length;

/** @param {{locator: Locator}} args */
api.isVisible = ({ locator }) => {
  const element = locator.handle ? recall(locator.handle) : locate(locator);
  return typeof element === "object" && isSeen(element);
};
