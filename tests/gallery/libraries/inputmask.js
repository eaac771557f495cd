// Inputmask, which shows its placeholders on focus and replaces the field's `value` property.

import Inputmask from "inputmask";
import { fill, pair, textbox, type } from "../support/cases.js";

const MASKS = {
  Phone: { mask: "(999) 999-9999" },
  Birthday: { alias: "datetime", inputFormat: "dd/MM/yyyy", outputFormat: "yyyy-MM-dd" },
  Price: { alias: "currency", prefix: "$ " },
};

export function page(root) {
  const masks = Object.entries(MASKS).map(([label, options]) => {
    root.insertAdjacentHTML("beforeend", `<p><label>${label} <input id="${label}"></label>`);
    return [label.toLowerCase(), Inputmask(options).mask(document.getElementById(label))];
  });
  window.readState = () => Object.fromEntries(masks.map(([key, mask]) => [key, mask.unmaskedvalue()]));
}

export const cases = [
  pair("phone", fill(textbox("Phone"), "2025550143"), { phone: "2025550143" }),
  pair("phone", type(textbox("Phone"), "2025550143"), { phone: "2025550143" }),
  pair("date", fill(textbox("Birthday"), "17/03/1990"), { birthday: "1990-03-17" }),
  pair("currency", fill(textbox("Price"), "1234.50"), { price: "1234.50" }),
];
