// IMask, judged by each mask's unmasked value.

import IMask from "imask";
import { fill, pair, QUICK, textbox, type } from "../support/cases.js";

export function page(root) {
  root.innerHTML = `
    <p><label>Phone <input id="phone"></label>
    <p><label>Amount <input id="amount" value="5"></label>
    <p><label>Card <input id="card"></label>`;
  const phone = IMask(root.querySelector("#phone"), { mask: "(000) 000-0000" });
  const amount = IMask(root.querySelector("#amount"), { mask: Number, thousandsSeparator: ",", radix: "." });
  const card = IMask(root.querySelector("#card"), { mask: "0000 0000 0000 0000", lazy: false });
  window.readState = () => ({
    phone: phone.unmaskedValue,
    amount: amount.typedValue,
    card: card.unmaskedValue,
  });
}

const CARD = "4242424242424242";

export const cases = [
  pair("phone", fill(textbox("Phone"), "2025550143"), { phone: "2025550143" }, QUICK),
  pair("phone", type(textbox("Phone"), "2025550143"), { phone: "2025550143" }),
  pair("number", fill(textbox("Amount"), "1234.5"), { amount: 1234.5 }),
  pair("card with placeholders", fill(textbox("Card"), CARD), { card: CARD }),
  pair("card with placeholders", type(textbox("Card"), CARD), { card: CARD }),
];
