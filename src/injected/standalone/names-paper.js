// Whether the page chooses its own paper for printing.

/** @param {CSSStyleSheet | CSSGroupingRule} parent @returns {boolean} */
function hasPaperRule(parent) {
  try {
    return [...parent.cssRules].some((rule) => {
      if (rule instanceof CSSPageRule) return !["", "auto"].includes(rule.style.getPropertyValue("size"));
      if (rule instanceof CSSImportRule) return rule.styleSheet !== null && hasPaperRule(rule.styleSheet);
      return rule instanceof CSSGroupingRule && hasPaperRule(rule);
    });
  } catch {
    // A style sheet of another origin cannot be read.
    return false;
  }
}

/** @returns {boolean} Whether an `@page` rule gives a size. */
export default function namesPaper() {
  return [...document.styleSheets].some(hasPaperRule);
}
