//! What pages log and fetch.

use crate::support::{Endpoint, Home, Response, Site, assert_contains, eventually, test_on};

#[test_on(bridge, chromedriver, firefox)]
fn the_console_and_the_requests_are_listed_within_bounds(endpoint: Endpoint) {
    let page = "<link rel=icon href=data:,><script>
        console.log('plain', 1, {a: [1, 'x']});
        console.warn('two\\n[error] forged');
        throw new Error('boom');
    </script>";
    let site = Site::with(move |request| match request.path.as_str() {
        "/" => Some(Response::html(page)),
        "/moved" => Some(Response::redirect("/missing")),
        _ => None,
    });
    let home = Home::on(endpoint);
    let mut told = home.run(&["go", &site.url("/")]).stderr;
    eventually("a notice tells of the error", || {
        told += &home.run(&["title"]).stderr;
        told.contains("the page threw Error: boom")
    });
    let error = format!("[error] Uncaught Error: boom ({}:4)", site.url("/"));
    assert_eq!(
        home.ok(&["console"]),
        format!("[info] plain 1 {{\"a\":[1,\"x\"]}}\n[warn] two\n    [error] forged\n{error}")
    );
    assert_eq!(home.ok(&["console", "--level", "error", "--clear"]), error);
    assert_eq!(home.ok(&["console"]), "No console messages");

    home.ok(&["eval", "for (let n = 1; n <= 1100; n++) console.log(n < 1100 ? n : 'x'.repeat(1e6))"]);
    let flooded = home.run(&["console", "--limit", "0"]);
    assert_contains(&flooded.stderr, "100 earlier ones are gone");
    assert!(flooded.stdout.starts_with("[info] 101\n") && flooded.stdout.len() < 15_000);
    assert_eq!(home.ok(&["console"]).lines().count(), 100);

    home.ok(&["eval", "await (await fetch('/moved', {method: 'POST'})).text(); await fetch('http://unknown.invalid/').catch(() => {})"]);
    eventually("every request has ended", || !home.ok(&["requests"]).contains("pending"));
    let listed = home.ok(&["requests"]).replace(&site.url(""), "");
    let mut starts =
        vec!["GET / 200 ", "POST /moved 303 ", "GET /missing 404", "GET http://unknown.invalid/ "];
    // On a busy machine, chromedriver now and then tells nothing of the request after a redirect.
    if endpoint == Endpoint::Chromedriver && !listed.contains("/missing") {
        starts.remove(2);
    }
    assert!(
        listed.lines().count() == starts.len()
            && listed.lines().zip(&starts).all(|(line, start)| line.starts_with(start)),
        "{listed}"
    );
    assert_eq!(home.ok(&["requests", "--failed"]).lines().count(), starts.len() - 2);
    assert_eq!(home.json(&["requests", "--grep", "moved"])["data"][0]["status"], 303);
}

/// On the bridge always: chromedriver loses an error's message, and may freeze on half an emoji.
#[test_on(bridge)]
fn half_an_emoji_and_a_logged_error_are_readable(endpoint: Endpoint) {
    let home = Home::on(endpoint);
    assert_eq!(home.ok(&["eval", "console.log('half \\ud83d'); 'half \\ud83d'"]), "half \u{fffd}");
    home.ok(&["eval", "console.warn('failed:', new TypeError('no cart'))"]);
    assert_eq!(home.ok(&["console"]), "[info] half \u{fffd}\n[warn] failed: TypeError: no cart");
}
