// Recognises what pages rightly make of entered text: a mask's form, a completion, a list of tags.

import { isTextControl } from "../controls.js";
import { quoted } from "../strings.js";

/** @param {string} text */
const lettersAndDigits = (text) => text.replace(/[^\p{L}\p{N}]/gu, "").toLowerCase();

/**
 * Whether a field shows only the shape of its text, such as `__/__/____`, `dd.mm.yyyy` or `0.00`.
 * @param {string} value
 */
export function isTemplate(value) {
  return (
    /^[^\p{L}_]*__[^\p{L}\p{N}]*$/u.test(value) ||
    /^\W*0[.,]0+\W*$/.test(value) ||
    /^([dmyhs]{2,4}([-/.: ]|$)){2,}$/i.test(value)
  );
}

/**
 * Says so if `held` is the template `before` with all of `text` typed into it, and nothing else.
 * @param {string} held
 * @param {string} text
 * @param {string} before
 */
export function inTemplate(held, text, before) {
  const [shown, typed, fixed] = [held, text, before].map(lettersAndDigits);
  const fits =
    isTemplate(before) &&
    typed !== "" &&
    (!before.includes("_") || held.split("_").length < before.split("_").length) &&
    // A sign or a decimal point must stay where it was typed.
    (!/^-|^\d*[.,]\d+$/.test(text) || isReformatted(held, text)) &&
    shown.includes(typed) &&
    [...shown.replace(typed, "")].every((char) => fixed.includes(char));
  return fits ? `the field reformatted the text to ${quoted(held)}` : undefined;
}

/**
 * Says so if the field has proposed an ending, which it shows selected.
 * @param {Element} field
 * @param {string} wanted
 */
export function asCompleted(field, wanted) {
  if (!isTextControl(field) || wanted === "") return undefined;
  const { value, selectionStart, selectionEnd } = field;
  const proposes =
    selectionStart === wanted.length && selectionEnd === value.length && value.length > wanted.length;
  return proposes && value.toLowerCase().startsWith(wanted.toLowerCase())
    ? `the field completed the text to ${quoted(value)}`
    : undefined;
}

/**
 * Says so if the field has emptied itself at separators, and the page took what stood before each.
 * @param {string} held
 * @param {string} wanted
 * @param {(tag: string) => boolean} wasTaken
 */
export function asTags(held, wanted, wasTaken) {
  const taken = wanted.endsWith(held) ? wanted.slice(0, wanted.length - held.length) : "";
  const tags = taken.split(/[,;\s]+/).filter(Boolean);
  return tags.length > 0 && /[,;\s]$/.test(taken) && tags.every(wasTaken)
    ? `the page took ${quoted(taken)} out of the field, which holds ${quoted(held)}`
    : undefined;
}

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
  const [heldDate, wantedDate] = [held, wanted].map((each) => /^(\d+)\D(\d+)\D(\d+)$/.exec(each)?.slice(1));
  if (heldDate && wantedDate?.every((part, index) => Number(part) === Number(heldDate[index]))) return true;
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
