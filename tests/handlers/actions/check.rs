//! `check` and `uncheck`.

use crate::support::{Browser, Endpoint, each, test_on};

const BOXES: &str = r#"<input id=plain type=checkbox><input id=veto type=checkbox onclick="return false"><input id=radio type=radio>
    <label><input id=styled type=checkbox hidden>Styled <a href=/terms>and a long link to the terms</a></label>
    <input id=mixed type=checkbox><script>mixed.indeterminate = true</script>
    <div id=switch role=switch aria-checked=false onclick="setTimeout(() => this.ariaChecked = true, 50)">Dark</div>
    <select id=fruit><option>Apple</select>"#;

const VANISHING_BOXES: &str =
    "<ul><li><input type=checkbox onchange=this.parentNode.remove()>Milk<li><input type=checkbox>Tea</ul>
    <p onchange='innerHTML = innerHTML'><input id=redrawn type=checkbox></p>";

#[test_on(bridge, extended(chromedriver, firefox))]
fn a_box_ends_up_as_asked_or_the_command_fails(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(BOXES);

    browser.case("the answer says whether the box had to change", || {
        assert_eq!(browser.ok(&["check", "#plain"]), "Checked #plain");
        assert_eq!(browser.ok(&["check", "#plain"]), "Already checked: #plain");
        assert_eq!(browser.ok(&["uncheck", "#plain"]), "Unchecked #plain");
        assert_eq!(browser.ok(&["uncheck", "#plain"]), "Already unchecked: #plain");
    });

    browser.case("set, unset and is set are other names for them", || {
        assert_eq!(browser.ok(&["set", "#plain"]), "Checked #plain");
        assert_eq!(browser.ok(&["is", "set", "#plain", "--fail"]), "true");
        assert_eq!(browser.ok(&["unset", "#plain"]), "Unchecked #plain");
        assert_eq!(browser.run(&["is", "set", "#plain", "--fail"]).code, 1);
    });

    browser.case("a styled box, a switch and a radio button can be checked", || {
        each(["#styled", "#switch", "#radio"], |control| {
            browser.ok(&["check", control]);
            assert_eq!(browser.ok(&["is", "checked", control]), "true");
        });
    });

    browser.case("uncheck clears a mixed box", || {
        browser.ok(&["uncheck", "#mixed"]);
        assert_eq!(browser.eval("[mixed.checked, mixed.indeterminate]"), "[false,false]");
    });

    browser.case("a box that the page leaves unchecked is a failure", || {
        browser.fails_with(&["check", "#veto"], "no_effect", "failed to check: the page left it unchecked");
    });

    browser.case("a radio button cannot be unchecked", || {
        browser.ok(&["check", "#radio"]);
        browser.fails_with(&["uncheck", "#radio"], "no_effect", "cleared by checking another");
    });

    browser.case("another kind of element is refused", || {
        browser.fails_with(&["check", "#fruit"], "not_actionable", "not a checkbox or radio element");
    });

    browser.show(VANISHING_BOXES);

    browser.case("a box that removes its row is checked once", || {
        browser.ok(&["check", "li input"]);
        assert_eq!(browser.ok(&["text", "ul"]), "Tea");
    });

    browser.case("a box that is redrawn unchecked is a failure", || {
        browser.fails_with(&["check", "#redrawn"], "no_effect", "left it unchecked");
    });

    browser.case("a dialog leaves the result unknown", || {
        browser.show(r#"<input id=ask type=checkbox onclick="return confirm('?')">"#);
        browser.fails_with(&["check", "#ask"], "dialog_open", "the result cannot be read");
    });
}

#[test_on(bridge)]
fn a_switch_that_cancels_the_click_is_read_from_its_aria_state(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(
        "<input type=checkbox role=switch aria-checked=false onclick=\"log.push(ariaChecked = ariaChecked !== 'true'); return false\">",
    );
    for verb in ["check", "check", "uncheck"] {
        browser.ok(&[verb, "input"]);
    }
    assert_eq!(browser.take_log(), "true,false");
}
