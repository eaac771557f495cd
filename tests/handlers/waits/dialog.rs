//! `dialog accept` and `dialog dismiss`.

use crate::support::{Browser, Endpoint, Home, Site, assert_contains, each, eventually, test_on};

#[test_on(bridge, chromedriver, firefox)]
fn dialogs_are_answered(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), Site::page("<script>answers = []</script>"));
    home.ok(&["go", &site.url("/")]);

    home.case("there is nothing to answer without a dialog", || {
        assert_eq!(home.json(&["dialog", "accept"])["code"], "no_dialog");
    });

    home.case("a dialog ends the command that opened it, and blocks others", || {
        let ask = "answers.push(confirm('Sure?'), prompt('Name?'), prompt('Town?', 'Oslo'))";
        assert_contains(&home.fails(&["eval", ask]), "confirm \"Sure?\"");
        assert_eq!(home.json(&["screenshot"])["code"], "dialog_open");
    });

    home.case("the page gets each answer, or a prompt's default", || {
        let shown = |text: &str| eventually(text, || home.run(&["title"]).stderr.contains(text));
        assert_eq!(home.ok(&["dialog", "dismiss"]), "Dialog dismissed");
        shown("Name?");
        assert_eq!(home.ok(&["dialog", "accept", "-Ann"]), "Dialog accepted with text: \"-Ann\"");
        shown("Town?");
        assert_eq!(home.ok(&["dialog", "accept"]), "Dialog accepted");
        assert_eq!(home.ok(&["eval", "answers"]), r#"[false,"-Ann","Oslo"]"#);
    });
}

/// Not on Firefox, which stops a page's timers during a dialog, so that no frame can go from under one.
#[test_on(bridge, extended(chromedriver))]
fn a_dialog_whose_frame_is_removed_does_not_hold_the_page(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    let frame = browser.site.other_url(&browser.serve("<script>onmessage = () => alert('hi')</script>"));
    browser.show(&format!("<h1>Top</h1><iframe src={frame}></iframe>"));
    browser.eval(
        "frames[0].postMessage(1, '*');
        setTimeout(() => { document.querySelector('iframe').remove(); fetch('/removed') }, 1000)",
    );
    eventually("the frame is gone", || !browser.site.requests("/removed").is_empty());
    eventually("the page is free", || {
        browser.run(&["dialog", "accept"]);
        browser.run(&["text", "h1", "--timeout", "1000"]).stdout == "Top"
    });
}

#[test_on(bridge, extended(chromedriver, firefox))]
fn go_and_reload_leave_a_page_that_alerts_in_a_loop(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    let (trap, other) =
        (browser.serve("<title>Trap</title>"), browser.site.url(&browser.serve("<title>Other</title>")));
    each([(&["go", &other][..], "Other"), (&["reload"], "Trap")], |(command, title)| {
        browser.open(&trap);
        let await_dialog = || eventually("it alerts", || browser.json(&["title"])["code"] == "dialog_open");
        browser.run(&["eval", "void setTimeout(() => { for (let n = 0; ; n++) alert(n) })"]);
        await_dialog();
        assert_eq!(browser.json(command)["code"], "dialog_open");
        browser.ok(&["dialog", "accept"]);
        await_dialog();
        assert_contains(&browser.notices(command), "kept opening dialogs");
        assert_eq!((browser.ok(&["title"]), browser.ok(&["pages"]).lines().count()), (title.into(), 1));
    });
}
