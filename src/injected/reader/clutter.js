// Recognises what surrounds the content of a page of any kind: menus, cookie banners and adverts.

import { attributeOf, native } from "../sandbox/dom/native.js";
import { cachedPerTask } from "../sandbox/dom/per-task.js";
import { wordSet } from "../sandbox/strings.js";

/** @import { Block } from "./blocks.js" */

const MENU_NAMES =
  / (nav|navbar|navigation|menu|menubar|breadcrumbs?|sidebar|toc|masthead|share|sharing|social|skip) /;
const ADVERT_NAMES =
  / (advert|advertisement|advertising|adsbygoogle|adslot|adunit|dfp|outbrain|sponsored|taboola) /;
const CONSENT_NAMES = / (cookies?|consent|gdpr|onetrust|cookiebot|cookiebanner|didomi|usercentrics|cmp) /;

/** The sizes in which adverts are sold. */
const ADVERT_SIZES = wordSet("160x600 300x250 300x600 320x50 320x100 336x280 468x60 728x90 970x90 970x250");

/** A banner or an advert has less text than this. A page about them has more. */
const MAX_NOTICE_LENGTH = 1500;

/** "Ad" is also what a classified listing calls its content, so by that word alone only this little is an advert. */
const MAX_AD_LENGTH = 120;

/** @param {Block} block */
export const isMain = (block) => block.tag === "main" || block.role === "main";

/** @param {Block} block */
const isDialog = (block) => block.tag === "dialog" || /^(alert)?dialog$/.test(block.role);

/** @param {Block} block */
const kindOf = (block) => `${block.tag} ${attributeOf(block.element, "class")}`;

/** @type {(parent: Block) => Map<string, Block[]>} */
const kindsIn = cachedPerTask((parent) =>
  Map.groupBy(
    parent.children.filter((child) => child.tag && child.length > 20),
    kindOf,
  ),
);

/**
 * Whether `block` is one of several of its kind that have text, as the items of a list are.
 * @param {Block} block
 */
function isOneOfMany(block) {
  const twins = block.parent && kindsIn(block.parent).get(kindOf(block));
  return twins !== undefined && twins.length >= 3;
}

/**
 * Whether a header or a footer inside `block` is that of the block, and not of the site.
 * @param {Block} block
 */
function ownsItsParts(block) {
  if (isMain(block) || isDialog(block) || /^(article|aside|blockquote|figure|li|section)$/.test(block.tag))
    return true;
  return (
    / (card|post|item|accordion|collapse) /.test(block.names) ||
    (block.names.trim() !== "" && isOneOfMany(block))
  );
}

/** @param {Block} block */
function isConsentBanner(block) {
  if (block.length > MAX_NOTICE_LENGTH) return isDialog(block) && CONSENT_NAMES.test(block.names);
  if (block.content?.kind === "frame")
    return /consent|cookie/i.test(attributeOf(block.element, "title") ?? "");
  const floats = () => isDialog(block) || /fixed|sticky/.test(getComputedStyle(block.element).position);
  if (block.linkLength === 0 || !(CONSENT_NAMES.test(block.names) || floats())) return false;
  // A recipe for cookies asks for no consent, and a form that links to the cookie policy has fields.
  const text = block.allText();
  return (
    /cookie/i.test(text) &&
    /accept|agree|allow|consent|got it|polic|privacy|akzept|acept|accett|\bok\b/i.test(text) &&
    !native(block.element).querySelector(
      "textarea, input:not([type=checkbox], [type=radio], [type=hidden], [type=submit], [type=button])",
    )
  );
}

/** @param {Block} block */
function isAdvert(block) {
  if (block.length > MAX_NOTICE_LENGTH) return false;
  const label = `${attributeOf(block.element, "aria-label")} ${attributeOf(block.element, "title")}`;
  if (/\b(advertisement|3rd party ad)\b/i.test(label)) return true;
  if (block.content?.kind === "frame") {
    const { clientWidth, clientHeight } = native(block.element);
    if (ADVERT_SIZES.has(`${clientWidth}x${clientHeight}`)) return true;
  }
  const saysAd =
    / (?<! (no|has|with) )ads? (?!(details?|title|price|description|body|item|list|listing) )/.test(
      block.names,
    ) &&
    (block.length <= MAX_AD_LENGTH || block.linkDensity > 0.5);
  return (saysAd || ADVERT_NAMES.test(block.names)) && !isOneOfMany(block) && !hasTitleOrTable(block);
}

/**
 * @param {Block} block
 * @param {Block | undefined} main
 */
function isSiteFurniture(block, main) {
  const { tag, role, names, linkDensity } = block;
  // The index of a manual may be a menu and nothing else.
  if (main?.contains(block) && block.length > main.length / 2) return false;
  if (tag === "nav" || /^(contentinfo|menubar|navigation)$/.test(role)) return true;
  if (role === "banner") return !hasProse(block);
  const isOfSite = () => !block.parent?.closest(ownsItsParts);
  if (tag === "footer" || / footer /.test(names)) return isOfSite() && (tag === "footer" || isLast(block));
  if (tag === "header" || / header /.test(names)) {
    if (!block.headingLevel && linkDensity > (tag === "header" ? 0.3 : 0.6) && isOfSite()) return true;
  }
  if (linkDensity <= 0.6 || block.headingLevel) return false;
  if (tag === "aside" || role === "complementary") return true;
  if (MENU_NAMES.test(names) && !isOneOfMany(block) && !hasTitleOrTable(block)) return true;
  return main !== undefined && !block.closest((each) => each === main || isDialog(each));
}

/** @param {Block} block */
const hasProse = (block) => block.leaves().some((leaf) => leaf.length - leaf.linkLength > 120);

/** @param {Block} block */
const hasTitleOrTable = (block) =>
  block.find((each) => each.headingLevel === 1 || each.tag === "table").length > 0;

/**
 * Whether little follows `block` in the page.
 * @param {Block} block
 */
function isLast(block) {
  let following = 0;
  for (let each = block; each.parent && following < 500; each = each.parent) {
    const { children } = each.parent;
    for (let index = children.length - 1; children[index] !== each && following < 500; index--)
      following += children[index].length;
  }
  return following < 500;
}

/**
 * The page's one `main` landmark, if it has that and no other.
 * @param {Block} page
 */
export function mainOf(page) {
  const mains = page.find(isMain);
  return mains.length === 1 && mains[0].length > 0 ? mains[0] : undefined;
}

/**
 * The leaves of `scope` that are no clutter.
 * @param {Block} scope
 */
export function withoutClutter(scope) {
  const main = mainOf(scope);
  /** @param {Block} block */
  const isClutter = (block) =>
    block.tag !== "" &&
    block.element !== scope.element &&
    !(main && block.contains(main)) &&
    (isConsentBanner(block) || isAdvert(block) || isSiteFurniture(block, main));
  /** @type {(block: Block) => Block[]} */
  const leavesOf = (block) =>
    isClutter(block) ? [] : block.content ? [block] : block.children.flatMap(leavesOf);
  return leavesOf(scope);
}
