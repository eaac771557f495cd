//! `drag`, with pointer events and with HTML5 drag and drop.

use crate::support::{Browser, Endpoint, test_on};

const PAGE: &str = "<style>div { height: 60px }</style>
    <div id=knob onpointerdown=log.push('down')>Knob</div><div id=rail onpointerup=log.push('up')>Rail</div>
    <div id=card draggable=true ondragstart=\"event.dataTransfer.setData('text', 'card')\">Card</div>
    <div id=wall>Wall</div><p style=height:2000px></p>
    <div id=bin ondragover='return false' ondrop=\"log.push(event.dataTransfer.getData('text')); return false\">Bin</div>";

#[test_on(bridge, chromedriver, firefox)]
fn a_drag_arrives_or_fails(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(PAGE);

    browser.case("pointer events go to both ends", || {
        assert_eq!(browser.ok(&["drag", "#knob", "#rail"]), "Dragged \"#knob\" to \"#rail\"");
        assert_eq!(browser.take_log(), "down,up");
    });

    browser.case("an HTML5 drop carries its data, and fails where it is not accepted", || {
        if !browser.has_gap_in("HTML5 drop", &["drag", "#card", "#bin"]) {
            browser.ok(&["drag", "#card", "#bin"]);
            assert_eq!(browser.take_log(), "card");
            browser.fails_with(&["drag", "#card", "#wall"], "no_effect", "did not accept the drop");
        }
    });

    browser.case("a missing target is found out before the press", || {
        browser.fails_with(
            &["drag", "#knob", ".none", "--timeout", "200"],
            "element_not_found",
            "target .none",
        );
        assert_eq!(browser.take_log(), "");
    });

    browser.case("a drop on what covers the target names the cover", || {
        browser.show(
            "<p id=card draggable=true>Card</p><div style=position:relative><p id=bin style=height:60px>Bin</p>
            <div id=lid style=position:absolute;inset:0 ondragover='return false' ondrop='return false'></div></div>",
        );
        if !endpoint.has_gap("HTML5 drop") {
            browser.fails_with(&["drag", "#card", "#bin"], "no_effect", "the drop landed on <div id=\"lid\">");
        }
    });
}
