//! `dblclick`, `hover`, `focus`, `mouse`, `scroll` and `highlight`.

use crate::support::{Browser, Endpoint, assert_contains, test_on};

const PAGE: &str = "<style>#menu:not(:hover) a { display: none }</style>
    <body style='margin:0;height:5000px' oncontextmenu='log.push(`menu ${event.x},${event.y}`); return false'>
    <div id=pad style=height:100px onclick=log.push(event.detail) ondblclick=log.push('double')></div>
    <div id=menu>Menu <a href=#>Item</a></div><input id=field>
    <div id=pane style=height:50px;overflow:auto><p id=inside style=height:900px></p></div>
    <p id=end style=margin-top:3000px>End</p>";

#[test_on(bridge, extended(chromedriver, firefox))]
fn the_pointer_reaches_the_page(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);

    browser.case("only dblclick makes a double click", || {
        browser.show(PAGE);
        browser.ok(&["click", "#pad"]);
        browser.ok(&["click", "#pad"]);
        assert_eq!(browser.ok(&["dblclick", "#pad"]), "Double-clicked element: #pad");
        assert_eq!(browser.take_log(), "1,1,1,2,double");
    });

    browser.case("hover opens a menu", || {
        browser.show(PAGE);
        assert_eq!(browser.ok(&["hover", "#menu"]), "Hovered over element: #menu");
        assert_eq!(browser.ok(&["is", "visible", "#menu a"]), "true");
    });

    browser.case("focus moves the focus", || {
        assert_eq!(browser.ok(&["focus", "#field"]), "Focused element: #field");
        assert_eq!(browser.eval("document.activeElement.id"), "field");
    });

    browser.case("focus fails on an element that does not take it", || {
        browser.fails_with(&["focus", "#pad"], "no_effect", "does not take the focus");
    });

    browser.case("mouse buttons act at the pointer's position", || {
        browser.show(PAGE);
        assert_eq!(browser.ok(&["mouse", "move", "5", "6"]), "Mouse moved to (5, 6)");
        assert_eq!(browser.ok(&["mouse", "down"]), "Mouse button 0 pressed");
        assert_eq!(browser.ok(&["mouse", "up"]), "Mouse button 0 released");
        assert_eq!(
            browser.ok(&["mouse", "click", "--button", "2"]),
            "Clicked at current position with button 2"
        );
        assert_eq!(
            browser.ok(&["mouse", "click", "50", "60", "--button", "2"]),
            "Clicked at (50, 60) with button 2"
        );
        assert_eq!(browser.take_log(), "1,menu 5,6,menu 50,60");
    });

    browser.case("scrolling past the top says that nothing moved", || {
        browser.show(PAGE);
        assert_contains(&browser.notices(&["scroll", "up"]), "nothing moved");
    });

    browser.case("scroll moves the page by three notches", || {
        browser.show(PAGE);
        assert_eq!(browser.ok(&["scroll"]), "Scrolled down by 3");
        assert_eq!(browser.eval("scrollY"), "360");
    });

    browser.case("scroll moves the pane that is or holds the selector", || {
        browser.show(PAGE);
        browser.eval("scrollTo(0, 360)");
        for inside in ["#pane", "#inside"] {
            browser.ok(&["scroll", "down", "--amount", "1", "--selector", inside]);
        }
        assert_eq!(browser.eval("[pane.getBoundingClientRect().top > 0, pane.scrollTop]"), "[true,240]");
    });

    browser.case("scroll moves the page for a selector in no pane", || {
        browser.show(PAGE);
        browser.ok(&["scroll", "down", "--selector", "#end"]);
        assert_eq!(browser.eval("scrollY > 3000"), "true");
    });

    browser.case("scroll into-view shows the element", || {
        browser.show(PAGE);
        assert_eq!(browser.ok(&["scroll", "into-view", "#end"]), "Scrolled #end into view");
        assert_eq!(browser.eval("end.getBoundingClientRect().top < innerHeight"), "true");
    });

    browser.case("highlight leaves the element as it was", || {
        assert_eq!(browser.ok(&["highlight", "#end"]), "Highlighted #end (3 seconds)");
        assert_eq!(browser.eval("end.attributes.length + end.style.outline"), "2");
    });

    browser.case("scroll sends a wheel event to a page that cannot scroll", || {
        browser.show("<body style=height:90vh onwheel='log.push(event.deltaY > 0)'>");
        browser.ok(&["scroll"]);
        browser.ok(&["wait", "fn", "log[0]"]);
    });
}
