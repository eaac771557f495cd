//! Running scripts, waiting on the page, and answering its dialogs.

use serde_json::json;

use crate::support::{Browser, Endpoint, Home, Site, assert_contains, eventually, test_on};

#[test_on(bridge, chromedriver, firefox)]
fn eval_prints_plain_values(endpoint: Endpoint) {
    let (home, site) =
        (Home::on(endpoint), Site::page("<title>T</title><a id=x href=/y>A  link</a><p>1<p>2"));
    assert_eq!(home.ok(&["eval", &site.url("/"), "document.title"]), "T");
    for (script, printed) in [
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
    ] {
        assert_eq!(home.ok(&["eval", script]), printed, "{script}");
    }
    assert_eq!(home.json(&["eval", "document.querySelectorAll('p')"])["data"][1]["text"], "2");
    assert_eq!(home.json(&["eval", "new DOMRect(1, 2, 3, 4)"])["data"]["width"], 3);
    assert_eq!(home.json(&["eval", "[...Array(500)].reduce(inner => [inner], 0)"])["ok"], true);
    assert_eq!(home.run_with_input(&["eval", "--stdin"], "1 +\n2\n").stdout, "3");
    for script in
        ["throw new Error('boom')", "Promise.reject(new Error('boom'))", "await 1; throw new Error('boom')"]
    {
        assert_contains(&home.fails(&["eval", script]), "failed to evaluate: script exception: Error: boom");
    }
    assert_contains(&home.fails(&["eval", "1 +"]), "SyntaxError");
}

#[test_on(bridge, chromedriver, firefox)]
fn eval_awaits_and_redeclares_and_never_runs_twice(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), Site::page("<script>runs = 0</script>"));
    home.ok(&["go", &site.url("/")]);
    let scripts = [
        ("let a = 1; runs++; a", "1"),
        ("runs++; a + 1", "2"),
        ("let a = 5; runs++; a", "5"),
        ("await (async () => ++runs && 'called')()", "called"),
        ("runs++; const r = await fetch('/');\nr.status; // done", "200"),
        ("runs++\nconst list = await [1, 2]\nlist\n  .map(n => n * 2)\n  .join()", "2,4"),
        ("runs++; let sum = 0; for (const n of [1, 2, 3])\n sum += await n", "6"),
        ("runs++; if (await later()) return 'early'; function later() { return true }", "early"),
        ("runs++; return 'await (not code); really'", "await (not code); really"),
    ];
    for (script, printed) in scripts {
        assert_eq!(home.ok(&["eval", script]), printed, "{script}");
    }
    let failing = [
        "runs++; JSON.parse('{')",
        "let fresh; runs++; eval('await 1')",
        "runs++; Promise.reject(new SyntaxError('x'))",
    ];
    for script in failing {
        assert_contains(&home.fails(&["eval", script]), "SyntaxError");
    }
    assert_eq!(home.ok(&["eval", "runs"]), (scripts.len() + failing.len()).to_string());
}

#[test_on(bridge, chromedriver, firefox)]
fn a_script_that_is_given_up_on_does_not_hold_up_the_next(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), Site::page("<script>kept = 'state'</script>"));
    home.ok(&["go", &site.url("/")]);
    let given_up = home.fails(&["eval", "for (;;);", "--timeout", "1s"]);
    assert_contains(&given_up, "timeout after 1s: the page was not responding");
    if endpoint.has_gap("interrupting a script") {
        assert_contains(&given_up, "Firefox lacks");
        return assert_eq!(home.ok(&["eval", &site.url("/"), "kept"]), "state");
    }
    assert_eq!(home.ok(&["eval", "kept"]), "state");
    assert_contains(
        &home.fails(&["eval", "new Promise(() => {})", "--timeout", "300"]),
        "timeout after 300ms",
    );
    assert_eq!(home.ok(&["eval", "kept"]), "state");

    let endless = "var ping = new XMLHttpRequest; ping.open('GET', '/began', false); ping.send(); for (;;);";
    let client = home.spawn(&["eval", endless]);
    eventually("the script runs", || !site.requests("/began").is_empty());
    drop(client);
    assert_eq!(home.ok(&["eval", "kept"]), "state");
}

