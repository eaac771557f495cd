//! `console` and `requests`.

use crate::support::{Endpoint, Home, Response, Site, assert_contains, eventually, test_on};

#[test_on(bridge, extended(chromedriver, firefox))]
fn the_console_is_listed_within_bounds(endpoint: Endpoint) {
    let page = "<link rel=icon href=data:,><script>
        console.log('plain', 1, {a: [1, 'x']});
        console.warn('two\\n[error] forged');
        throw new Error('boom');
    </script>";
    let (home, site) = (Home::on(endpoint), Site::page(page));

    home.case("an uncaught error gives a notice", || {
        let mut told = home.run(&["go", &site.url("/")]).stderr;
        eventually("a notice tells of the error", || {
            told += &home.run(&["title"]).stderr;
            told.contains("the page threw Error: boom")
        });
    });

    let error = format!("[error] Uncaught Error: boom ({}:4)", site.url("/"));

    home.case("a message has its level, and cannot forge another", || {
        assert_eq!(
            home.ok(&["console"]),
            format!("[info] plain 1 {{\"a\":[1,\"x\"]}}\n[warn] two\n    [error] forged\n{error}")
        );
    });

    home.case("--level filters, and --clear empties the list", || {
        assert_eq!(home.ok(&["console", "--level", "error", "--clear"]), error);
        assert_eq!(home.ok(&["console"]), "No console messages");
    });

    home.case("a flood is cut to the latest messages", || {
        home.ok(&["eval", "for (let n = 1; n <= 1100; n++) console.log(n < 1100 ? n : 'x'.repeat(1e6))"]);
        let flooded = home.run(&["console", "--limit", "0"]);
        assert_contains(&flooded.stderr, "100 earlier ones are gone");
        assert!(flooded.stdout.starts_with("[info] 101\n") && flooded.stdout.len() < 15_000);
        assert_eq!(home.ok(&["console"]).lines().count(), 100);
    });
}

/// Not through chromedriver, which loses an error's message and may freeze on half an emoji.
#[test_on(bridge)]
fn half_an_emoji_and_a_logged_error_are_readable(endpoint: Endpoint) {
    let home = Home::on(endpoint);
    assert_eq!(home.ok(&["eval", "console.log('half \\ud83d'); 'half \\ud83d'"]), "half \u{fffd}");
    home.ok(&["eval", "console.warn('failed:', new TypeError('no cart'))"]);
    assert_eq!(home.ok(&["console"]), "[info] half \u{fffd}\n[warn] failed: TypeError: no cart");
}

#[test_on(bridge, chromedriver, extended(firefox))]
fn requests_are_listed_with_how_they_ended(endpoint: Endpoint) {
    let site = Site::with(move |request| match request.path.as_str() {
        "/" => Some(Response::html("<link rel=icon href=data:,>")),
        "/moved" => Some(Response::redirect("/missing")),
        _ => None,
    });
    let home = Home::on(endpoint);
    home.ok(&["go", &site.url("/")]);
    home.ok(&["eval", "await (await fetch('/moved', {method: 'POST'})).text(); await fetch('http://unknown.invalid/').catch(() => {})"]);
    eventually("every request has ended", || !home.ok(&["requests"]).contains("pending"));

    home.case("each request has a line, and so has each hop of a redirect", || {
        let listed = home.ok(&["requests"]).replace(&site.url(""), "");
        let starts = ["GET / 200 ", "POST /moved 303 ", "GET /missing 404", "GET http://unknown.invalid/ "];
        assert!(
            listed.lines().count() == starts.len()
                && listed.lines().zip(&starts).all(|(line, start)| line.starts_with(start)),
            "{listed}"
        );
    });

    home.case("--failed lists error statuses and network errors", || {
        assert_eq!(home.ok(&["requests", "--failed"]).lines().count(), 2);
    });

    home.case("--grep filters, and the JSON has the status", || {
        assert_eq!(home.json(&["requests", "--grep", "moved"])["data"][0]["status"], 303);
    });
}
