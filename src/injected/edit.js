// Putting text into fields, and reading it back.

/** How long a page may take to show a value that it stores first and draws later. */
const SETTLE_MS = 400;

/** How long a handler that set a timer is given to undo the action. */
const VETO_MS = 60;

/** @param {string} message */
const unfit = (message) => new Refusal("not_actionable", message);

/**
 * @param {Element} element
 * @param {boolean} toEnd Also put the caret after the text.
 */
function takeFocus(element, toEnd) {
  const host = flatClosest(element, isEditor) ?? element;
  if (host instanceof HTMLElement || host instanceof SVGElement) host.focus();
  // Where the page passes the focus on, text must not follow it into another field.
  if (!flatContains(host, focusedElement())) return false;
  if (!toEnd) return true;
  if (isRichText(element)) {
    let last = element;
    while (
      last.lastChild &&
      isElement(last.lastChild) &&
      last.lastChild.hasChildNodes() &&
      isRichText(last.lastChild)
    )
      last = last.lastChild;
    getSelection()?.collapse(last, last.childNodes.length - (last.lastChild?.nodeName === "BR" ? 1 : 0));
  } else if (isTextControl(element) && element.selectionStart !== null) {
    element.setSelectionRange(element.value.length, element.value.length);
  } else if (isTextControl(element) && element.value !== "") {
    // Number and email fields have no selection to set, but a new value moves the caret.
    const { value } = element;
    element.value = "";
    element.value = value;
  }
  return true;
}

/**
 * Refuses text that the field is sure not to hold, before anything is changed.
 * @param {Element} field
 * @param {string} text
 */
function checkFits(field, text) {
  if (!isTextControl(field)) return;
  const limited = field.maxLength >= 0 && field.type !== "number" && !VALUE_INPUTS.has(field.type);
  if (limited && text.length > field.maxLength)
    throw unfit(`the field holds at most ${field.maxLength} characters (maxlength), not ${text.length}`);
  if (field instanceof HTMLTextAreaElement) return;
  if (text.includes("\n")) throw unfit("the field holds a single line, and the text has a line break");
  if (field.type !== "number" && !VALUE_INPUTS.has(field.type)) return;
  const probe = document.createElement("input");
  for (const name of ["type", "min", "max", "step", "value"]) {
    const value = field.getAttribute(name);
    if (value !== null) probe.setAttribute(name, value);
  }
  probe.value = text;
  if (field.type === "range" && (text.trim() === "" || Number(probe.value) !== Number(text))) {
    /** @type {(attribute: string, otherwise: number) => number} */
    const number = (attribute, otherwise) => (attribute && isFinite(+attribute) ? +attribute : otherwise);
    const steps = field.step === "any" ? "" : ` in steps of ${number(field.step, 1)}`;
    throw unfit(
      `the slider goes from ${number(field.min, 0)} to ${number(field.max, 100)}${steps}, and cannot be at ${quoted(text)}`,
    );
  }
  if (field.type === "color" ? probe.value !== text.toLowerCase() : probe.value === "" && text !== "") {
    throw unfit(
      `a ${field.type} field cannot hold ${quoted(text)}; it takes a value like ${VALUE_INPUTS.get(field.type) ?? "12.5"}`,
    );
  }
}

/**
 * Replaces the selection as a user's input would.
 * @param {Element} field
 * @param {string} text
 */
function insertText(field, text) {
  const inputType = text === "" ? "deleteContentBackward" : "insertText";
  // Editors that keep their own model take over here; `execCommand` sends no such event.
  const before = new InputEvent("beforeinput", {
    inputType,
    data: text || null,
    bubbles: true,
    cancelable: true,
    composed: true,
  });
  if (field.dispatchEvent(before)) document.execCommand(text === "" ? "delete" : "insertText", false, text);
}

/**
 * @param {Element} field
 * @param {string[]} types
 */
function announce(field, ...types) {
  for (const type of types)
    field.dispatchEvent(new Event(type, { bubbles: true, composed: type === "input" }));
}

/**
 * Sends `change` now, for pages that listen to nothing else, and holds back the same news when
 * the browser brings it as the field loses focus.
 * @param {HTMLInputElement | HTMLTextAreaElement} field
 */
function commit(field) {
  announce(field, "change");
  const { value } = field;
  const over = new AbortController();
  /** @param {Event} event */
  const holdBack = (event) => {
    if (!event.isTrusted || event.target !== field || field.value !== value) return;
    event.stopImmediatePropagation();
    watch?.finish();
  };
  rootOf(field).addEventListener("change", holdBack, { capture: true, signal: over.signal });
  field.addEventListener("blur", () => over.abort(), { signal: over.signal });
}

