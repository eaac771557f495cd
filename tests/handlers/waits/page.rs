//! `wait url`, `wait load`, `wait fn` and `sleep`.

use serde_json::json;

use crate::support::{Endpoint, Home, Site, assert_contains, test_on};

#[test_on(bridge, chromedriver, extended(firefox))]
fn a_wait_ends_when_its_condition_holds(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), Site::page("<p>here"));
    home.ok(&["go", &site.url("/")]);

    home.case("waits see a navigation that a later command starts", || {
        let url = home.spawn(&["wait", "url", "?next"]);
        let truthy =
            home.spawn(&["wait", "fn", "location.search && document.querySelector('p').textContent.length"]);
        home.ok(&["eval", "location = '/?next'"]);
        assert_eq!(url.wait().stdout, format!("URL matches pattern \"?next\": {}", site.url("/?next")));
        assert_eq!(truthy.wait().stdout, "Expression returned truthy: 4");
    });

    home.case("wait load gives the ready state", || {
        assert_eq!(home.ok(&["wait", "load"]), "Page loaded (readyState: complete)");
    });

    home.case("wait fn calls an async function until it is truthy", || {
        assert_eq!(
            home.json(&["wait", "fn", "async () => (window.n = (window.n ?? 0) + 1) > 3 && [n]"])["data"],
            json!([4])
        );
    });

    home.case("a timeout of wait url names the pattern", || {
        assert_contains(
            &home.fails(&["wait", "url", "/no", "--timeout", "200"]),
            "timeout after 200ms waiting for URL matching '/no'",
        );
    });

    home.case("a timeout of wait fn names the expression", || {
        assert_contains(
            &home.fails(&["wait", "fn", "() => 0", "--timeout", "200"]),
            "timeout waiting for expression to return truthy: () => 0",
        );
    });

    home.case("a syntax error is a failure", || {
        assert_contains(&home.fails(&["wait", "fn", "1 +"]), "SyntaxError");
    });

    home.case("sleep ignores the timeout", || {
        assert_eq!(home.ok(&["sleep", "900", "--timeout", "10"]), "Slept for 900 ms");
    });

    home.case("sleep refuses what is no number", || {
        assert_contains(&home.fails(&["sleep", "abc"]), "invalid milliseconds value: abc");
    });
}
