//! `cookies` and `storage`: saving a login, and loading it.

use std::os::unix::fs::PermissionsExt;

use serde_json::{Value, json};

use crate::support::{Browser, Endpoint, Home, Response, Site, assert_contains, each, test_on};

/// Its title is the storage that its first script saw.
const PAGE: &str = "<script>document.title = [localStorage.k, sessionStorage.k].join()</script>";

#[test_on(bridge, extended(chromedriver, firefox))]
fn cookies_are_set_listed_and_cleared(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), Site::page(""));

    home.case("a cookie needs a site", || {
        assert_contains(&home.fails(&["cookies", "a", "1"]), "open a site first");
    });

    home.ok(&["go", &site.url("/")]);

    home.case("cookies are listed as they were set, without those refused", || {
        assert_eq!(home.ok(&["cookies"]), "No cookies");
        assert_eq!(home.ok(&["cookies", "a", "-1"]), "Cookie set: a=-1");
        home.ok(&["cookies", "b", "2", "--domain", "localhost", "--path", "/x"]);
        each(["x;y", &"x".repeat(5000)], |refused| {
            assert_contains(&home.fails(&["cookies", "a", refused]), "the browser refused the cookie \"a\"");
        });
        assert_eq!(home.ok(&["cookies"]), "a=-1 (domain=127.0.0.1, path=/)\nb=2 (domain=localhost, path=/x)");
    });

    home.case("a cookie without SameSite is stored with the browser's default", || {
        let same_site = home.json(&["storage"])["data"]["cookies"][0]["sameSite"].take();
        assert!(same_site == "none" || same_site == "lax", "{same_site}");
    });

    home.case("a cookie that was set is sent", || {
        home.ok(&["reload"]);
        assert_eq!(site.requests("/").last().unwrap().header("cookie"), "a=-1");
    });

    home.case("clear deletes one by its name, or all", || {
        home.ok(&["cookies", "clear", "a"]);
        assert_eq!(home.json(&["cookies"])["data"][0]["name"], "b");
        assert_eq!(home.ok(&["cookies", "clear"]), "All cookies deleted");
        assert_eq!(home.ok(&["cookies"]), "No cookies");
    });

    // A page may set cookies that Chrome would not take from us.
    let odd = "for (const it of ['odd=1;Secure', 'odd=2;Path=/x y', 'odd=3;Path=/é']) document.cookie = it";
    home.ok(&["go", &site.other_url("/")]);

    home.case("a cookie that only a page could set can be cleared", || {
        each([&["cookies", "clear", "odd"][..], &["cookies", "clear"]], |clear| {
            home.ok(&["eval", odd]);
            assert_contains(&home.ok(&["cookies"]), "odd=2");
            home.ok(clear);
            assert_eq!(home.ok(&["cookies"]), "No cookies");
        });
    });

    home.case("a cookie that only a page could set outlives a restart", || {
        home.ok(&["eval", odd]);
        home.ok(&["service", "restart"]);
        assert_contains(&home.ok(&["cookies"]), "odd=1");
    });
}

#[test_on(bridge, chromedriver, extended(firefox))]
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

    home.case("the file is private, and holds cookies and storage", || {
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
    });

    let home = home.env("VIBIUM_SESSION", "second");

    home.case("restoring opens no page and asks no server", || {
        let restored =
            format!("Storage state restored from {} (1 cookies)", home.path("state.json").display());
        assert_eq!(home.ok(&["storage", "restore", "state.json"]), restored);
        assert_eq!(home.ok(&["pages"]).trim(), "[0] about:blank");
        assert!(site.requests("/robots.txt").is_empty());
    });

    home.case("another origin gets its local storage", || {
        assert_eq!(home.ok(&["eval", &site.other_url("/"), "document.title"]), "other,");
    });

    home.case("the first script finds the storage, and the server gets the cookie", || {
        assert_eq!(
            home.ok(&["eval", &site.url("/in"), "sessionStorage.k = 'later'; document.title"]),
            "local,session"
        );
        assert_eq!(site.requests("/in")[0].header("cookie"), "sid=7");
    });

    home.case("session storage is put in place only once", || {
        assert_eq!(home.ok(&["eval", &site.url("/again"), "document.title"]), "local,later");
    });
}

