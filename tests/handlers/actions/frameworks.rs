//! Real front-end libraries, whose own state must hold what was done. They come from `node_modules/`.

use serde_json::json;

use crate::support::{Browser, Endpoint, assert_contains, test_on};

#[test_on(bridge, extended(chromedriver, firefox))]
fn a_librarys_own_state_holds_what_was_done(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);

    browser.case("React: a controlled form and its lists", || {
        browser.open("/react.html");
        browser.ok(&["fill", "#name", ""]);
        assert_eq!(browser.eval("state.name"), "");
        for action in [
            &["fill", "#name", "Ann"][..],
            &["type", "#name", " Lee"],
            &["fill", "#day", "2030-12-31"],
            &["fill", "#volume", "70"],
            &["fill", "#colour", "#FF8800"],
            &["select", "#plan", "Professional"],
            &["check", "#terms"],
        ] {
            assert_eq!(browser.notices(action), "");
        }
        assert_contains(&browser.notices(&["fill", "#phone", "5551234"]), "\"(555) 1234\"");
        browser.fails_with(&["fill", "#locked", "mine"], "no_effect", "the field holds \"fixed\"");
        browser.fails_with(&["check", "#vetoed"], "no_effect", "left it unchecked");

        let (bob, di) = (browser.find_ref("in \"Bob\""), browser.find_ref("in \"Di\""));
        browser.ok(&["click", "#insert"]);
        browser.ok(&["click", &bob]);
        browser.fails_with(&["click", &di], "stale_ref", "no longer the one for \"Di\"");
        let state = json!({
            "name": "Ann Lee", "day": "2030-12-31", "volume": "70", "colour": "#ff8800", "phone": "(555) 1234",
            "locked": "fixed", "plan": "pro", "terms": true, "vetoed": false,
            "keyed": ["New", "Ann"], "indexed": ["Other", "Cy", "Di"],
        });
        assert_eq!(browser.json(&["eval", "state"])["data"], state);
    });

    browser.case("Shoelace: web components, by ref and by host", || {
        browser.open("/components.html");
        browser.ok(&["wait", "text", "Ready"]);
        browser.ok(&["fill", &browser.find_ref("\"Name\""), "Ann"]);
        browser.ok(&["select", &browser.find_ref("\"Size\""), "Large"]);
        browser.ok(&["check", &browser.find_ref("\"Accept the terms\"")]);
        browser.ok(&["click", &browser.find_ref("\"Send\""), "--until-text", "name=Ann&size=l&terms=on"]);

        // A host stands for the control inside it.
        browser.ok(&["type", "sl-input", "e"]);
        browser.ok(&["select", "sl-select", "s"]);
        browser.ok(&["uncheck", "sl-checkbox"]);
        browser.ok(&["check", "sl-switch"]);
        browser.ok(&["click", "sl-button", "--until-text", "name=Anne&news=on&size=s"]);
    });

    browser.case("Quill: a rich text editor", || {
        browser.open("/editor.html");
        let editor = browser.find_ref("role=textbox");
        let held = || browser.json(&["eval", "quill.getText()"])["data"].clone();
        browser.ok(&["type", &editor, "!"]);
        assert_eq!(held(), "Old text\nSecond line!\n");
        browser.ok(&["fill", &editor, "One\nTwo <b>"]);
        assert_eq!(held(), "One\nTwo <b>\n");
        browser.ok(&["type", "#editor", " 三\nFour"]);
        assert_eq!(held(), "One\nTwo <b> 三\nFour\n");
        browser.ok(&["fill", "#editor", ""]);
        assert_eq!(held(), "\n");
        browser.ok(&["type", "#editor", "New"]);
        assert_eq!(held(), "New\n");
    });
}
