//! Seeing what pages fetch.

use serde_json::Value;

use crate::support::{Browser, Endpoint, Request, Response, assert_contains, each, test_on};

const LATIN: &[u8] = b"caf\xe9 \x80";

fn route(request: &Request) -> Option<Response> {
    Some(match request.path.as_str() {
        "/api/user" => Response::new("application/json", "\u{feff}{}")
            .header("Set-Cookie", "id=cookie-value")
            .header("X-Served", "yes"),
        "/api/gone" => Response::html("gone").status(410),
        "/latin" => Response::new("text/plain; charset=iso-8859-1", LATIN),
        "/large" => Response::new("application/octet-stream", vec![7; 12 << 20]),
        "/form" => Response::redirect("/api/gone"),
        _ => return None,
    })
}

/// The id of the latest request whose URL holds `part`.
fn id_of(browser: &Browser, part: &str) -> String {
    browser.json(&["requests", "--url", part])["data"].as_array().unwrap().last().expect(part)["id"]
        .to_string()
}

#[test_on(bridge, chromedriver, extended(firefox))]
fn a_request_is_found_and_shown(endpoint: Endpoint) {
    let browser = Browser::with(endpoint, route);
    // Only the bridge keeps bodies before it is asked to.
    if endpoint != Endpoint::Bridge {
        browser.ok(&["requests", "--ids"]);
    }
    browser.show("<button onclick=\"fetch('/api/gone')\">Go</button>");
    browser.fetch(
        "/api/user",
        "method: 'POST', body: 'name=Zoë', headers: {Authorization: 'Bearer token-value'}",
    );
    browser.ok(&["wait", "response", "**/api/user"]);

    browser.case("its headers, timing and posted body, with the login masked", || {
        let shown = browser.ok(&["request", &id_of(&browser, "/api/user")]);
        each(["x-served: yes", "authorization: ********", "posted:\nname=zoë", "\ntiming: "], |part| {
            assert_contains(&shown.to_lowercase(), part)
        });
        assert!(!shown.contains("token-value") && !shown.contains("cookie-value"), "{shown}");
        assert_contains(
            &browser.ok(&["request", &id_of(&browser, "/api/user"), "--reveal"]),
            "Bearer token-value",
        );
    });

    browser.case("a wait finds a response since the last action began, and none from before", || {
        browser.ok(&["click", "button"]);
        assert_contains(&browser.ok(&["wait", "response", "**/api/*"]), "/api/gone 410");
        browser.fails_with(
            &["wait", "response", "/api/user", "--timeout", "200"],
            "timeout",
            "the last request that matches is POST",
        );
        assert_eq!(browser.ok(&["request", &id_of(&browser, "/api/gone"), "--body"]), "gone");
    });

    browser.case("filters", || {
        let rows: [(&[&str], &str); 5] = [
            (&["--method", "post"], "/api/user"),
            (&["--status", "4xx"], "/api/gone"),
            (&["--type", "document"], "/page/0"),
            (&["--url", "**/api/u*"], "/api/user"),
            (&["--type", "fetch,xhr", "--status", "200-299"], "/api/user"),
        ];
        each(rows, |(flags, path)| {
            let found = browser.json(&[&["requests"], flags].concat());
            let urls: Vec<_> = found["data"].as_array().unwrap().iter().map(|it| it["url"].clone()).collect();
            assert_eq!(urls, [Value::from(browser.site.url(path))]);
        });
        browser.fails_with(&["requests", "--status", "ok"], "invalid_argument", "404, 4xx");
        browser.fails_with(&["request", "999"], "invalid_argument", "there is no request");
        assert!(!browser.ok(&["requests"]).contains("id="));
    });
}

#[test]
fn bodies_are_exact_outlast_their_page_and_have_a_budget() {
    let browser = Browser::with(Endpoint::Bridge, route);
    let saved = |part: &str| {
        browser.ok(&["request", &id_of(&browser, part), "--body", "-o", "body"]);
        std::fs::read(browser.path("body")).unwrap()
    };
    browser.show("<form method=post action=/form><input name=q value=rust><button>Go</button></form>");
    browser.fetch("/api/user", "");
    browser.eval("new Promise((done) => (new Worker(URL.createObjectURL(new Blob([`fetch('${origin}/latin').then((it) => it.text()).then(postMessage)`]))).onmessage = done)).then(() => 0)");
    browser.ok(&["click", "button"]);
    browser.ok(&["go", &browser.site.other_url("/page/0")]);
    assert_eq!([saved("/latin"), saved("/api/user")], [LATIN, "\u{feff}{}".as_bytes()]);
    browser.fails_with(&["request", &id_of(&browser, "/latin"), "--body"], "invalid_argument", "-o FILE");
    assert_contains(&browser.ok(&["request", &id_of(&browser, "/form")]), "posted:\nq=rust");
    browser.fails_with(&["request", &id_of(&browser, "/form"), "--body"], "invalid_state", "redirected");

    browser.eval(
        "(async () => { for (const n of [1, 2, 3]) await (await fetch('/large?' + n)).arrayBuffer() })()",
    );
    assert_eq!(saved("/large?3").len(), 12 << 20);
    browser.fails_with(
        &["request", &id_of(&browser, "/large?1"), "--body"],
        "invalid_state",
        "it was dropped",
    );
}
