//! `--until` and `--retry`, on pages that show a button before it works.

use crate::support::{Browser, Endpoint, assert_contains, each, test_on};

const DEAD_BUTTON: &str = "<button onclick=log.push('click')>Dead</button>";

#[test_on(bridge, extended(chromedriver, firefox))]
fn the_late_wired_contact_form_is_sent_exactly_once(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    each(["late=1200", "late=100&slow=2000"], |query| {
        browser.open(&format!("/contact.html?{query}"));
        browser.ok(&["click", "#dismiss", "--retry"]);
        browser.ok(&["scroll", "into-view", "#contact"]);
        browser.ok(&["fill", "#first", "Ann"]);
        browser.ok(&["fill", "#last", "Lee"]);
        browser.ok(&["click", "#submit", "--until-text", "Email is required", "--retry"]);
        browser.ok(&["fill", "#email", "ann@example.test"]);
        browser.ok(&["click", "#submit", "--until", "#thanks", "--retry"]);
        assert_eq!(browser.eval("[presses, messages.length]"), "[2,1]", "{query}");
    });
}

#[test_on(bridge, extended(chromedriver, firefox))]
fn only_an_action_without_any_sign_of_life_is_repeated(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);

    browser.case("an ignored click is repeated until its handler arrives", || {
        // The handler arrives with the third click, just after a field was filled and far down the page.
        browser.show(
            "<input><p style=height:3000px></p><a href=# onclick=\"log.push(0) === 3 && this.after('Done'); return false\">Go</a>
            <script>(function tick() { setTimeout(tick, 20); requestAnimationFrame(() => {}) })()</script>",
        );
        browser.ok(&["fill", "input", "Ann"]);
        assert_contains(
            &browser.notices(&["click", "a", "--until-text", "Done", "--retry"]),
            "retried: the page ignored it at first; it took 3 tries",
        );
    });

    browser.case("any reaction of the page prevents a repeat", || {
        let parts = "<input id=amount value=1><iframe id=editor></iframe>
            <div id=strip style=height:20px;overflow:auto><p style=height:900px></div>";
        let rows = [
            "this.className = 'busy'",
            "fetch('/api')",
            "setTimeout(() => {}, 9000)",
            "event.stopPropagation(); setTimeout(() => {}, 9000)",
            "Promise.resolve().then(() => setInterval(() => {}, 9000))",
            "requestAnimationFrame(() => {})",
            "history.pushState(0, '', '?next')",
            "amount.value++",
            "editor.contentDocument.body.append('x')",
            "this.animate({opacity: 0}, 9000)",
            "localStorage.count = Math.random()",
            "strip.scrollTop += 10",
        ];
        each(rows, |handler| {
            browser.show(&format!("<button onclick=\"log.push('once'); {handler}\">Send</button>{parts}"));
            let click = ["click", "button", "--until-text", "Never", "--retry", "--timeout", "700"];
            browser.fails_with(&click, "timeout", "the page reacted, so the action was not repeated");
            assert_eq!(browser.take_log(), "once", "{handler}");
        });
    });

    browser.case("a reaction outside the target's frame prevents a repeat", || {
        let frame = browser.serve("<button onclick=\"parent.postMessage('paid', '*')\">Pay</button>");
        browser.show(&format!(
            "<iframe src={}></iframe><script>onmessage = () => document.body.append(log.push('once'))</script>",
            browser.site.other_url(&frame)
        ));
        browser.ok(&["click", &browser.find_ref("Pay"), "--retry"]);
        assert_eq!(browser.take_log(), "once");
    });

    browser.case("a dead button fails with --retry", || {
        browser.show(DEAD_BUTTON);
        browser.fails_with(
            &["click", "button", "--retry", "--timeout", "600"],
            "no_effect",
            "no sign of life",
        );
    });

    browser.case("--until alone clicks once", || {
        browser.show(DEAD_BUTTON);
        browser.fails_with(
            &["click", "button", "--until", ".done", "--timeout", "600"],
            "timeout",
            "waiting for '.done' to appear: nothing changed",
        );
        assert_eq!(browser.take_log(), "click");
    });

    browser.case("a bad --until selector is refused before the click", || {
        browser.show(DEAD_BUTTON);
        browser.fails_with(
            &["click", "button", "--until", "a["],
            "invalid_argument",
            "not a valid CSS selector",
        );
        assert_eq!(browser.take_log(), "");
    });

    browser.case("text that was there before does not count", || {
        browser.show(DEAD_BUTTON);
        let stale = ["click", "button", "--until-text", "Dead"];
        browser.fails_with(&stale, "no_effect", "was there before");
        browser.fails_with(
            &[&stale[..], &["--retry", "--timeout", "1s"]].concat(),
            "no_effect",
            "no sign of life",
        );
    });

    browser.case("the click with which press takes the focus is not repeated", || {
        browser.show("<canvas onclick=\"this.className = 'on'; log.push('once')\"></canvas>");
        browser.ok(&["press", "x", "canvas", "--retry"]);
        assert_eq!(browser.take_log(), "once");
    });

    browser.case("a repeated mouse click is no double click", || {
        browser.show(
            "<div style=height:99px onclick=\"if (log.push(event.detail) === 2) late.hidden = false\"></div>
            <p hidden>Never</p><p id=late hidden>Done</p>",
        );
        browser.ok(&["mouse", "click", "50", "50", "--until", "p", "--retry"]);
        assert_eq!(browser.take_log(), "1,1");
    });

    browser.case("--until-url waits for a late navigation", || {
        let next = browser.serve("<h1>Next</h1>");
        browser.show(&format!("<button onclick=\"setTimeout(() => location = '{next}', 300)\">Go</button>"));
        browser.ok(&["click", "button", "--until-url", &next]);
        assert_eq!(browser.ok(&["text", "h1"]), "Next");
    });

    browser.case("--until-url names the pattern that never matched", || {
        browser.show("<h1>Next</h1>");
        browser.fails_with(
            &["click", "h1", "--until-url", "/else", "--timeout", "300"],
            "timeout",
            "URL matching '/else'",
        );
    });
}
