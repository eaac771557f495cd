// The DOM's own methods and getters. On a form, a field named `getAttribute` or `textContent` takes the
// place of that property, in this realm too.

/**
 * `element`, with none of its properties shadowed by a field. Use the result for one access, and never
 * in the place of the element.
 * @template {Node} T
 * @param {T} element
 * @returns {T}
 */
export function native(element) {
  if (!(element instanceof HTMLFormElement)) return element;
  /** @type {(target: unknown, name: string | symbol) => unknown} */
  const get = (_, name) => {
    const value = Reflect.get(HTMLFormElement.prototype, name, element);
    return typeof value === "function" ? value.bind(element) : value;
  };
  return /** @type {T} */ (new Proxy({}, { get }));
}

/**
 * @param {Element} element
 * @param {string} name
 */
export function attributeOf(element, name) {
  return Element.prototype.getAttribute.call(element, name);
}

/**
 * @param {Element} element
 * @param {string} name
 */
export function hasAttribute(element, name) {
  return Element.prototype.hasAttribute.call(element, name);
}
