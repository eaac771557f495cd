//! `eval` and `content`.

use crate::support::{Browser, Endpoint, assert_contains, each, eventually, test_on};

#[test_on(bridge, chromedriver, firefox)]
fn eval_prints_what_its_script_gives(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);

    browser.case("a leading URL is opened first", || {
        let page = browser.serve("<title>T</title><a id=x href=/y>A  link</a><p>1<p>2");
        assert_eq!(browser.ok(&["eval", &browser.site.url(&page), "document.title"]), "T");
    });

    browser.case("each kind of value is printed plainly", || {
        let rows = [
            ("''", ""),
            ("-1.5", "-1.5"),
            ("1e21", "1e+21"),
            ("NaN", "NaN"),
            ("10n", "10"),
            ("undefined", "null"),
            ("() => 1", "null"),
            ("new Date(0)", "1970-01-01T00:00:00.000Z"),
            ("Promise.resolve([1, 'a', null])", r#"[1,"a",null]"#),
            ("{a: 1}", r#"{"a":1}"#),
            ("new Map([['a', new Set([1n, 2n ** 64n])]])", r#"{"a":[1,"18446744073709551616"]}"#),
            ("new Map([[1, 2]])", "[[1,2]]"),
            ("x", r#"{"tag":"a","attributes":{"id":"x","href":"/y"},"text":"A link"}"#),
            (
                "var twice = {}, ring = {a: twice, b: twice}; ring.c = ring; ring",
                r#"{"a":{},"b":{},"c":"[Circular]"}"#,
            ),
            (
                "[new URL('http://a/'), new RangeError('r'), window]",
                r#"["http://a/",{"name":"RangeError","message":"r"},"[Window]"]"#,
            ),
        ];
        each(rows, |(script, printed)| {
            assert_eq!(browser.ok(&["eval", script]), printed, "{script}");
        });
    });

    browser.case("a node list is an array of elements", || {
        assert_eq!(browser.json(&["eval", "document.querySelectorAll('p')"])["data"][1]["text"], "2");
    });

    browser.case("a DOM object has its inherited properties", || {
        assert_eq!(browser.json(&["eval", "new DOMRect(1, 2, 3, 4)"])["data"]["width"], 3);
    });

    browser.case("deep nesting is no error", || {
        assert_eq!(browser.json(&["eval", "[...Array(500)].reduce(inner => [inner], 0)"])["ok"], true);
    });

    browser.case("--stdin reads the script", || {
        assert_eq!(browser.run_with_input(&["eval", "--stdin"], "1 +\n2\n").stdout, "3");
    });

    browser.case("an exception is a failure", || {
        let rows = [
            "throw new Error('boom')",
            "Promise.reject(new Error('boom'))",
            "await 1; throw new Error('boom')",
        ];
        each(rows, |script| {
            assert_contains(
                &browser.fails(&["eval", script]),
                "failed to evaluate: script exception: Error: boom",
            );
        });
    });

    browser.case("a syntax error is a failure", || {
        assert_contains(&browser.fails(&["eval", "1 +"]), "SyntaxError");
    });

    browser.case("a script may await, redeclare and return, and never runs twice", || {
        browser.show("<script>runs = 0</script>");
        let scripts = [
            ("let a = 1; runs++; a", "1"),
            ("runs++; a + 1", "2"),
            ("let a = 5; runs++; a", "5"),
            ("await (async () => ++runs && 'called')()", "called"),
            ("runs++; const r = await fetch(location);\nr.status; // done", "200"),
            ("runs++\nconst list = await [1, 2]\nlist\n  .map(n => n * 2)\n  .join()", "2,4"),
            ("runs++; let sum = 0; for (const n of [1, 2, 3])\n sum += await n", "6"),
            ("runs++; if (await later()) return 'early'; function later() { return true }", "early"),
            ("runs++; return 'await (not code); really'", "await (not code); really"),
        ];
        each(scripts, |(script, printed)| {
            assert_eq!(browser.ok(&["eval", script]), printed, "{script}");
        });
        let failing = [
            "runs++; JSON.parse('{')",
            "let fresh; runs++; eval('await 1')",
            "runs++; Promise.reject(new SyntaxError('x'))",
        ];
        each(failing, |script| {
            assert_contains(&browser.fails(&["eval", script]), "SyntaxError");
        });
        assert_eq!(browser.ok(&["eval", "runs"]), (scripts.len() + failing.len()).to_string());
    });

    browser.case("content replaces the document, runs its scripts and keeps its address", || {
        browser.open(&format!("{}?next", browser.serve("<p>here")));
        assert_eq!(
            browser.ok(&["content", "<h1>New</h1><script>ran = 1</script>"]),
            "Page content set (36 chars)"
        );
        assert_eq!(
            browser.ok(&["eval", "[document.body.innerText, ran, location.search].join()"]),
            "New,1,?next"
        );
    });

    browser.case("a page that guards its markup and replaces JSON is read and written", || {
        browser.show(
            "<head><meta http-equiv=Content-Security-Policy content=\"require-trusted-types-for 'script'\"></head>
            <script>JSON.stringify = () => 'bad'</script>",
        );
        let value = r#"{"a":[1.5,true,null],"s":"é😀\"\\\n\u0001"}"#;
        assert_eq!(browser.eval(&format!("({value})")), value);
        browser.ok(&["content", "<p>new"]);
        assert_eq!(browser.ok(&["text"]), "new");
    });
}

#[test_on(bridge, chromedriver, extended(firefox))]
fn a_script_that_is_given_up_on_does_not_hold_up_the_next(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    let page = browser.site.url(&browser.serve("<script>kept = 'state'</script>"));
    browser.ok(&["go", &page]);
    let can_interrupt = !endpoint.has_gap("interrupting a script");

    browser.case("an endless loop is ended at its timeout", || {
        let given_up = browser.fails(&["eval", "for (;;);", "--timeout", "1s"]);
        assert_contains(&given_up, "timeout after 1s: the page was not responding");
        if can_interrupt {
            assert_eq!(browser.ok(&["eval", "kept"]), "state");
        } else {
            assert_contains(&given_up, "Firefox lacks");
            assert_eq!(browser.ok(&["eval", &page, "kept"]), "state");
        }
    });

    if !can_interrupt {
        return;
    }

    browser.case("a promise that never settles is left at its timeout", || {
        assert_contains(
            &browser.fails(&["eval", "new Promise(() => {})", "--timeout", "300"]),
            "timeout after 300ms",
        );
        assert_eq!(browser.ok(&["eval", "kept"]), "state");
    });

    browser.case("an endless loop is ended when its client goes", || {
        let endless =
            "var ping = new XMLHttpRequest; ping.open('GET', '/began', false); ping.send(); for (;;);";
        let client = browser.spawn(&["eval", endless]);
        eventually("the script runs", || !browser.site.requests("/began").is_empty());
        drop(client);
        assert_eq!(browser.ok(&["eval", "kept"]), "state");
    });
}
