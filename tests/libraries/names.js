// Our names and roles, beside those of Chrome's own accessibility tree.
import assert from "node:assert/strict";
import { test } from "node:test";
import { start } from "./start.js";

const PAGES = ["names.html", "contact.html", "order-form.html", "rows.html", "clients/controls.html"];

/** Chrome has words of its own for some roles, and for having none. */
const OUR_WORDS = { "": "generic", none: "generic", image: "img", sectionheader: "generic", sectionfooter: "generic" };

/** Where Chrome goes by rules of its own, which the standards do not have or do not have yet. */
const UNCOMPARED = [
  "table:not(:has(th)), table:not(:has(th)) :is(tr, td), tbody",
  "form:not([aria-label])",
  "[type=file], [contenteditable], [draggable], summary, label, svg",
];

const tidy = ([role, name]) => `${OUR_WORDS[role] ?? role} "${name.replace(/\s+/g, " ").trim()}"`;

for (const name of PAGES) {
  test(name, async (t) => {
    const { page } = await start(t, `${process.env.SITE}/${name}`);
    const chromes = await page.evaluate(`[...document.querySelectorAll("body :not(${UNCOMPARED})")]
      .filter((element) => element.checkVisibility({ visibilityProperty: true }))
      .map((element) => (element.toggleAttribute("data-compared"), [element.computedRole, element.computedName]))`);
    const ours = [];
    for (const element of await page.findAll("[data-compared]")) ours.push([await element.role(), await element.label()]);
    assert.ok(chromes.length > 3);
    // Chrome leaves a row without the name that the standard gives it from its cells.
    const lines = (pairs) => pairs.map(([role, label]) => tidy([role, role === "row" ? "" : label]));
    assert.deepEqual(lines(ours), lines(chromes));
  });
}
