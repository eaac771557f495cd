// Recognises text that an input mask has reformatted, such as a phone number or an amount.

/**
 * Whether `held` is `wanted` in another form, as an input mask makes it.
 * @param {string} held
 * @param {string} wanted
 */
export function isReformatted(held, wanted) {
  const amount = /^(-?\d*|-?\d{1,3}(?:\.\d{3})+),(\d\d?)$|^(-?\d{1,3}(?:,\d{3})+)\.(\d+)$/.exec(wanted);
  if (amount) wanted = `${(amount[1] ?? amount[3]).replace(/[.,]/g, "")}.${amount[2] ?? amount[4]}`;
  if (/^-?\d*\.\d+$|^-\d+$/.test(wanted)) {
    // A lost sign or decimal point makes another number.
    const digits = held.replace(/[^\d.,-]/g, "");
    return [digits.replace(/,/g, ""), digits.replace(/\./g, "").replace(",", ".")].some(
      (each) => each && Number(each) === Number(wanted),
    );
  }
  if (held.trim() === "") return wanted.trim() === "";
  if (/^\d+$/.test(wanted)) {
    // A gained sign or decimal point makes another number too.
    if (/^\s*-\d/.test(held)) return false;
    const [, whole, point, cents] = /^(.*\d)([.,])(\d\d?)\D*$/.exec(held) ?? [];
    if (point && !whole.includes(point)) return Number(cents) === 0 && whole.replace(/\D/g, "") === wanted;
  }
  const kept = wanted.replace(/\s/g, "").replace(/(?<=\d)[-()/.,]+(?=\d)|\((?=\d+\)\d)/g, "");
  return [held, held.replace(/^\+\d{1,3}\b/, ""), held.replace(/[.,]00?\b/, "")].some((each) =>
    addsOnlyPunctuation(each, kept),
  );
}

/**
 * Whether `held` has all of `kept` in order, in any case, with at most punctuation in between.
 * @param {string} held
 * @param {string} kept
 */
function addsOnlyPunctuation(held, kept) {
  const missing = [...kept.toLowerCase()].reverse();
  for (const char of held.toLowerCase()) {
    if (char === missing.at(-1)) missing.pop();
    else if (/[\p{L}\p{N}\p{M}\p{Extended_Pictographic}]/u.test(char)) return false;
  }
  return missing.length === 0;
}
