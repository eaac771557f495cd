//! `wait` for an element, and `wait text`.

use crate::support::{Browser, Endpoint, test_on};

#[test_on(bridge, extended(chromedriver, firefox))]
fn a_wait_ends_when_the_page_gets_there(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show("<p id=spinner>Loading</p><p id=late style=display:none>Shown</p><style id=sheet></style>");

    browser.case("a timeout says that the element is missing", || {
        browser.fails_with(
            &["wait", ".none", "--timeout", "200"],
            "timeout",
            "timeout after 200ms waiting for '.none': element not found",
        );
    });

    browser.case("hidden text does not count", || {
        browser.fails_with(
            &["wait", "text", "Shown", "--timeout", "200"],
            "timeout",
            "timeout waiting for text \"Shown\" to appear",
        );
    });

    browser.case("a timeout says why the element is not visible", || {
        browser.fails_with(
            &["wait", "#late", "--state", "visible", "--timeout", "200"],
            "timeout",
            "display: none",
        );
    });

    browser.case("waits that run side by side see a removal and a new style rule", || {
        let waits = [
            &["wait", "#late", "--state", "visible"][..],
            &["wait", "#spinner", "--state", "hidden"],
            &["wait", "text", "Shown"],
        ];
        let waits = waits.map(|wait| browser.spawn(wait));
        // No mutation tells of a new style rule.
        browser.eval("setTimeout(() => { spinner.remove(); setTimeout(() => sheet.sheet.insertRule('#late { display: block !important }'), 200) }, 300)");
        let answers = waits.map(|wait| wait.wait().stdout);
        let expected = [
            "Element \"#late\" reached state: visible",
            "Element \"#spinner\" reached state: hidden",
            "Text \"Shown\" found on page",
        ];
        assert_eq!(answers, expected);
    });

    browser.case("a wait goes on across a navigation", || {
        let next = browser.serve("<h1>Welcome</h1>");
        browser.eval(&format!("setTimeout(() => location = '{next}', 300)"));
        browser.ok(&["wait", "text", "Welcome"]);
    });

    browser.case("a transparent element counts as hidden, yet can be clicked", || {
        browser.show("<button style='opacity: 0' onclick=log.push(1)>Faded</button>");
        assert_eq!(browser.ok(&["is", "visible", "button"]), "false");
        browser.ok(&["wait", "button", "--state", "hidden"]);
        browser.ok(&["click", "button"]);
        browser.ok(&["wait", "fn", "async function () { return log.length }"]);
    });
}
