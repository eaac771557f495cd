//! A browser that is killed, frozen or closed.

use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering};

use serde_json::json;

use super::{browser_processes, recovery_notice};
use crate::support::processes::{self, Process, SIGKILL, SIGSTOP, SIGTERM, signal};
use crate::support::{
    Display, Endpoint, Home, Response, Site, assert_contains, each, eventually, login, test_on,
};

const OPEN_DATABASE: &str = "const open = (mode) => new Promise((resolve) => {
    const request = indexedDB.open('db');
    request.onupgradeneeded = () => request.result.createObjectStore('s');
    request.onsuccess = () => resolve(request.result.transaction('s', mode, { durability: 'strict' }).objectStore('s'));
});";

fn write_database(home: &Home, value: &str) {
    let put = format!(
        "open('readwrite').then((s) => new Promise((done) => (s.put('{value}', 'k'), s.transaction.oncomplete = () => done(1))))"
    );
    home.ok(&["eval", &format!("{{ {OPEN_DATABASE} {put} }}")]);
}

fn read_database(home: &Home) -> String {
    let get = "open('readonly').then((s) => new Promise((done) => (s.get('k').onsuccess = (event) => done(event.target.result))))";
    home.ok(&["eval", &format!("{{ {OPEN_DATABASE} {get} }}")])
}

/// Gives the session a login, three tabs and some of every kind of storage, and waits for their checkpoint.
/// Returns whether the colour scheme is dark, which Firefox cannot emulate.
fn fill_session(home: &Home, site: &Site) -> bool {
    // This origin writes and leaves at once, so no checkpoint finds it in a tab.
    home.ok(&["go", &site.other_url("/")]);
    home.ok(&["eval", &format!("localStorage.left = 'behind'; location.href = '{}'", site.url("/"))]);
    home.ok(&["wait", "url", "127.0.0.1"]);
    home.await_checkpoint("default", "behind");
    login::log_in(home, site, "default");
    // So does this one, whose tab is closed.
    let closed = format!("http://closed.localhost:{}/", site.port);
    home.ok(&["batch", &format!("page new {closed}"), "eval 'localStorage.tab = `closed`'", "page close"]);
    home.await_checkpoint("default", "closed.localhost");
    write_database(home, "indexed");
    home.ok(&["batch", "viewport 500 400", "eval 'sessionStorage.tab = `first`'"]);
    let darken = ["media", "--color-scheme", "dark"];
    let is_dark = !home.has_gap_in("media emulation", &darken);
    if is_dark {
        home.ok(&darken);
    }
    home.ok(&["page", "new", &site.url("/second#part")]);
    home.ok(&["page", "new", &site.url("/third")]);
    home.ok(&[
        "batch",
        "page switch 1",
        "map",
        "eval 'localStorage.note = `kept`, sessionStorage.tab = `last change`'",
    ]);
    home.await_checkpoint("default", "last change");
    is_dark
}

