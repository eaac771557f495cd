// Picks the option that a text names.

import { accessibleName } from "../aria/names.js";
import { whyDisabled } from "../aria/states.js";
import { attributeOf } from "../dom/native.js";
import { notActionable, Obstacle } from "../errors.js";
import { normalizeSpace, quoted } from "../strings.js";

/** @param {Element} option */
export function optionFacts(option) {
  const isNative = option instanceof HTMLOptionElement;
  const label = isNative ? normalizeSpace(option.label) : accessibleName(option, "option");
  const value = isNative ? option.value : (attributeOf(option, "value") ?? attributeOf(option, "data-value"));
  return { option, label, value, disabled: whyDisabled(option) !== "" };
}

/**
 * The option with this value, or else with this label; or why there is none.
 * @param {Element[]} options
 * @param {string} wanted
 */
export function pickOption(options, wanted) {
  const all = options.map(optionFacts);
  const label = normalizeSpace(wanted);
  const matches = [
    ...all.filter((each) => each.value === wanted),
    ...all.filter((each) => each.label === label),
    ...all.filter((each) => each.label.toLowerCase() === label.toLowerCase()),
  ];
  if (matches.length > 0 && !matches[0].disabled) {
    const [picked] = matches;
    const rival = picked.label !== label && all.find((each) => each.label === label);
    const message = `${quoted(wanted)} is the value of ${quoted(picked.label)}, which was chosen; the option with that label has the value ${quoted(rival ? (rival.value ?? "") : "")}`;
    return { ...picked, notices: rival ? [{ kind: "selection", message }] : [] };
  }
  if (matches.length > 0) throw notActionable(`the option ${quoted(wanted)} is disabled`);
  const listed = all.slice(0, 30).map(({ label, value, disabled }) => {
    return (
      quoted(label) +
      (value === null || value === label ? "" : ` (value ${quoted(value)})`) +
      (disabled ? " (disabled)" : "")
    );
  });
  if (all.length > listed.length) listed.push(`and ${all.length - listed.length} more`);
  const offer = listed.length > 0 ? `the options are ${listed.join(", ")}` : "there are no options";
  return new Obstacle(`no <option> matches ${quoted(wanted)}; ${offer}`, "element_not_found");
}
