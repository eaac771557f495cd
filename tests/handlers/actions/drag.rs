//! `drag`, with pointer events and with HTML5 drag and drop.

use crate::support::{Browser, Endpoint, test_on};

const PAGE: &str = "<style>div { height: 60px }</style>
    <div id=knob onpointerdown=log.push('down')>Knob</div><div id=rail onpointerup=log.push('up')>Rail</div>
    <div id=card draggable=true ondragstart=\"event.dataTransfer.setData('text', 'card')\">Card</div>
    <div id=wall>Wall</div><p style=height:2000px></p>
    <div id=bin ondragover='return false' ondrop=\"log.push(event.dataTransfer.getData('text')); return false\">Bin</div>";

#[test_on(bridge, chromedriver, extended(firefox))]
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

#[test_on(bridge, extended(firefox))]
fn a_drag_keeps_pace_with_the_page(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.case("a list that ignores moves while its rows slide is sorted all the way", || {
        browser.show(
            "<div id=list style=user-select:none><p id=a>a<p id=b>b<p id=c>c</div><script>let held;
            list.onpointerdown = ({ target }) => held = target;
            list.onpointermove = ({ target }) => {
                if (!held || target === held || target === list || document.getAnimations().length) return;
                target.after(held);
                target.animate({ opacity: [0, 1] }, 400);
            };
            onpointerup = () => held = null</script>",
        );
        assert_eq!(browser.notices(&["drag", "#a", "#c"]), "");
        assert_eq!(browser.ok(&["text", "#list"]), "bca");
    });
    browser.case("it says when nothing moved", || {
        browser.show("<p id=a onpointerdown=\"className = 'held'\">a<p id=b>b");
        let notice = "no_change: nothing moved: the element is where it was, and the target is unchanged\n";
        assert_eq!(browser.notices(&["drag", "#a", "#b"]), notice);
    });
}

#[test_on(bridge)]
fn a_drop_is_verified_in_the_frame_of_its_target(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    let inner = browser.serve(
        "<button draggable=true ondragstart=\"event.dataTransfer.setData('text', 'piece')\">Piece</button>",
    );
    browser.show(&format!(
        "<iframe src={}></iframe><button ondragover='return false' ondrop=\"log.push(event.dataTransfer.getData('text')); return false\">Bin</button>",
        browser.site.other_url(&inner)
    ));
    assert_eq!(browser.notices(&["drag", &browser.find_ref("Piece"), &browser.find_ref("Bin")]), "");
    assert_eq!(browser.take_log(), "piece");
}