#[test_on(bridge, chromedriver, firefox)]
fn a_killed_browser_comes_back_by_itself_with_its_state(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), login::site());
    let is_dark = fill_session(&home, &site);

    home.case("the checkpoint is private", || {
        let mode = home.state("sessions/default/checkpoint.json").metadata().unwrap().permissions().mode();
        assert_eq!(mode & 0o777, 0o600);
    });

    let (old, pid) = (browser_processes(&home), home.browser_pid("default"));
    signal(pid, SIGKILL);
    home.await_new_browser(pid);

    home.case("no old process is left", || {
        assert!(!old.iter().any(Process::exists));
    });

    home.case("the current tab has its storage and emulation, and a notice says what is lost", || {
        let reply = home.json(&["eval", "[location.href, localStorage.note, sessionStorage.tab, innerWidth, matchMedia('(prefers-color-scheme: dark)').matches]"]);
        assert_eq!(reply["data"], json!([site.url("/second#part"), "kept", "last change", 500, is_dark]));
        assert_contains(&recovery_notice(&reply), "not form contents, history, script state");
    });

    home.case("an old ref is stale", || {
        assert_eq!(home.json(&["click", "@e1"])["code"], "stale_ref");
    });

    home.case("the login holds", || {
        assert_eq!(home.ok(&["text", "h1"]), "Welcome, default");
    });

    home.case("IndexedDB holds", || {
        assert_eq!(read_database(&home), "indexed");
    });

    home.case("the tabs are back in their order", || {
        let urls = ["/home", "/second#part", "/third"].map(|path| site.url(path));
        assert_eq!(home.ok(&["pages"]), format!("[0] {}\n[1] {}\n[2] {}\n", urls[0], urls[1], urls[2]));
    });

    home.case("a background tab has its session storage", || {
        home.ok(&["page", "switch", "0"]);
        assert_eq!(home.ok(&["eval", "sessionStorage.tab"]), "first");
    });

    home.case("an origin that was left has its local storage", || {
        assert_eq!(home.ok(&["eval", &site.other_url("/"), "localStorage.left"]), "behind");
    });

    home.case("restoring storage asks no server", || {
        assert!(site.requests("/robots.txt").is_empty(), "restoring storage asks no server");
    });
}

#[test_on(bridge, extended(chromedriver, firefox))]
fn the_very_next_command_works_whichever_process_was_killed(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), login::site());
    login::log_in(&home, &site, "default");
    // The browser's parent is the driver or the keeper. SIGTERM must not be taken for a closed window.
    each([("browser", SIGKILL), ("parent", SIGKILL), ("browser", SIGTERM)], |(victim, how)| {
        let (old, browser) = (browser_processes(&home), home.browser_pid("default"));
        signal(if victim == "browser" { browser } else { processes::parent(browser) }, how);
        if (victim, how) != ("browser", SIGKILL) {
            home.await_new_browser(browser);
        }
        let reply = home.json(&["text", "h1"]);
        assert_eq!(reply["result"], "Welcome, default", "{reply}");
        recovery_notice(&reply);
        let left: Vec<_> = old.iter().filter(|process| process.exists()).collect();
        assert!(left.is_empty(), "{left:?}");
        assert_eq!(home.scratch_dirs().len(), 1);
    });
}

#[test_on(bridge, chromedriver, firefox)]
fn a_command_in_flight_fails_and_nothing_is_sent_again(endpoint: Endpoint) {
    let site = Site::with(|request| match request.path.as_str() {
        "/" => Some(Response::html("<form method=post action=/order><button>Buy</button></form>")),
        _ => login::route(request),
    });
    let home = Home::on(endpoint);
    home.ok(&["click", &site.url("/"), "button"]);
    home.await_checkpoint("default", "/order");
    let in_flight = home.spawn(&["--json", "eval", "fetch('/charge').then(() => new Promise(() => {}))"]);
    eventually("the command is under way", || !site.requests("/charge").is_empty());
    signal(home.browser_pid("default"), SIGKILL);
    assert_eq!(in_flight.wait().json()["code"], "crashed");
    assert_eq!(home.ok(&["url"]), site.url("/order"));
    assert_eq!(site.requests("/charge").len(), 1);
    assert_eq!(site.requests("/order").iter().filter(|request| request.method == "POST").count(), 1);
}

