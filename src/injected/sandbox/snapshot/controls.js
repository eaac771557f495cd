// How a control is written in a snapshot, and which text it takes for its name.

import { accessibleName, authoredName, labelsOf, NAMED_BY_CONTENT } from "../aria/names.js";
import { roleOf } from "../aria/roles.js";
import { isSecret, statesOf } from "../aria/states.js";
import { attributeOf, hasAttribute, native } from "../dom/native.js";
import { closestOf, flatParent, matchesSelector, referencedElements } from "../dom/traversal.js";
import { factsOf, hintOf } from "../queries/entry.js";
import { assignSlots } from "../refs/slots.js";
import { normalizeSpace, truncate, wordSet } from "../strings.js";
import { isPlain, quote, soleText } from "./lines.js";

/** @import { Facts } from "../queries/entry.js" */
/** @import { Line } from "./lines.js" */

/** @typedef {Facts & {slot: number, row?: string, speaksContent?: boolean}} Control */

/** The types of input that say more than the role does. */
const TELLING_TYPES = wordSet("color date datetime-local email file month password tel time url week");

/** What shows a text that is not the one which it adds to a name. */
const UNSPOKEN = "[aria-hidden=true]:not(svg, img, :empty), [aria-label]:not(svg, img), [aria-labelledby]";

/** `value` gives the whole of a longer one. */
const MAX_VALUE = 2000;

/** Enough for a list of all countries. */
const MAX_OPTIONS = 300;

/** Text that labels a control from within one of these also has a place of its own to fill. */
const STRUCTURE = "h1, h2, h3, h4, h5, h6, td, th, [role=heading], [role$=cell], [role$=header]";

/**
 * For comparing texts whatever their case and spacing.
 * @param {string} text
 */
export const squeeze = (text) => text.replace(/\s+/g, "").toLowerCase();

/** The controls of one snapshot. */
export class Controls {
  /** @type {Map<Element, Control>} */
  byElement = new Map();
  /** @type {Set<Element>} The elements that have a control inside. */
  holders = new Set();
  /** @type {Map<Element, string>} Each label, with the squeezed name that it gives its control. */
  labels = new Map();

  /** @param {Element[]} elements */
  constructor(elements) {
    for (const element of elements) {
      for (let each = flatParent(element); each && !this.holders.has(each); each = flatParent(each))
        this.holders.add(each);
    }
    for (const { element, slot } of assignSlots(elements)) this.#add(element, slot);
  }

  /**
   * @param {Element} element
   * @param {number} slot
   */
  #add(element, slot) {
    const role = roleOf(element);
    const isHolder = this.holders.has(element);
    const isAuthored = hasAttribute(element, "aria-label") || hasAttribute(element, "aria-labelledby");
    // Content with controls in it is printed below, and so is no name.
    const takesContent = NAMED_BY_CONTENT.has(role) && !isHolder && role !== "row";
    const name =
      NAMED_BY_CONTENT.has(role) && !takesContent
        ? normalizeSpace(authoredName(element))
        : accessibleName(element, role);
    const labels = [
      ...labelsOf(element),
      ...referencedElements(element, "aria-labelledby").filter((each) => !closestOf(each, STRUCTURE)),
    ];
    for (const label of labels) if (label !== element) this.labels.set(label, squeeze(name));
    /** @type {Control} */
    const control = Object.assign(factsOf(element, role, name), { slot });
    control.speaksContent =
      takesContent &&
      !isAuthored &&
      labels.length === 0 &&
      name !== "" &&
      !native(element).querySelector(UNSPOKEN);
    if (isHolder) control.value = "";
    this.byElement.set(element, control);
  }
}

/**
 * Takes from the `lines` inside a control what its name says, and gives it a name from them if it has none.
 * @param {Control} control
 * @param {Line[]} lines
 * @returns {Line[]} What remains.
 */
export function absorbName(control, lines) {
  if (control.name) {
    const name = squeeze(control.name);
    /** A lone symbol is the control's icon. @param {string} text */
    const says = (text) => name.includes(squeeze(text)) || /^[^\p{L}\p{N}]{1,2}$/u.test(text);
    /** @param {Line} line */
    const isSaid = (line) =>
      line.children.length === 0 &&
      line.parts.length > 0 &&
      !line.cells &&
      line.parts.every((part) => part.slot === undefined && says(part.text));
    return lines.filter((line) => !isSaid(line));
  }
  const [first] = lines;
  const isImage = first && isPlain(first) && first.parts.length === 1 && first.parts[0].slot === undefined;
  control.name = soleText(first) ?? (isImage ? first.parts[0].text : "");
  return control.name ? lines.slice(1) : lines;
}

/**
 * Such as `textbox "Email" value="ann@" required`.
 * @param {Element} element
 * @param {Control} control
 * @param {boolean} hasContent
 */
export function controlWords(element, control, hasContent) {
  const { tag, type, role, name, placeholder, value, states, row } = control;
  let words = role === "generic" || role === "none" ? tag.replace(/[^\w-]/g, "?").slice(0, 60) : role;
  // The roles of digital publishing, such as `doc-noteref`, are kinds of link.
  if (tag === "a" && role.startsWith("doc-")) words = "link";
  else if (/[^a-z-]/.test(role)) words = "element";
  if (name) words += ` ${quote(name)}`;
  if (tag === "input" && type && TELLING_TYPES.has(type)) words += ` type=${type}`;
  const hint = name || placeholder || hasContent ? undefined : hintOf(element);
  if (hint) words += ` ${hint[0]}=${quote(hint[1])}`;
  if (placeholder) words += ` placeholder=${quote(placeholder)}`;
  if (value) words += ` value=${quote(truncate(value, MAX_VALUE))}`;
  for (const state of [...states, ...moreStates(element, states)]) words += ` ${state}`;
  if (element instanceof HTMLSelectElement && role === "combobox") words += ` options=${optionsOf(element)}`;
  return row ? `${words} in ${quote(row)}` : words;
}

/**
 * What a snapshot says of a control beyond the states of the map.
 * @param {Element} element
 * @param {string[]} states
 */
function moreStates(element, states) {
  const more = [];
  if (matchesSelector(element, "summary, [aria-expanded=false]") && statesOf(element).expanded === false)
    more.push("collapsed");
  if (!/^(false)?$/.test(attributeOf(element, "aria-current") ?? "")) more.push("current");
  if ("validationMessage" in element && matchesSelector(element, ":user-invalid")) {
    if (!states.includes("invalid")) more.push("invalid");
    // The browser's message may quote the value, or tell its length.
    if (!isSecret(element)) more.push(`error=${quote(String(element.validationMessage))}`);
  }
  return more;
}

/** @param {HTMLSelectElement} select */
function optionsOf(select) {
  const labels = [...select.options].filter((option) => !option.hidden).map((option) => option.label);
  const listed = labels.slice(0, MAX_OPTIONS).map(quote).join(",");
  return labels.length > MAX_OPTIONS ? `${listed} and ${labels.length - MAX_OPTIONS} more` : listed;
}
