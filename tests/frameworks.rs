//! Real front-end libraries, whose own state must hold what was done. They come from `npm ci`.

use serde_json::json;

use crate::support::{Endpoint, Visit, assert_contains, test_on};

#[test_on(bridge, chromedriver, firefox)]
fn a_controlled_react_form_and_its_lists(endpoint: Endpoint) {
    let visit = Visit::on(endpoint);
    visit.open("/react.html");
    visit.ok(&["fill", "#name", ""]);
    assert_eq!(visit.eval("state.name"), "");
    for action in [
        &["fill", "#name", "Ann"][..],
        &["type", "#name", " Lee"],
        &["fill", "#day", "2030-12-31"],
        &["fill", "#volume", "70"],
        &["fill", "#colour", "#FF8800"],
        &["select", "#plan", "Professional"],
        &["check", "#terms"],
    ] {
        assert_eq!(visit.notices(action), "");
    }
    assert_contains(&visit.notices(&["fill", "#phone", "5551234"]), "\"(555) 1234\"");
    visit.refused(&["fill", "#locked", "mine"], "no_effect", "the field holds \"fixed\"");
    visit.refused(&["check", "#vetoed"], "no_effect", "left it unchecked");

    let (bob, di) = (visit.reference("in \"Bob\""), visit.reference("in \"Di\""));
    visit.ok(&["click", "#insert"]);
    visit.ok(&["click", &bob]);
    visit.refused(&["click", &di], "stale_ref", "no longer the one for \"Di\"");
    let state = json!({
        "name": "Ann Lee", "day": "2030-12-31", "volume": "70", "colour": "#ff8800", "phone": "(555) 1234",
        "locked": "fixed", "plan": "pro", "terms": true, "vetoed": false,
        "keyed": ["New", "Ann"], "indexed": ["Other", "Cy", "Di"],
    });
    assert_eq!(visit.json(&["eval", "state"])["data"], state);
}

#[test_on(bridge, chromedriver, firefox)]
fn a_kit_of_web_components(endpoint: Endpoint) {
    let visit = Visit::on(endpoint);
    visit.open("/components.html");
    visit.ok(&["wait", "text", "Ready"]);
    visit.ok(&["fill", &visit.reference("\"Name\""), "Ann"]);
    visit.ok(&["select", &visit.reference("\"Size\""), "Large"]);
    visit.ok(&["check", &visit.reference("\"Accept the terms\"")]);
    visit.ok(&["click", &visit.reference("\"Send\""), "--until-text", "name=Ann&size=l&terms=on"]);

    // A host stands for the control inside it.
    visit.ok(&["type", "sl-input", "e"]);
    visit.ok(&["select", "sl-select", "s"]);
    visit.ok(&["uncheck", "sl-checkbox"]);
    visit.ok(&["check", "sl-switch"]);
    visit.ok(&["click", "sl-button", "--until-text", "name=Anne&news=on&size=s"]);
}

#[test_on(bridge, chromedriver, firefox)]
fn a_rich_text_editor(endpoint: Endpoint) {
    let visit = Visit::on(endpoint);
    visit.open("/editor.html");
    let editor = visit.reference("role=textbox");
    let held = || visit.json(&["eval", "quill.getText()"])["data"].clone();
    visit.ok(&["type", &editor, "!"]);
    assert_eq!(held(), "Old text\nSecond line!\n");
    visit.ok(&["fill", &editor, "One\nTwo <b>"]);
    assert_eq!(held(), "One\nTwo <b>\n");
    visit.ok(&["type", "#editor", " 三\nFour"]);
    assert_eq!(held(), "One\nTwo <b> 三\nFour\n");
    visit.ok(&["fill", "#editor", ""]);
    assert_eq!(held(), "\n");
    visit.ok(&["type", "#editor", "New"]);
    assert_eq!(held(), "New\n");
}
