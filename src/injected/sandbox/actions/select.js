// Selects options of a `<select>`.

import { shownValue } from "../aria/states.js";
import { dropdownFor } from "../controls.js";
import { CommandError, notActionable, notFound, Obstacle } from "../errors.js";
import { locateNow } from "../locate.js";
import { normalizeSpace, quoted, quotedList } from "../strings.js";
import { waitFor } from "../waiting.js";
import { arraysEqual } from "./activity.js";
import { dispatchEvents } from "./input-events.js";
import { pickOption } from "./options.js";
import { afterHandlers, liveElement, SETTLE_MS } from "./verify.js";
import { endsAction } from "./watch.js";

/** @import { Locator } from "../locate.js" */

export const selectNativeOptions = endsAction(
  async (watch, /** @type {{values: string[], add: boolean}} */ { values, add }) => {
    const select = /** @type {HTMLSelectElement} */ (watch.element);
    watch.blocked = watch.whyGone();
    if (watch.blocked) return {};
    if (!select.multiple && (add || values.length > 1))
      throw notActionable("the list holds one option at a time");
    const picks = values.map((value) => {
      const picked = pickOption([...select.options], value);
      if (picked instanceof Obstacle) throw new CommandError(picked.code, picked.reason);
      return picked;
    });
    const before = [...select.selectedOptions];
    const wanted = [...select.options].filter(
      (option) => picks.some((pick) => pick.option === option) || (add && option.selected),
    );
    select.focus();
    for (const option of select.options) option.selected = wanted.includes(option);
    dispatchEvents(select, "input", "change");
    await afterHandlers(watch);
    const held = () => /** @type {HTMLSelectElement} */ (liveElement(watch, dropdownFor));
    /** @param {Iterable<HTMLOptionElement>} options */
    const valuesOf = (options) => [...options].map((option) => option.value).sort();
    const holds = () => arraysEqual(valuesOf(held().selectedOptions ?? []), valuesOf(wanted));
    if (!("done" in (await waitFor(SETTLE_MS, () => holds() || notFound()))))
      return { failure: `the page set it back to ${quoted(shownValue(held(), "combobox"))}` };
    const notices = picks.flatMap((pick) => pick.notices);
    const dropped = select.multiple ? before.filter((option) => !wanted.includes(option)) : [];
    if (dropped.length > 0) {
      const labels = quotedList(dropped.map((option) => option.label));
      notices.push({ kind: "selection", message: `unselected ${labels}; --add keeps what is selected` });
    }
    return { notices };
  },
);

/**
 * Why typing `text` did not choose an option of a `<select>`, or null if it did. Typing chooses the
 * option that starts with the text, or with the one letter that the text repeats.
 * @param {{locator: Locator, text: string}} args
 */
export function whyTypeAheadFailed({ locator, text }) {
  const label = normalizeSpace(
    /** @type {HTMLSelectElement} */ (locateNow(locator)).selectedOptions[0]?.label ?? "",
  );
  const start = normalizeSpace(text)
    .toLowerCase()
    .replace(/^(.)\1+$/u, "$1");
  return label.toLowerCase().startsWith(start) ? null : `it shows ${quoted(label)}, not ${quoted(text)}`;
}
