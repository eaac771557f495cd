// Finding and filling elements. Whatever comes from a session is only ever set as text.

/**
 * The element that the page is known to have.
 * @template {Element} [T=HTMLElement]
 * @param {string} selector
 * @param {new () => T} [_type] Its class, for the type checker.
 * @param {ParentNode} [root]
 */
export function find(selector, _type, root = document) {
  return /** @type {T} */ (root.querySelector(selector));
}

/**
 * Leaves text that is already there alone, so that a selection in it stays and a screen reader keeps quiet.
 * @param {ParentNode} root
 * @param {Record<string, string>} texts By selector.
 */
export function setTexts(root, texts) {
  for (const [selector, text] of Object.entries(texts)) {
    const element = find(selector, HTMLElement, root);
    if (element.textContent !== text) element.textContent = text;
  }
}

/**
 * Gives `list` one copy of a template for each item. An item keeps its element, and with that the focus.
 * @template T
 * @param {Element} list
 * @param {string} template Its selector.
 * @param {Map<string, T>} items By key, in order.
 * @param {(element: HTMLElement, item: T) => void} fill
 */
export function showList(list, template, items, fill) {
  const children = /** @type {HTMLElement[]} */ ([...list.children]);
  const known = new Map(children.map((child) => [child.dataset.key ?? "", child]));
  for (const [key, child] of known) if (!items.has(key)) child.remove();
  const model = /** @type {HTMLElement} */ (find(template, HTMLTemplateElement).content.firstElementChild);
  [...items].forEach(([key, item], index) => {
    const element = known.get(key) ?? document.importNode(model, true);
    element.dataset.key = key;
    if (list.children[index] !== element) list.insertBefore(element, list.children[index] ?? null);
    fill(element, item);
  });
}

const TOAST_TIME = 6000;
let toastTimer = 0;

/** @param {string} message */
export function toast(message) {
  find("#toast").textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => (find("#toast").textContent = ""), TOAST_TIME);
}
