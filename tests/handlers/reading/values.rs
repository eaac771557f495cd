//! `text`, `html`, `attr`, `value`, `count` and `is`.

use super::PAGE;
use crate::support::{Browser, Endpoint, assert_contains, each, test_on};

#[test_on(bridge, extended(chromedriver, firefox))]
fn reads_answer_at_once_and_change_nothing(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(&format!("{PAGE}<div style=height:3000px></div><a id=far href=#>Far</a>"));
    browser.eval(
        "const all = {subtree: true, childList: true, attributes: true, characterData: true};
        for (const root of [document, host.shadowRoot]) new MutationObserver(() => log.push('changed')).observe(root, all);
        for (const type of ['scroll', 'focusin']) addEventListener(type, () => log.push(type));
        window.globals = Reflect.ownKeys(window).length + 1",
    );

    browser.case("each read gives its value", || {
        let rows = [
            (&["text", "h2"][..], "Your cart"),
            (&["html", "h2"], "Your <b>cart</b>"),
            (&["html", "b", "--outer"], "<b>cart</b>"),
            (&["attr", "#mail", "required"], ""),
            (&["attr", "#mail", "missing"], "null"),
            (&["value", "#mail"], "ann"),
            (&["value", "h2"], ""),
            (&["count", "button"], "2"),
            (&["is", "visible", "h2"], "true"),
            (&["is", "visible", "p"], "false"),
            (&["is", "visible", ".none"], "false"),
            (&["is", "enabled", "#box"], "false"),
            (&["is", "checked", "#box", "--fail"], "true"),
        ];
        each(rows, |(read, answer)| {
            assert_eq!(browser.ok(read), answer, "{read:?}");
        });
    });

    browser.case("the page's text has shadow content, and nothing hidden", || {
        let text = browser.ok(&["text"]);
        assert_contains(&text, "In shadow slotted\nDeepest");
        assert_eq!(text.matches("Sign in").count(), 2);
    });

    browser.case("the page's HTML starts at its root", || {
        assert!(browser.ok(&["html"]).starts_with("<html><head>"));
    });

    browser.case("--fail makes a false answer exit with 1", || {
        let negative = browser.run(&["is", "enabled", "#box", "--fail"]);
        assert_eq!((negative.code, negative.stdout.as_str()), (1, "false"));
    });

    browser.case("is actionable lists each check", || {
        let checks = "\nChecking actionability for selector: #far\n✓ Visible: true\n✓ Stable: true\n✓ ReceivesEvents: true\n✓ Enabled: true\n✗ Editable: false";
        assert_eq!(browser.ok(&["is", "actionable", "#far"]), checks);
    });

    browser.case("a missing element is an error", || {
        browser.fails_with(&["text", ".none"], "element_not_found", "failed to get text: element not found");
    });

    browser.case("is checked refuses another kind of element", || {
        browser.fails_with(&["is", "checked", "h2"], "not_actionable", "not a checkbox or radio element");
    });

    browser.case("no read has left a trace in the page", || {
        for capture in
            [&["map"][..], &["diff", "map"], &["find", "text", "Far"], &["a11y-tree"], &["wait", "#far"]]
        {
            browser.ok(capture);
        }
        assert_eq!(browser.take_log(), "");
        assert_eq!(browser.eval("Reflect.ownKeys(window).length === globals"), "true");
    });

    browser.case("a text of 20 MB that ends in half an emoji arrives whole", || {
        browser.show("<script>document.title = 'x'; document.write(`<pre>${'word '.repeat(4e6)}\\ud83d</pre>`)</script><style>pre { display: none }</style>");
        let long = browser.ok(&["text", "pre", "--timeout", "120000"]);
        assert!(long.len() == 20_000_003 && long.ends_with('\u{fffd}'));
    });
}
