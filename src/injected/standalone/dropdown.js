// Stands in for the list of a `<select>`, which the browser draws outside the page, where no picture shows it.

/** The sandbox's global that holds the element whose list was last open. */
const OPENED = Symbol.for("vibium.openedSelect");

/** The element that has the focus, also inside shadow roots. */
export function focused() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

/**
 * With no argument, gives the options of the list that is open as JSON text, if one is.
 * With an index, chooses that option of the same list.
 * @param {string} [index]
 * @returns {string | void}
 */
export default function dropdown(index) {
  if (index !== undefined) {
    /** @type {HTMLSelectElement | undefined} */
    const select = Reflect.get(globalThis, OPENED);
    const option = select?.options[Number(index)];
    if (!select) return;
    if (option && !option.selected && !option.matches(":disabled")) {
      option.selected = true;
      select.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
      select.dispatchEvent(new Event("change", { bubbles: true }));
    }
    // No key reaches Firefox's list, and while it is open it keeps the next from opening.
    if (select.matches(":open") && select === focused()) {
      select.blur();
      select.focus({ preventScroll: true });
    }
    return;
  }
  const select = focused();
  if (!(select instanceof HTMLSelectElement) || !select.matches(":open")) return;
  // The page draws such a list itself.
  if (getComputedStyle(select, "::picker(select)").appearance === "base-select") return;
  Reflect.set(globalThis, OPENED, select);
  const options = [...select.options].filter((option) => !option.hidden);
  return JSON.stringify(
    options.map((option) => ({
      index: option.index,
      label: option.label,
      group: option.closest("optgroup")?.label ?? "",
      selected: option.selected,
      disabled: option.matches(":disabled"),
    })),
  );
}