#[test_on(bridge)]
fn a_file_is_restored_wholly_or_not_at_all(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), Site::page(PAGE));
    home.ok(&["eval", &site.url("/"), "localStorage.own = 'kept'"]);
    let cookie = |name: &str, value: &str, expires: i64| json!({"name": name, "value": value, "domain": "127.0.0.1", "path": "/", "expires": expires, "sameSite": "Lax"});
    let origin =
        |url: String, value: &str| json!({"origin": url, "localStorage": [{"name": "k", "value": value}]});

    home.case("Playwright's file is read, with a BOM and CRLF, and adds to what is stored", || {
        let good = json!({
            "cookies": [cookie("sid", "1", -1), cookie("old", "1", 1000)],
            "origins": [origin(site.url(""), "here"), origin(site.other_url(""), "there")],
        });
        std::fs::write(home.path("good.json"), format!("\u{feff}{good:#}\n").replace('\n', "\r\n")).unwrap();
        let restored = home.run(&["storage", "restore", "good.json"]);
        assert_contains(&restored.stdout, "(1 cookies)");
        assert_contains(&restored.stderr, "1 of the 2 cookies had expired");
        assert_eq!(
            home.json(&["storage"])["data"]["storage"]["localStorage"],
            json!({"k": "here", "own": "kept"})
        );
    });

    home.case("a bad file changes nothing", || {
        let state = home.json(&["storage"])["data"].clone();
        let changes = [origin(site.url(""), "bad"), origin(site.other_url(""), "bad")];
        let too_large = origin(site.other_url(""), &"x".repeat(5_300_000));
        let rows = [
            ("{\"cookies\": [".into(), "it is not JSON"),
            ("{}".into(), "no storage state"),
            (json!({"cookies": [cookie("sid", "2", -1), {"name": "x"}]}).to_string(), "cookies[1]: missing field `value`"),
            (json!({"cookies": [cookie("sid", "2", -1), cookie("new", "2", -1), cookie("x", ";", -1)], "origins": changes}).to_string(), "refused the cookie \"x\""),
            (json!({"cookies": [cookie("sid", "2", -1)], "origins": [changes[0], too_large]}).to_string(), "uota"),
        ];
        each(rows, |(file, words)| {
            std::fs::write(home.path("bad.json"), file).unwrap();
            assert_contains(&home.fails(&["storage", "restore", "bad.json"]), words);
            assert_eq!(home.json(&["storage"])["data"], state, "{words}");
        });
        assert_eq!(home.ok(&["eval", &site.other_url("/"), "document.title"]), "there,");
    });

    home.case("a missing file is a failure", || {
        assert_contains(&home.fails(&["storage", "restore", "missing.json"]), "cannot read");
    });
}

#[test_on(bridge, extended(firefox))]
fn a_login_is_restored_from_the_files_that_people_bring(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show("");
    let file = browser.path("login");
    let rows = [
        (
            r#"[{"domain": "127.0.0.1", "hostOnly": true, "name": "extension", "value": "1", "path": "/", "id": 1,
                "sameSite": null, "session": false, "expirationDate": 4000000000.5, "storeId": "0", "partitionKey": {}}]"#,
            "document.cookie.includes('extension=1')",
        ),
        (
            "\u{feff}# Netscape HTTP Cookie File\r\n127.0.0.1\tFALSE\t/\tFALSE\t0\tnetscape\t2\r\n",
            "document.cookie.includes('netscape=2')",
        ),
        (
            r#"{"cookies": [], "storage": "{\"localStorage\": {\"old\": \"3\"}, \"sessionStorage\": {\"old\": \"4\"}}"}"#,
            "localStorage.old + sessionStorage.old === '34'",
        ),
    ];
    each(rows, |(text, is_restored)| {
        std::fs::write(&file, text).unwrap();
        browser.ok(&["storage", "restore", file.to_str().unwrap()]);
        assert_eq!(browser.eval(is_restored), "true");
    });
}
