// What a page says of itself to search engines and social networks.

import { attributeOf } from "../sandbox/dom/native.js";
import { normalizeSpace } from "../sandbox/strings.js";

/** Types of page on which more than the longest text matters. */
const OTHER_TYPES = /\b(product|discussionforumposting|qapage|searchresultspage|recipe|jobposting)$/i;

/** @param {string} property */
function openGraph(property) {
  return document.querySelector(`meta[property="og:${property}"]`)?.getAttribute("content") ?? "";
}

function schemaTypes() {
  const items = [...document.querySelectorAll("script[type='application/ld+json']")].flatMap((script) => {
    try {
      const data = JSON.parse(script.textContent);
      return data["@graph"] ?? data;
    } catch {
      return [];
    }
  });
  const outermost = [...document.querySelectorAll("[itemtype]:not([itemtype] *)")];
  return [
    ...items.flatMap((item) => item?.["@type"] ?? []),
    ...outermost.map((element) => attributeOf(element, "itemtype")),
  ].map(String);
}

/** @returns {"article" | "other" | undefined} */
export function declaredKind() {
  const types = schemaTypes();
  // A review names its product too. Open Graph has few types, and "article" is the default of many sites.
  if (types.some((type) => /(article|blogposting)$/i.test(type))) return "article";
  if ([...types, openGraph("type")].some((type) => OTHER_TYPES.test(type))) return "other";
  return openGraph("type") === "article" ? "article" : undefined;
}

/** The document's title, without the name of the site if the page gives it so too. */
export function declaredTitle() {
  const [title, shared] = [document.title, openGraph("title")].map(normalizeSpace);
  return shared.length > title.length / 2 && title.includes(shared) ? shared : title;
}
