// The permission chooser of Django's admin, judged by the database.

import { join } from "node:path";
import { startPython } from "../runner/python.js";
import { button, click, fill, pair, role, select, textbox } from "../support/cases.js";

export async function serve() {
  const { origin, stop } = await startPython((port) => [join(import.meta.dirname, "django_site.py"), port]);
  const readState = async () => (await fetch(`${origin}/state`)).json();
  return { url: () => `${origin}/start`, readState, stop };
}

// Both lists have a filter. The first is that of the available permissions.
const filter = textbox("Filter", {
  line: /placeholder="Filter"/,
  locator: (page) => page.getByPlaceholder("Filter").first(),
});
const available = role("listbox", "Available permissions", {
  line: /\[select.*Available permissions/,
  locator: (page) => page.getByRole("listbox").first(),
});
const save = click(button("Save"));

const permission = (name) => `Authentication and Authorization | user | ${name}`;

export const cases = [
  pair("filtered permissions", [fill(filter, "session"), click(button("Choose all permissions")), save], {
    permissions: ["add_session", "change_session", "delete_session", "view_session"],
  }),
  pair(
    "two permissions",
    [
      select(available, permission("Can add user"), permission("Can view user")),
      click(button("Choose selected permissions")),
      save,
    ],
    { permissions: ["add_user", "view_user"] },
  ),
];
