// Serializes a document in the form that the trace viewer draws: a node is its text, or
// [name, attributes, ...children]. The attributes named __playwright_* are that format's way to
// hold what markup cannot: values, scroll positions, shadow roots.

import { native } from "../sandbox/dom/native.js";
import { PASSWORD_FIELDS } from "../sandbox/dom/passwords.js";

/** @returns {[string, ...(Window | null)[]]} The snapshot as JSON, then the windows of its frames. */
export default function domSnapshot() {
  /** @typedef {string | unknown[]} SnapshotNode */
  // The service reads JSON to a depth of 120.
  const maxDepth = 110;
  let budget = 8_000_000;
  /** @type {(Window | null)[]} */
  const windows = [];
  /** @type {string[]} */
  const passwords = [];
  /** @type {Set<string>} */
  const customElements = new Set();

  /**
   * Counts `text` against the limit on a snapshot's size, and drops it once that is reached.
   * @param {string} text
   */
  const withinBudget = (text) => ((budget -= text.length + 8) > 0 ? text : "");

  /**
   * The rules as they are now, which scripts may have changed; undefined for a cross-origin sheet.
   * @param {CSSStyleSheet | null} sheet
   * @returns {string | undefined}
   */
  const css = (sheet) => {
    if (!sheet) return undefined;
    if (sheet.disabled) return "";
    const base = sheet.href ?? document.baseURI;
    /** @param {CSSRule} rule */
    const ruleText = (rule) =>
      (rule instanceof CSSImportRule && !rule.media.length ? css(rule.styleSheet) : undefined) ??
      rule.cssText.replace(/url\("(?!data:|#)([^"]*)"\)/g, (whole, url) =>
        URL.canParse(url, base) ? `url("${new URL(url, base)}")` : whole,
      );
    try {
      return Array.from(sheet.cssRules, ruleText).join("\n");
    } catch {
      return undefined;
    }
  };

  /** @param {Document | ShadowRoot} root */
  const adopted = (root) =>
    Array.from(root.adoptedStyleSheets, (sheet) => [
      "template",
      { __playwright_style_sheet_: withinBudget(css(sheet) ?? "") },
    ]);

  /**
   * @param {Element} element
   * @returns {Record<string, string>}
   */
  const attributesOf = (element) => {
    const found = Object.fromEntries(
      Array.from(native(element).attributes, ({ name, value }) => [name, withinBudget(value)]),
    );
    if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
      found.__playwright_value_ = withinBudget(element.value);
      if (element.matches(PASSWORD_FIELDS)) {
        passwords.push(element.value);
        delete found.value;
        found.__playwright_value_ = element.value && "********";
      }
      if ("checked" in element && element.checked !== element.defaultChecked) {
        found.__playwright_checked_ = `${element.checked}`;
      }
    } else if (element instanceof HTMLOptionElement) {
      found.__playwright_selected_ = `${element.selected}`;
    } else if (element instanceof HTMLImageElement) {
      found.__playwright_current_src__ = withinBudget(element.currentSrc);
    } else if (element instanceof HTMLDialogElement && element.matches(":modal")) {
      delete found.open;
      found.__playwright_dialog_open_ = "modal";
    } else if (native(element).localName === "iframe" || native(element).localName === "frame") {
      delete found.srcdoc;
      found.src = `/snapshot/#${windows.push(/** @type {HTMLIFrameElement} */ (element).contentWindow) - 1}`;
    }
    if ("popover" in found && native(element).matches(":popover-open"))
      found.__playwright_popover_open_ = "true";
    if (native(element).scrollTop) found.__playwright_scroll_top_ = `${native(element).scrollTop}`;
    if (native(element).scrollLeft) found.__playwright_scroll_left_ = `${native(element).scrollLeft}`;
    return found;
  };

  /**
   * @param {Node} parent
   * @param {number} depth
   * @returns {SnapshotNode[]}
   */
  const childrenOf = (parent, depth) => {
    const written = [];
    for (
      let node = native(parent).firstChild;
      node && budget > 0 && depth < maxDepth;
      node = native(node).nextSibling
    ) {
      if (node instanceof Text) written.push(withinBudget(node.data));
      else if (node instanceof Element && !isLeftOut(node)) written.push(write(node, depth + 1));
    }
    return written;
  };

  /** @param {Element} element */
  const isLeftOut = (element) => native(element).matches("script, noscript, base, meta[http-equiv]");

  /**
   * @param {Element} element
   * @param {number} depth
   * @returns {SnapshotNode}
   */
  const write = (element, depth) => {
    const name = withinBudget(native(element).nodeName);
    if (element instanceof HTMLStyleElement || element instanceof HTMLLinkElement) {
      const rules = css(element.sheet);
      if (rules !== undefined)
        return ["STYLE", element.media ? { media: element.media } : {}, withinBudget(rules)];
    }
    if (native(element).localName.includes("-") && element.matches(":defined"))
      customElements.add(native(element).localName);
    const attributes = attributesOf(element);
    /** @type {SnapshotNode[]} */
    let children = childrenOf(element, depth);
    const shadow = native(element).shadowRoot;
    if (shadow) {
      const inside = [...childrenOf(shadow, depth + 1), ...adopted(shadow)];
      children.unshift(["template", { __playwright_shadow_root_: "open" }, ...inside]);
    }
    if (element === document.head) children.unshift(["BASE", { href: document.baseURI }]);
    if (element === document.body) {
      attributes.__playwright_custom_elements__ = [...customElements].join(",");
      if (customElements.size === 0) delete attributes.__playwright_custom_elements__;
      children = children.concat(adopted(document));
    }
    return [name, attributes, ...children];
  };

  const html = write(document.documentElement, 0);
  const viewport = { width: innerWidth, height: innerHeight };
  return [
    JSON.stringify({ url: location.href, doctype: document.doctype?.name, html, viewport, passwords }),
    ...windows,
  ];
}
