// Scrolling, and bringing elements into view.

/**
 * @param {Element} element
 * @param {number} left
 * @param {number} top
 */
function canScroll(element, left, top) {
  const style = getComputedStyle(element);
  const overflow = top === 0 ? style.overflowX : style.overflowY;
  const room =
    top === 0 ? element.scrollWidth - element.clientWidth : element.scrollHeight - element.clientHeight;
  return room > 0 && (element === document.scrollingElement || overflow === "auto" || overflow === "scroll");
}

/**
 * The part of the element's box that the boxes around it leave uncut, if there is one.
 * @param {Element} element
 */
function unclipped(element) {
  const { x, y, width, height } = boundsOf(element);
  let [left, top, right, bottom] = [x, y, x + width, y + height];
  let { position } = getComputedStyle(element);
  for (let outer = flatParent(element); outer && outer !== document.body; outer = flatParent(outer)) {
    const style = getComputedStyle(outer);
    const escapes = position === "fixed" || (position === "absolute" && style.position === "static");
    if (escapes && style.transform === "none") continue;
    position = style.position;
    if (outer === document.documentElement || /^(inline|contents)$/.test(style.display)) continue;
    const box = outer.getBoundingClientRect();
    if (style.overflowX !== "visible") [left, right] = [Math.max(left, box.left), Math.min(right, box.right)];
    if (style.overflowY !== "visible") [top, bottom] = [Math.max(top, box.top), Math.min(bottom, box.bottom)];
  }
  return right > left && bottom > top ? { x: left, y: top, width: right - left, height: bottom - top } : null;
}

/**
 * Scrolls the page, or goes to the element and scrolls what holds it, and says whether it moved. Where
 * nothing scrolls by itself, gives the point for a wheel instead, which the page may handle in its own way.
 * @param {{locator?: Locator, left: number, top: number}} args
 */
api.scroll = ({ locator, left, top }) => {
  const named = locator && locateNow(locator);
  const page = document.scrollingElement ?? document.documentElement;
  const middle = { x: innerWidth >> 1, y: innerHeight >> 1 };
  const start = named ?? (canScroll(page, left, top) ? page : elementAt(middle.x, middle.y));
  const scroller = flatClosest(start, (each) => canScroll(each, left, top));
  const offsets = () => [scrollX, scrollY, scroller?.scrollLeft, scroller?.scrollTop];
  const before = offsets();
  // To go back to what a box holds would undo the last scroll of that box.
  const sight = named && (scroller && scroller !== page ? scroller : named);
  if (sight && !contains(sight, document.body) && (spotsOf(sight).length === 0 || !unclipped(sight)))
    sight.scrollIntoView({ block: "center", inline: "nearest", behavior: "instant" });
  if (!scroller) return { wheel: (named && spotsOf(named)[0]) ?? middle };
  scroller.scrollBy({ left, top, behavior: "instant" });
  return { moved: !isSame(offsets(), before) };
};

/**
 * Waits until the element is visible, and gives its box, or only the part of it that is `drawn`.
 * @param {{locator: Locator, reveal?: boolean, highlight?: number, drawn?: boolean, wait: number}} args
 */
api.show = ({ locator, reveal, highlight, drawn, wait }) =>
  waitFor(wait, () => {
    const element = locate(locator);
    if (!element) return notFound();
    // An empty anchor has no size and can be scrolled to all the same.
    if (!isVisible(element) && !(reveal && element.checkVisibility()))
      return failed("visible", whyHidden(element));
    if (reveal)
      element.scrollIntoView({
        block: highlight ? "nearest" : "center",
        inline: "nearest",
        behavior: "instant",
      });
    // An animation leaves the document as it is, and ends by itself.
    if (highlight) element.animate({ outline: ["3px solid red", "3px solid red"] }, highlight);
    const box = drawn ? unclipped(element) : boundsOf(element);
    if (!box) throw unfit("it is scrolled out of the box around it; `scroll into-view` may bring it in");
    return box;
  });
