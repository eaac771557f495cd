//! What a person cannot reach: `find` passes it over, and the map marks it.

use crate::support::{Browser, Endpoint, each, test_on};

const BEHIND: &str = "<button onclick=log.push('behind')>Save</button>";
const IN_FRONT: &str = "<button onclick=log.push('front')>Save</button>";

#[test_on(bridge, extended(firefox))]
fn the_twin_that_a_person_can_reach_is_preferred(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    let pages = [
        format!("<div inert>{BEHIND}</div>{IN_FRONT}"),
        format!("{BEHIND}<dialog id=d>{IN_FRONT}</dialog><script>d.showModal()</script>"),
        format!(
            "{BEHIND}<div style=position:fixed;inset:0><p role=dialog style=margin:99px>{IN_FRONT}</div>"
        ),
        format!(
            "<body style=pointer-events:none>{BEHIND}<p role=dialog style=pointer-events:auto>{IN_FRONT}"
        ),
    ];
    each(pages, |page| {
        browser.show(&page);
        let marked: Vec<_> = browser.ok(&["map"]).lines().map(|line| line.contains(" inert")).collect();
        assert_eq!(marked, [true, false]);
        for find in [
            &["find", "role", "button", "--name", "Save"][..],
            &["find", "text", "Save"],
            &["find", "button"],
        ] {
            browser.ok(find);
            browser.ok(&["click", "@e1"]);
            assert_eq!(browser.take_log(), "front");
        }
    });
}

#[test_on(bridge)]
fn a_dialog_that_is_not_modal_makes_nothing_inert(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(&format!(
        "<main style=position:fixed;inset:0;overflow:auto><p style=height:3000px></p>{BEHIND}</main>
        <p role=dialog style=position:fixed;top:99px>{IN_FRONT}"
    ));
    assert!(!browser.ok(&["map"]).contains("inert"));
}

#[test_on(bridge)]
fn an_editors_helper_field_is_marked_as_covered(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(
        "<div style=height:80px><textarea aria-label=Code style=width:0;padding:0;border:0></textarea></div>",
    );
    assert_eq!(browser.ok(&["map"]), "@e1 [textarea] \"Code\" covered");
}
