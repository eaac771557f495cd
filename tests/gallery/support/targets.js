// How a case names an element: once for the map's lines, and once for Playwright.

/**
 * An element with this role and accessible name. In `more`, `line` is a pattern for the map line of an
 * element that has no name, and `locator` replaces Playwright's `getByRole`.
 */
export function role(role, name, more = {}) {
  const locator = (page) => page.getByRole(role, { name, exact: true });
  return { role, name, locator, ...more };
}

/** An element that is known by the text that it shows, whatever its role. */
export function text(name, more = {}) {
  return { name, locator: (page) => page.getByText(name, { exact: true }), ...more };
}

/** An element that is not a control, and so is named by a selector in place of a ref. */
export function css(selector) {
  return { selector, locator: (page) => page.locator(selector) };
}

export const button = (name, more) => role("button", name, more);
export const checkbox = (name, more) => role("checkbox", name, more);
export const combobox = (name, more) => role("combobox", name, more);
export const radio = (name, more) => role("radio", name, more);
export const slider = (name, more) => role("slider", name, more);
export const textbox = (name, more) => role("textbox", name, more);

/** The one text box of a page, for an editor that has no name. */
export const onlyTextbox = textbox("the editor", {
  line: / role=textbox/,
  locator: (page) => page.getByRole("textbox"),
});

/** A button that opens a hidden file field. Playwright's `setInputFiles` takes the field itself. */
export function uploadButton(name) {
  return button(name, { locator: (page) => page.locator("input[type=file]") });
}
