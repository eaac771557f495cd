//! `reset`.

use std::sync::Arc;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use serde_json::json;

use crate::support::{Browser, Endpoint, Home, Response, Site, assert_contains, eventually, test_on};

/// Its page embeds another site, whose storage and cookie are therefore partitioned.
fn embedding_site() -> Site {
    Site::with(|request| {
        Some(match request.path.as_str() {
            "/worker.js" => Response::new("text/javascript", ""),
            "/cached" => Response::html("").header("Cache-Control", "max-age=9999"),
            "/frame" => Response::html("").header("Set-Cookie", "chip=1; Secure; SameSite=None; Partitioned"),
            _ => Response::html(format!(
                "<iframe name=third src='http://{}/frame'></iframe>",
                request.header("host").replace("127.0.0.1", "localhost")
            )),
        })
    })
}

#[test_on(bridge, chromedriver, extended(firefox))]
fn reset_leaves_nothing_in_any_partition(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), embedding_site());
    let store = "localStorage.k = sessionStorage.k = 1; await caches.open('c'); await (await fetch('/cached')).text();
        await new Promise(done => indexedDB.open('d').onsuccess = done); await navigator.serviceWorker.register('/worker.js')";
    let count = "[localStorage, sessionStorage, await caches.keys(), await indexedDB.databases(),
        await navigator.serviceWorker.getRegistrations()].map(each => each.length).join('')";
    let in_both = |script: &str| {
        let top = home.ok(&["eval", &site.url("/"), script]);
        home.ok(&["frame", "third"]);
        let framed = home.ok(&["eval", script]);
        home.ok(&["page", "switch", "0"]);
        [top, framed]
    };
    assert_eq!(in_both(&format!("{store}; {count}")), ["11111"; 2]);
    assert_eq!(in_both(&format!("{store}; {count}")), ["11111"; 2]);
    assert_eq!(site.requests("/cached").len(), 2);
    assert_contains(&home.ok(&["cookies"]), "chip=1");
    home.ok(&["page", "new", &site.url("/")]);
    home.ok(&[
        "eval",
        "console.log('old'); onpagehide = () => localStorage.late = 1; onbeforeunload = () => 'stay'; 0",
    ]);
    home.ok(&["map"]);

    home.ok(&["reset"]);

    home.case("one blank page is left", || {
        assert_eq!(home.ok(&["pages"]).trim(), "[0] about:blank");
    });

    home.case("no cookie is left", || {
        assert_eq!(home.json(&["storage"])["data"], json!({"cookies": [], "storage": null}));
    });

    home.case("the console and the requests are empty", || {
        assert_eq!([home.ok(&["console"]), home.ok(&["requests"])], ["No console messages", "No requests"]);
    });

    home.case("the history is empty", || {
        assert_eq!(home.ok(&["eval", "history.length"]), "1");
    });

    home.case("the last map is forgotten", || {
        assert_contains(&home.fails(&["diff", "map"]), "no previous map");
    });

    home.case("no storage, worker or cached file is left in either partition", || {
        assert_eq!(in_both(&format!("await fetch('/cached'); {count}")), ["00000"; 2]);
        assert_eq!(site.requests("/cached").len(), 4);
    });
}

#[test_on(bridge, extended(chromedriver, firefox))]
fn reset_ends_an_http_login(endpoint: Endpoint) {
    let site = Site::with(|request| {
        let is_challenged = request.path == "/" && request.header("authorization").is_empty();
        let page = Response::html("<p>page");
        Some(if is_challenged {
            page.status(401).header("WWW-Authenticate", "Basic realm=test")
        } else {
            page
        })
    });
    let home = Home::on(endpoint);
    let sent = || {
        home.ok(&["go", &site.url("/inside")]);
        site.requests("/inside").last().unwrap().header("authorization").to_owned()
    };
    home.ok(&["go", &site.url("/").replace("://", "://ann:pw@")]);
    assert_contains(&sent(), "Basic");
    home.ok(&["reset"]);
    assert_eq!(sent(), "");
}

#[test_on(bridge, extended(chromedriver))]
fn what_the_open_pages_began_does_not_log_in_again(endpoint: Endpoint) {
    let (is_reset, answered) = (Arc::new(AtomicBool::new(false)), Arc::new(AtomicUsize::new(0)));
    let (may_answer, count) = (is_reset.clone(), answered.clone());
    let browser = Browser::with(endpoint, move |request| match request.path.as_str() {
        "/late" => {
            eventually("the session is reset", || may_answer.load(SeqCst));
            count.fetch_add(1, SeqCst);
            Some(Response::html("").header("Set-Cookie", "user=ann"))
        }
        "/poll" => Some(Response::html("").header("Set-Cookie", "user=ann")),
        "/poll.js" => Some(Response::new("text/javascript", "setInterval(() => fetch('/poll'), 5)")),
        _ => None,
    });
    let cases = [
        ("a beacon as the page closes", "onpagehide = () => navigator.sendBeacon('/late')"),
        ("a request that is on its way", "fetch('/late', { keepalive: true })"),
        ("a page that polls", "setInterval(() => fetch('/poll', { keepalive: true }), 5)"),
        ("a service worker that polls", "await navigator.serviceWorker.register('/poll.js')"),
    ];
    for (name, script) in cases {
        browser.case(name, || {
            is_reset.store(false, SeqCst);
            browser.show("<p>Old");
            browser.eval(&format!("{script}; 0"));
            browser.ok(&["reset"]);
            is_reset.store(true, SeqCst);
            browser.show("<p>New");
            eventually("the server has answered", || {
                answered.load(SeqCst) == browser.site.requests("/late").len()
            });
            browser.open(&browser.serve("<p>Later"));
            assert_eq!(browser.eval("document.cookie"), "");
        });
    }
}
