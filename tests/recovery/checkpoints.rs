//! What a checkpoint holds, and what happens when it is behind or damaged.

use crate::support::processes::{SIGKILL, signal};
use crate::support::{
    Browser, Endpoint, Home, Site, as_root, assert_checks_pass, each, eventually, login, stage, test_on,
};

#[test_on(bridge, extended(chromedriver, firefox))]
fn storage_that_no_checkpoint_could_read_is_not_rolled_back(endpoint: Endpoint) {
    let (browser, other) = (Browser::on(endpoint), Site::page(""));
    let store_old = |url: &str| {
        browser.ok(&["eval", url, "localStorage.token = 'old ' + location.port"]);
        browser.await_checkpoint(
            "default",
            &format!("old {}", url.rsplit(':').next().unwrap().trim_end_matches('/')),
        );
    };
    store_old(&other.url("/"));
    store_old(&browser.site.url("/"));
    browser.show(&format!(
        "<iframe name=inner src={}></iframe><button onclick=\"localStorage.token = 'new'; alert(1)\">Go</button>",
        other.url("/")
    ));
    browser.ok(&[
        "batch",
        "frame inner",
        "eval 'localStorage.token = `new`'",
        "page switch 0",
        "click button",
    ]);
    browser.ok(&["service", "restart"]);

    browser.case("what a page stored before its dialog holds", || {
        assert_eq!(browser.eval("localStorage.token"), "new");
    });

    browser.case("what its frame stored holds", || {
        assert_eq!(browser.ok(&["eval", &other.url("/"), "localStorage.token"]), "new");
    });
}

#[test_on(bridge, extended(chromedriver, firefox))]
fn an_embedded_sites_storage_survives_a_crash_in_its_own_partition(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    // This page notes the storage that it finds as it loads, and embeds whatever its query names.
    let app = Site::page(
        "<body><script>found = `${localStorage.token} ${sessionStorage.token}`;
        if (location.search) document.write(`<iframe name=inner src=${location.search.slice(1)}></iframe>`)</script>",
    );
    let store = |token: &str| browser.eval(&format!("localStorage.token = sessionStorage.token = '{token}'"));
    browser.ok(&["go", &app.other_url("/")]);
    store("alone");
    browser.show(&format!("<iframe name=outer src={}?{}></iframe>", app.other_url("/"), app.url("/")));
    for frame in ["outer", "inner"] {
        browser.ok(&["frame", frame]);
        store(&format!("{frame}-token"));
        browser.ok(&["storage"]);
        browser.await_checkpoint("default", &format!("{frame}-token"));
    }
    let old = browser.browser_pid("default");
    signal(old, SIGKILL);
    browser.await_new_browser(old);

    browser.case("a cross-site frame finds its storage as it loads", || {
        browser.ok(&["frame", "outer"]);
        browser.ok(&["wait", "url", "localhost"]);
        assert_eq!(browser.eval("found"), "outer-token outer-token");
    });

    browser.case("so does a frame within that frame", || {
        browser.ok(&["frame", "inner"]);
        assert_eq!(browser.eval("found"), "inner-token inner-token");
    });

    browser.case("the same site as a page of its own has other storage", || {
        browser.ok(&["page", "switch", "0"]);
        assert_eq!(browser.ok(&["eval", &app.other_url("/"), "localStorage.token"]), "alone");
        if !endpoint.has_gap("session storage of a site both left and embedded") {
            assert_eq!(browser.eval("sessionStorage.token"), "alone");
        }
    });

    browser.case("restoring storage asks no server", || {
        assert!(app.requests("/robots.txt").is_empty());
    });
}

