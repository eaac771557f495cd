// Select2 on jQuery. The state is what the application's `change` handler has been told.

import $ from "jquery";
import installSelect2 from "select2";
import "select2/dist/css/select2.css";
import { click, combobox, pair, QUICK, role, select } from "../support/cases.js";
import { COUNTRIES, TOPPINGS } from "../support/options.js";

const options = (list) => list.map((it) => `<option value="${it.value}">${it.label}</option>`).join("");

export function page(root) {
  installSelect2(window, $);
  root.innerHTML = `
    <p><label for="country">Country</label> <select id="country">${options(COUNTRIES)}</select>
    <p><label for="toppings">Toppings</label> <select id="toppings" multiple>${options(TOPPINGS)}</select>`;
  const state = { country: "dk", toppings: [] };
  $("select")
    .select2({ width: "300px" })
    .on("change", ({ target }) => {
      state[target.id] = $(target).val();
    });
  window.readState = () => state;
}

// The label stays with the hidden <select>. The box that replaces it is named by its choice, if it has one.
const original = (label) => combobox(label, { locator: (page) => page.getByLabel(label) });
const countryBox = combobox("Denmark");

export const cases = [
  pair("single, by its label", select(original("Country"), "Norway"), { country: "no" }),
  pair("single, by its box", select(countryBox, "Norway"), { country: "no" }, QUICK),
  pair("single", [click(countryBox), click(role("option", "Norway"))], { country: "no" }),
  pair("multiple", select(original("Toppings"), "Cheese", "Olives"), { toppings: ["1", "3"] }),
];