/**
 * Whether `held` is `wanted` in another form, as an input mask makes it.
 * @param {string} held
 * @param {string} wanted
 */
function isReformatted(held, wanted) {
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
    // So does a sign or a decimal point that is gained.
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

/**
 * Reads the field back once the page has had its say.
 * @param {Watch} current
 * @param {string} wanted
 * @param {() => string} read
 */
async function verifyText(current, wanted, read = () => fieldValue(liveElement(current, fieldFor))) {
  const { element } = current;
  const exact = isTextControl(element) && !VALUE_INPUTS.has(element.type);
  // Rich text has its own ideas of spaces and paragraphs.
  const holds = () =>
    exact ? read() === wanted : squeeze(read().replace(/[\u200b\ufeff]/g, "")) === squeeze(wanted);
  const secret = isSecret(element);
  const masked = () => !secret && isReformatted(read(), wanted);
  await afterHandlers(current);
  await waitFor(SETTLE_MS, () => holds() || masked() || notFound());
  if (holds()) return {};
  if (masked()) return { reformatted: quoted(read()) };
  return {
    failure: secret
      ? "the field does not hold the text"
      : `the field holds ${quoted(read())}, not ${quoted(wanted)}`,
  };
}

/**
 * Lets the page undo the action, if it means to: at once, or in a frame or a short timer that a handler set.
 * @param {Watch} current
 */
async function afterHandlers(current) {
  current.alive();
  await Promise.resolve();
  if (current.scheduled) await (document.hidden ? nextTask() : Promise.all([pause(VETO_MS), nextFrame()]));
}

/**
 * The watched element, or its successor where the page has rebuilt it.
 * @param {Watch} current
 * @param {(element: Element) => Element} target
 */
function liveElement({ element, locator }, target) {
  const successor = !element.isConnected && locator && !locator.handle && locate(locator);
  return successor ? target(successor) : element;
}

api.fill = concluding(async (current, /** @type {{text: string}} */ { text }) => {
  const field = current.element;
  if ((current.blocked = current.whyGone())) return {};
  checkFits(field, text);
  const focused = takeFocus(field, false);
  if (field instanceof HTMLInputElement && VALUE_INPUTS.has(field.type)) {
    field.value = text;
    const { value } = field;
    announce(field, "input", "change");
    return verifyText(current, value);
  }
  if (!focused) return { failure: "the field does not keep the focus" };
  if (isTextControl(field)) {
    field.select();
    if (text !== "" || field.value !== "" || field.validity.badInput) insertText(field, text);
    commit(field);
  } else {
    getSelection()?.selectAllChildren(field);
    // Editors learn of the selection through an event.
    await nextTask();
    insertText(field, text);
    await nextTask();
  }
  current.changed = true;
  return verifyText(current, text);
});

/**
 * Gets the watched field ready for keys, and says what it should hold after them.
 * @param {{text: string}} args
 */
api.startTyping = async ({ text }) => {
  const field = watch?.element;
  if (!field || watch?.whyGone()) return null;
  if (field instanceof HTMLInputElement && VALUE_INPUTS.has(field.type))
    throw unfit(`a ${field.type} field takes no typed text; use \`fill\``);
  if (!takeFocus(field, true)) throw new Refusal("no_effect", "the field does not keep the focus");
  // In a field of one line, a final line break is the Enter key.
  const submits = field instanceof HTMLInputElement && text.endsWith("\n");
  const wanted = fieldValue(field) + (submits ? text.slice(0, -1) : text);
  const inBoxes = isTextControl(field) && field.maxLength === 1;
  if (!inBoxes) checkFits(field, wanted);
  if (isRichText(field)) await nextTask();
  return { wanted, submits };
};

/**
 * For characters that no key produces.
 * @param {{text: string}} args
 */
api.insert = ({ text }) => insertText(focusedElement() ?? document.body, text);

api.typed = concluding((current, /** @type {{wanted: string}} */ { wanted }) => {
  // A code is often spread over boxes that pass the focus on.
  const boxes = [...current.edited];
  const spread = boxes.length > 1 && boxes.every((box) => [...fieldValue(box)].length <= 1);
  return verifyText(current, wanted, spread ? () => boxes.map(fieldValue).join("") : undefined);
});

api.focused = () => pin(focusedElement() ?? document.documentElement);

/** Focuses the watched element for keys, keeping the caret of one that has the focus already. */
api.focusForKeys = () => watch !== undefined && takeFocus(watch.element, watch.element !== focusedElement());

api.focus = concluding(async (current) => {
  if ((current.blocked = current.whyGone())) return {};
  current.changed = takeFocus(current.element, false);
  return current.changed ? {} : { failure: "the element does not take the focus" };
});