/// The two share a test because the wait for the frozen browser is also the time that the machine sleeps.
#[test_on(bridge, extended(chromedriver, firefox))]
fn a_frozen_browser_is_replaced_but_a_suspended_machine_is_no_crash(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint).env("VIBIUM_HEALTH_LISTEN", "127.0.0.1:0"), login::site());
    let laptop = Home::on(endpoint);
    laptop.ok(&["eval", "window.mark = 'still here'"]);
    let asleep = laptop.processes();
    asleep.iter().for_each(|process| signal(process.pid, SIGSTOP));
    let patient = laptop.spawn(&["service", "status"]);

    home.case("a frozen browser is replaced, and readiness tells of it meanwhile", || {
        login::log_in(&home, &site, "default");
        let (old, pid) = (browser_processes(&home), home.browser_pid("default"));
        signal(pid, SIGSTOP);
        eventually("readiness tells of it", || home.health("/readyz").1.contains("frozen"));
        home.await_new_browser(pid);
        assert!(!old.iter().any(Process::exists));
        assert_contains(&recovery_notice(&home.json(&["title"])), "froze");
        assert_eq!((login::whoami(&home, "default").as_str(), home.health("/readyz").0), ("default", 200));
    });

    home.case("a client gives up on a service that stands still", || {
        assert_contains(&patient.wait().stderr, "the service does not answer; try `vibium service restart`");
    });

    home.case("an instance that stood still as a whole keeps its browser", || {
        // The other instance has now stood still for longer than it takes to notice a frozen browser.
        asleep.iter().for_each(|process| signal(process.pid, processes::SIGCONT));
        assert_eq!(
            laptop.ok(&["eval", "new Promise((done) => setTimeout(done, 1500, window.mark))"]),
            "still here"
        );
    });
}

#[test_on(bridge, extended(chromedriver, firefox))]
fn a_page_that_keeps_crashing_the_browser_gives_way_to_a_blank_tab(endpoint: Endpoint) {
    let service = Arc::new(AtomicI32::new(0));
    let site = Site::with({
        let service = service.clone();
        move |request| {
            let service = service.load(Ordering::Relaxed);
            if request.path == "/home" && service != 0 {
                processes::tree(service)
                    .iter()
                    .filter(|it| it.is_browser())
                    .for_each(|browser| signal(browser.pid, SIGKILL));
            }
            login::route(request)
        }
    });
    let home = Home::on(endpoint);
    login::log_in(&home, &site, "default");
    service.store(home.service_pid(), Ordering::Relaxed);
    let pid = home.browser_pid("default");
    signal(pid, SIGKILL);
    home.await_new_browser(pid);
    let reply = home.json(&["url"]);
    assert_eq!(reply["result"], "about:blank");
    assert_contains(&recovery_notice(&reply), "again and again");
    assert_eq!(home.ok(&["text", &site.url("/elsewhere"), "h1"]), "Welcome, default");
}

#[test_on(bridge, extended(chromedriver, firefox))]
fn a_crash_just_after_reset_restores_nothing(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), login::site());
    login::log_in(&home, &site, "default");
    write_database(&home, "old");
    home.ok(&["eval", "localStorage.old = 'old'; document.cookie = 'lasting=1; max-age=9999'"]);
    // Closing the browser puts all of it in the profile on disk.
    home.ok(&["service", "restart"]);
    home.ok(&["title"]);
    let pid = home.browser_pid("default");
    assert_eq!(home.ok(&["reset"]), "Session reset");
    signal(pid, SIGKILL);
    assert_eq!(home.ok(&["url"]), "about:blank");
    assert_eq!(
        home.json(&["eval", &site.url("/"), "[localStorage.length, document.cookie]"])["data"],
        json!([0, ""])
    );
    assert_eq!((login::whoami(&home, "default"), read_database(&home)), ("nobody".into(), "null".into()));
}

#[test_on(bridge, extended(chromedriver, firefox))]
fn closing_the_last_window_ends_the_session(endpoint: Endpoint) {
    let display = Display::start();
    let (home, site) = (Home::on(endpoint).env("DISPLAY", &display.name), login::site());
    assert_contains(&home.ok(&["start"]), "headless: false");
    login::log_in(&home, &site, "default");
    let pid = home.browser_pid("default");
    signal(pid, SIGTERM);
    home.await_new_browser(pid);
    assert_eq!(login::whoami(&home, "default"), "default");

    display.press("ctrl+shift+w");
    eventually("the session and its service are gone", || home.processes().is_empty());
    assert_eq!(home.stored_files(), Vec::<std::path::PathBuf>::new());
}