#[test_on(bridge, chromedriver, firefox)]
fn waits_see_what_a_later_command_or_the_page_does(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), Site::page("<p>here"));
    home.ok(&["go", &site.url("/")]);
    let url = home.spawn(&["wait", "url", "?next"]);
    let truthy =
        home.spawn(&["wait", "fn", "location.search && document.querySelector('p').textContent.length"]);
    home.ok(&["eval", "location = '/?next'"]);
    assert_eq!(url.wait().stdout, format!("URL matches pattern \"?next\": {}", site.url("/?next")));
    assert_eq!(truthy.wait().stdout, "Expression returned truthy: 4");
    assert_eq!(home.ok(&["wait", "load"]), "Page loaded (readyState: complete)");
    assert_eq!(
        home.json(&["wait", "fn", "async () => (window.n = (window.n ?? 0) + 1) > 3 && [n]"])["data"],
        json!([4])
    );

    assert_contains(
        &home.fails(&["wait", "url", "/no", "--timeout", "200"]),
        "timeout after 200ms waiting for URL matching '/no'",
    );
    assert_contains(
        &home.fails(&["wait", "fn", "() => 0", "--timeout", "200"]),
        "timeout waiting for expression to return truthy: () => 0",
    );
    assert_contains(&home.fails(&["wait", "fn", "1 +"]), "SyntaxError");
    assert_eq!(home.ok(&["sleep", "900", "--timeout", "10"]), "Slept for 900 ms");
    assert_contains(&home.fails(&["sleep", "abc"]), "invalid milliseconds value: abc");

    assert_eq!(home.ok(&["content", "<h1>New</h1><script>ran = 1</script>"]), "Page content set (36 chars)");
    assert_eq!(home.ok(&["eval", "[document.body.innerText, ran, location.search].join()"]), "New,1,?next");
}

#[test_on(bridge, chromedriver, firefox)]
fn dialogs_are_answered(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), Site::page("<script>answers = []</script>"));
    home.ok(&["go", &site.url("/")]);
    assert_eq!(home.json(&["dialog", "accept"])["code"], "no_dialog");
    let ask = "answers.push(confirm('Sure?'), prompt('Name?'), prompt('Town?', 'Oslo'))";
    assert_contains(&home.fails(&["eval", ask]), "confirm \"Sure?\"");
    assert_eq!(home.json(&["screenshot"])["code"], "dialog_open");
    let shown = |text: &str| eventually(text, || home.run(&["title"]).stderr.contains(text));
    assert_eq!(home.ok(&["dialog", "dismiss"]), "Dialog dismissed");
    shown("Name?");
    assert_eq!(home.ok(&["dialog", "accept", "-Ann"]), "Dialog accepted with text: \"-Ann\"");
    shown("Town?");
    assert_eq!(home.ok(&["dialog", "accept"]), "Dialog accepted");
    assert_eq!(home.ok(&["eval", "answers"]), r#"[false,"-Ann","Oslo"]"#);
}

#[test_on(bridge, chromedriver, firefox)]
fn a_page_that_guards_its_markup_and_replaces_json_is_read_and_written(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show(
        "<head><meta http-equiv=Content-Security-Policy content=\"require-trusted-types-for 'script'\"></head>
        <script>JSON.stringify = () => 'bad'</script>",
    );
    let value = r#"{"a":[1.5,true,null],"s":"é😀\"\\\n\u0001"}"#;
    assert_eq!(browser.eval(&format!("({value})")), value);
    browser.ok(&["content", "<p>new"]);
    assert_eq!(browser.ok(&["text"]), "new");
}

/// Not on Firefox, which stops a page's timers during a dialog, so that no frame can go from under one.
#[test_on(bridge, chromedriver)]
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
