//! Cookies and storage: saving a login, loading it, and being rid of it.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::{Endpoint, Home, Response, Site, assert_contains, test_on};

/// Its title is the storage that its first script saw.
const PAGE: &str = "<script>document.title = [localStorage.k, sessionStorage.k].join()</script>";

#[test_on(bridge, chromedriver, firefox)]
fn cookies_are_set_listed_and_cleared(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), Site::page(""));
    assert_contains(&home.fails(&["cookies", "a", "1"]), "open a site first");
    home.ok(&["go", &site.url("/")]);
    assert_eq!(home.ok(&["cookies"]), "No cookies");
    assert_eq!(home.ok(&["cookies", "a", "-1"]), "Cookie set: a=-1");
    home.ok(&["cookies", "b", "2", "--domain", "localhost", "--path", "/x"]);
    for refused in ["x;y", &"x".repeat(5000)] {
        assert_contains(&home.fails(&["cookies", "a", refused]), "the browser refused the cookie \"a\"");
    }
    assert_eq!(home.ok(&["cookies"]), "a=-1 (domain=127.0.0.1, path=/)\nb=2 (domain=localhost, path=/x)");
    let same_site = home.json(&["storage"])["data"]["cookies"][0]["sameSite"].take();
    assert!(same_site == "none" || same_site == "lax", "{same_site}");
    home.ok(&["reload"]);
    assert_eq!(site.requests("/").last().unwrap().header("cookie"), "a=-1");
    home.ok(&["cookies", "clear", "a"]);
    assert_eq!(home.json(&["cookies"])["data"][0]["name"], "b");
    assert_eq!(home.ok(&["cookies", "clear"]), "All cookies deleted");
    assert_eq!(home.ok(&["cookies"]), "No cookies");

    // A page may set cookies that Chrome would not take from us.
    let odd = "for (const it of ['odd=1;Secure', 'odd=2;Path=/x y', 'odd=3;Path=/é']) document.cookie = it";
    home.ok(&["go", &site.other_url("/")]);
    for clear in [&["cookies", "clear", "odd"][..], &["cookies", "clear"]] {
        home.ok(&["eval", odd]);
        assert_contains(&home.ok(&["cookies"]), "odd=2");
        home.ok(clear);
        assert_eq!(home.ok(&["cookies"]), "No cookies");
    }
    home.ok(&["eval", odd]);
    home.ok(&["service", "restart"]);
    assert_contains(&home.ok(&["cookies"]), "odd=1");
}

