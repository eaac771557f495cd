// The signs by which a page shows that it has taken an action up.

/** @typedef {Map<string, {event: Event, path: Element[]}>} Seen Events by type. */

/**
 * The page and the sandbox draw timer ids from the same counters. So a gap between two of ours shows
 * that the page set a timer in between, without any change to the page.
 */
class IdGap {
  #last = Infinity;

  /**
   * @param {(callback: () => void) => number} schedule
   * @param {(id: number) => void} cancel
   */
  constructor(schedule, cancel) {
    this.schedule = schedule.bind(window);
    this.cancel = cancel.bind(window);
  }

  /** Whether the page has scheduled anything since the last look. */
  look() {
    const [last, id] = [this.#last, this.schedule(() => {})];
    this.cancel(id);
    this.#last = id;
    return id > last + 1;
  }
}

/**
 * Whether the browser is about to load another document, open a page or download a file.
 * @param {Seen} seen
 * @param {Event | undefined} navigateEvent Of the Navigation API, which is silent about other windows.
 * @param {string} address The URL before the action.
 */
function isLeaving(seen, navigateEvent, address) {
  const navigate = /** @type {Event & {destination: {url: string, sameDocument: boolean}} | undefined} */ (
    navigateEvent
  );
  if (navigate)
    return (
      !navigate.defaultPrevented && !navigate.destination.sameDocument && isLoadable(navigate.destination.url)
    );
  const submit = seen.get("submit");
  if (submit) {
    const form = submit.path[0];
    const local =
      form.getAttribute("method") === "dialog" || form.getAttribute("action")?.startsWith("javascript:");
    return !submit.event.defaultPrevented && !local;
  }
  const click = seen.get("click");
  const link = click?.path.find((each) => each instanceof HTMLAnchorElement || isInteractive(each));
  if (!(link instanceof HTMLAnchorElement) || click?.event.defaultPrevented || link.isContentEditable)
    return false;
  return (
    isLoadable(link.href) && !(link.href.includes("#") && link.href.split("#")[0] === address.split("#")[0])
  );
}

/** A submitted form navigates in a task of its own. HTML puts the `toggle` event into the same queue. */
function afterPlannedNavigation() {
  return new Promise((resolve) => {
    const details = document.createElement("details");
    details.addEventListener("toggle", resolve);
    details.open = true;
  });
}

/**
 * @param {Element} field One that kept its form from being submitted.
 */
function whyInvalid(field) {
  const message =
    "validationMessage" in field && !isSecret(field) ? `: ${quoted(String(field.validationMessage))}` : "";
  return `${quoted(nameOf(field) || (field.getAttribute("name") ?? tagOf(field)))} is not valid${message}`;
}

/** @param {Event} event */
function pathOf(event) {
  return event.composedPath().filter((each) => each instanceof Element);
}

/** @param {string} url */
function isLoadable(url) {
  return /^(https?|file|blob|about):/.test(url);
}

/**
 * The documents of the frames in `root` that are of its origin, which its handlers can change.
 * @param {Root} root
 * @returns {Document[]}
 */
function framedDocuments(root) {
  const inner = [...root.querySelectorAll("iframe")].flatMap((frame) => frame.contentDocument ?? []);
  return [...inner, ...inner.flatMap(framedDocuments)];
}

/**
 * What a handler can change without a mutation or an event.
 * @param {Root[]} roots
 * @param {boolean} thorough Storage too, which may be megabytes.
 */
function silentState(roots, thorough) {
  const fields = roots.flatMap((root) => [...root.querySelectorAll("input, textarea, select")]);
  /** @type {unknown[]} */
  const state = /** @type {HTMLInputElement[]} */ (fields).flatMap((field) => [field.value, field.checked]);
  if (!thorough) return state;
  try {
    state.push(document.cookie, JSON.stringify([localStorage, sessionStorage].map(Object.entries)));
  } catch {
    // A sandboxed document has none.
  }
  // Those that CSS starts may answer the mere pointer.
  const animations = document.getAnimations();
  return [...state, ...animations.filter((it) => !(it instanceof CSSTransition || it instanceof CSSAnimation))];
}

/**
 * @param {unknown[]} one
 * @param {unknown[]} other
 */
function isSame(one, other) {
  return one.length === other.length && one.every((each, index) => each === other[index]);
}

/** What an action can change besides the document. Focus on a button is only the click itself. */
function viewState() {
  const focused = focusedElement();
  const holdsInput =
    focused && (isTextControl(focused) || isRichText(focused) || isMatch(focused, "select, iframe"));
  return [scrollX, scrollY, holdsInput ? focused : null, getSelection()?.toString()];
}

/**
 * Whether a change is of the kind that comes with scripts being loaded, and that nobody sees.
 * @param {MutationRecord} record
 */
function isHousekeeping({ type, attributeName, addedNodes, removedNodes }) {
  if (type === "attributes") return attributeName?.startsWith("data-") || attributeName?.startsWith("on");
  return (
    type === "childList" &&
    [...addedNodes, ...removedNodes].every((node) => isElement(node) && isMatch(node, "script, link, style"))
  );
}