#[test_on(bridge, extended(chromedriver, firefox))]
fn what_an_embedded_site_stored_last_holds_after_its_page_is_left(endpoint: Endpoint) {
    let (browser, app) = (Browser::on(endpoint), Site::page(""));
    let page = browser.serve(&format!("<iframe name=app src={}></iframe>", app.other_url("/")));
    let in_frame = |script: &str| {
        browser.open(&page);
        browser.ok(&["frame", "app"]);
        let value = browser.eval(script);
        browser.ok(&["page", "switch", "0"]);
        value
    };
    // A restart writes the first value to the profile.
    in_frame("localStorage.token = 'in'");
    browser.ok(&["service", "restart"]);

    browser.case("the last change wins over the profile", || {
        let changes = [("localStorage.clear()", "null"), ("localStorage.token = 'again'", "again")];
        each(changes, |(change, after)| {
            in_frame(change);
            // The same site by itself has other storage.
            let away = app.other_url(&format!("/?{after}"));
            browser.ok(&["go", &away]);
            browser.await_checkpoint("default", &away);
            let old = browser.browser_pid("default");
            signal(old, SIGKILL);
            browser.await_new_browser(old);
            assert_eq!(in_frame("localStorage.token"), after);
        });
    });

    browser.case("a removed frame's storage is left to the profile", || {
        // What the frame stored just before it went is not known, so the last reading must not be put back.
        browser.ok(&[
            "batch",
            "eval 'document.querySelector(`iframe`).remove()'",
            "eval 'sessionStorage.step = `gone`'",
        ]);
        browser.await_checkpoint("default", "gone");
        let file = browser.state("sessions/default/checkpoint.json");
        eventually("it is left to the profile", || {
            !std::fs::read_to_string(&file).unwrap().contains("frame_storage")
        });
    });
}

/// Never through chromedriver, which begins to listen to a document only after its first scripts.
#[test_on(bridge, extended(firefox))]
fn a_page_that_stores_and_redirects_as_it_loads_is_in_the_checkpoint(endpoint: Endpoint) {
    let (home, away) = (Home::on(endpoint), Site::page(""));
    let away = away.other_url("/");
    let site =
        Site::page(&format!("<script>sessionStorage.state = 'nonce'; location.replace('{away}')</script>"));
    home.ok(&["go", &site.url("/")]);
    home.await_checkpoint("default", "nonce");
}

#[test_on(bridge, extended(chromedriver, firefox))]
fn large_storage_comes_back_with_each_later_change(endpoint: Endpoint) {
    let browser = Browser::on(endpoint);
    browser.show("<p>Hi");
    browser.eval(
        "for (let row = 0; row < 500; row++) localStorage[row] = sessionStorage[row] = `${row} `.repeat(200)",
    );
    browser.await_checkpoint("default", "499 499");
    let changes = [
        "area.token = 'first'",
        "delete area[7]; area.token = 'second'",
        "area.setItem('__proto__', 'third')",
    ];
    for (change, word) in changes.into_iter().zip(["first", "second", "third"]) {
        browser.eval(&format!("for (const area of [localStorage, sessionStorage]) {{ {change} }}"));
        browser.await_checkpoint("default", word);
    }
    let parts = std::fs::read_dir(browser.state("sessions/default/checkpoint.parts")).unwrap();
    assert!(parts.count() > 1, "the storage is in several parts");
    let old = browser.browser_pid("default");
    signal(old, SIGKILL);
    browser.await_new_browser(old);
    let read = "[localStorage, sessionStorage].map((it) => [it.length, it[7], it[8].length, it.token, it.getItem('__proto__')]).join()";
    assert_eq!(browser.eval(read), ["501,,400,second,third"; 2].join(","));

    browser.case("it is read from its parts after a restart of the service", || {
        browser.ok(&["service", "stop"]);
        assert_eq!(browser.eval(read), ["501,,400,second,third"; 2].join(","));
    });

    browser.case("a reset leaves no part of it", || {
        browser.ok(&["reset"]);
        assert_eq!(std::fs::read_dir(browser.state("sessions/default/checkpoint.parts")).unwrap().count(), 0);
    });
}

#[test_on(bridge)]
fn a_damaged_checkpoint_is_set_aside(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), login::site());
    login::log_in(&home, &site, "default");
    home.ok(&["service", "stop"]);
    std::fs::write(home.state("sessions/default/checkpoint.json"), "{\"version\":1,\"snaps").unwrap();
    let reply = home.json(&["url"]);
    assert_eq!(reply["result"], "about:blank");
    assert!(
        reply["notices"].as_array().unwrap().iter().any(|notice| notice["kind"] == "checkpoint"),
        "{reply}"
    );
    assert!(home.state("sessions/default/checkpoint.damaged").exists());
}

#[test]
fn a_full_disk_brings_back_no_login_that_was_ended() {
    let (stage, site) = (stage(&["tests/recovery/full-disk.sh"]), login::site());
    assert_checks_pass(
        as_root("unshare").arg("--mount").arg(stage.path().join("full-disk.sh")).arg(site.url("")),
    );
}