#[test_on(bridge, chromedriver, firefox)]
fn a_saved_login_works_in_another_session(endpoint: Endpoint) {
    let site = Site::with(|request| {
        let page = Response::html(PAGE);
        Some(if request.path == "/login" {
            page.header("Set-Cookie", "sid=7; HttpOnly; Max-Age=9999")
        } else {
            page
        })
    });
    let home = Home::on(endpoint);
    home.ok(&["eval", &site.other_url("/"), "localStorage.k = 'other'"]);
    home.ok(&["eval", &site.url("/login"), "localStorage.k = 'local'; sessionStorage.k = 'session'"]);
    std::fs::write(home.path("state.json"), "").unwrap();
    assert_eq!(home.ok(&["storage", "-o", "state.json"]), "State saved to state.json");
    assert_eq!(home.path("state.json").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    let text = std::fs::read_to_string(home.path("state.json")).unwrap();
    assert_eq!(home.ok(&["storage"]), text);
    let file: Value = serde_json::from_str(&text).unwrap();
    assert_eq!(file["cookies"][0]["httpOnly"], true);
    assert_eq!(
        file["storage"],
        json!({"localStorage": {"k": "local"}, "origin": site.url(""), "sessionStorage": {"k": "session"}})
    );

    let home = home.env("VIBIUM_SESSION", "second");
    let restored = format!("Storage state restored from {} (1 cookies)", home.path("state.json").display());
    assert_eq!(home.ok(&["storage", "restore", "state.json"]), restored);
    assert_eq!(home.ok(&["pages"]).trim(), "[0] about:blank");
    assert!(site.requests("/robots.txt").is_empty());
    assert_eq!(home.ok(&["eval", &site.other_url("/"), "document.title"]), "other,");
    assert_eq!(
        home.ok(&["eval", &site.url("/in"), "sessionStorage.k = 'later'; document.title"]),
        "local,session"
    );
    assert_eq!(site.requests("/in")[0].header("cookie"), "sid=7");
    assert_eq!(home.ok(&["eval", &site.url("/again"), "document.title"]), "local,later");
}

#[test_on(bridge)]
fn playwrights_file_is_read_and_a_bad_one_changes_nothing(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), Site::page(PAGE));
    home.ok(&["eval", &site.url("/"), "localStorage.own = 'kept'"]);
    let cookie = |name: &str, value: &str, expires: i64| json!({"name": name, "value": value, "domain": "127.0.0.1", "path": "/", "expires": expires, "sameSite": "Lax"});
    let origin =
        |url: String, value: &str| json!({"origin": url, "localStorage": [{"name": "k", "value": value}]});
    let good = json!({
        "cookies": [cookie("sid", "1", -1), cookie("old", "1", 1000)],
        "origins": [origin(site.url(""), "here"), origin(site.other_url(""), "there")],
    });
    std::fs::write(home.path("good.json"), format!("\u{feff}{good:#}\n").replace('\n', "\r\n")).unwrap();
    let restored = home.run(&["storage", "restore", "good.json"]);
    assert_contains(&restored.stdout, "(1 cookies)");
    assert_contains(&restored.stderr, "1 of the 2 cookies had expired");
    let state = home.json(&["storage"])["data"].clone();
    assert_eq!(state["storage"]["localStorage"], json!({"k": "here", "own": "kept"}));

    let changes = [origin(site.url(""), "bad"), origin(site.other_url(""), "bad")];
    let too_large = origin(site.other_url(""), &"x".repeat(5_300_000));
    for (file, words) in [
        ("{\"cookies\": [".into(), "it is not JSON"),
        ("{}".into(), "no storage state"),
        (json!({"cookies": [cookie("sid", "2", -1), {"name": "x"}]}).to_string(), "cookies[1]: missing field `value`"),
        (json!({"cookies": [cookie("sid", "2", -1), cookie("new", "2", -1), cookie("x", ";", -1)], "origins": changes}).to_string(), "refused the cookie \"x\""),
        (json!({"cookies": [cookie("sid", "2", -1)], "origins": [changes[0], too_large]}).to_string(), "uota"),
    ] {
        std::fs::write(home.path("bad.json"), file).unwrap();
        assert_contains(&home.fails(&["storage", "restore", "bad.json"]), words);
        assert_eq!(home.json(&["storage"])["data"], state, "{words}");
    }
    assert_contains(&home.fails(&["storage", "restore", "missing.json"]), "cannot read");
    assert_eq!(home.ok(&["eval", &site.other_url("/"), "document.title"]), "there,");
}

#[test_on(bridge, chromedriver, firefox)]
fn reset_leaves_nothing_in_any_partition(endpoint: Endpoint) {
    let site = Site::with(|request| {
        Some(match request.path.as_str() {
            "/worker.js" => Response::new("text/javascript", ""),
            "/cached" => Response::html("").header("Cache-Control", "max-age=9999"),
            "/frame" => Response::html("").header("Set-Cookie", "chip=1; Secure; SameSite=None; Partitioned"),
            _ => Response::html(format!(
                "<iframe name=third src='http://{}/frame'></iframe>",
                request.header("host").replace("127.0.0.1", "localhost")
            )),
        })
    });
    let store = "localStorage.k = sessionStorage.k = 1; await caches.open('c'); await (await fetch('/cached')).text();
        await new Promise(done => indexedDB.open('d').onsuccess = done); await navigator.serviceWorker.register('/worker.js')";
    let count = "[localStorage, sessionStorage, await caches.keys(), await indexedDB.databases(),
        await navigator.serviceWorker.getRegistrations()].map(each => each.length).join('')";
    let home = Home::on(endpoint);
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
    assert_eq!(home.ok(&["pages"]).trim(), "[0] about:blank");
    assert_eq!(home.json(&["storage"])["data"], json!({"cookies": [], "storage": null}));
    assert_eq!([home.ok(&["console"]), home.ok(&["requests"])], ["No console messages", "No requests"]);
    assert_eq!(home.ok(&["eval", "history.length"]), "1");
    assert_contains(&home.fails(&["diff", "map"]), "no previous map");
    assert_eq!(in_both(&format!("await fetch('/cached'); {count}")), ["00000"; 2]);
    assert_eq!(site.requests("/cached").len(), 4);
}

#[test_on(bridge, chromedriver, firefox)]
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
