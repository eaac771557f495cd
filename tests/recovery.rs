//! Crashes of the browser, the tab, the service and the client.

use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering};

use serde_json::{Value, json};

use crate::support::processes::{self, Process, SIGKILL, SIGSTOP, SIGTERM, signal};
use crate::support::{
    Endpoint, Home, Response, Site, assert_contains, await_some, eventually, login, test_on,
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

#[track_caller]
fn recovery_notice(reply: &Value) -> String {
    let notice = reply["notices"].as_array().unwrap().iter().find(|notice| notice["kind"] == "recovery");
    notice.unwrap_or_else(|| panic!("no recovery notice in {reply}"))["message"].as_str().unwrap().into()
}

fn browser_processes(home: &Home) -> Vec<Process> {
    let service = home.service_pid();
    home.processes().into_iter().filter(|process| process.pid != service).collect()
}

#[test_on(bridge, chromedriver, firefox)]
fn a_killed_browser_comes_back_by_itself_with_its_state(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), login::site());
    // This origin writes and leaves at once, so no checkpoint finds it in a tab.
    home.ok(&["go", &site.other_url("/")]);
    home.ok(&["eval", &format!("localStorage.left = 'behind'; location.href = '{}'", site.url("/"))]);
    home.ok(&["wait", "url", "127.0.0.1"]);
    home.await_checkpoint("default", "behind");
    login::log_in(&home, &site, "default");
    // So does this one, whose tab is closed.
    let closed = format!("http://closed.localhost:{}/", site.port);
    home.ok(&["batch", &format!("page new {closed}"), "eval 'localStorage.tab = `closed`'", "page close"]);
    home.await_checkpoint("default", "closed.localhost");
    write_database(&home, "indexed");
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
    let mode = home.state("sessions/default/checkpoint.json").metadata().unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o600);

    let (old, pid) = (browser_processes(&home), home.browser_pid("default"));
    signal(pid, SIGKILL);
    home.await_new_browser(pid);
    assert!(!old.iter().any(Process::exists));

    let reply = home.json(&["eval", "[location.href, localStorage.note, sessionStorage.tab, innerWidth, matchMedia('(prefers-color-scheme: dark)').matches]"]);
    assert_eq!(reply["data"], json!([site.url("/second#part"), "kept", "last change", 500, is_dark]));
    assert_contains(&recovery_notice(&reply), "not form contents, history, script state");
    assert_eq!(home.json(&["click", "@e1"])["code"], "stale_ref");
    assert_eq!(home.ok(&["text", "h1"]), "Welcome, default");
    assert_eq!(read_database(&home), "indexed");
    let urls = ["/home", "/second#part", "/third"].map(|path| site.url(path));
    assert_eq!(home.ok(&["pages"]), format!("[0] {}\n[1] {}\n[2] {}\n", urls[0], urls[1], urls[2]));
    home.ok(&["page", "switch", "0"]);
    assert_eq!(home.ok(&["eval", "sessionStorage.tab"]), "first");
    assert_eq!(home.ok(&["eval", &site.other_url("/"), "localStorage.left"]), "behind");
    assert!(site.requests("/robots.txt").is_empty(), "restoring storage asks no server");
}

#[test_on(bridge, chromedriver, firefox)]
fn the_very_next_command_works_whichever_process_was_killed(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), login::site());
    login::log_in(&home, &site, "default");
    // The browser, then its parent, which is the driver or the keeper; and a polite signal, which is no closed window.
    for (generation, how) in [(0, SIGKILL), (1, SIGKILL), (0, SIGTERM)] {
        let (old, browser) = (browser_processes(&home), home.browser_pid("default"));
        signal(if generation == 0 { browser } else { processes::parent(browser) }, how);
        if (generation, how) != (0, SIGKILL) {
            home.await_new_browser(browser);
        }
        let reply = home.json(&["text", "h1"]);
        assert_eq!(reply["result"], "Welcome, default", "{reply}");
        recovery_notice(&reply);
        assert!(!old.iter().any(Process::exists));
        assert_eq!(home.scratch_dirs().len(), 1);
    }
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

#[test_on(bridge, chromedriver, firefox)]
fn a_killed_renderer_costs_only_its_own_tab(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), login::site());
    login::log_in(&home, &site, "default");
    home.ok(&["eval", "sessionStorage.mark = window.mark = 'set'"]);
    let (browser, first) = (home.browser_pid("default"), home.renderer("default"));
    home.ok(&["page", "new", &site.other_url("/other")]);
    home.ok(&["batch", "eval 'window.mark = `untouched`'", "page switch 0"]);
    let in_flight = home.spawn(&["--json", "eval", "fetch('/started').then(() => new Promise(() => {}))"]);
    eventually("the command is under way", || !site.requests("/started").is_empty());
    signal(first, SIGKILL);

    let failed = in_flight.wait().json();
    assert_eq!(failed["code"], "crashed", "{failed}");
    assert_eq!(site.requests("/started").len(), 1);
    let reply = home.json(&[
        "eval",
        "[document.querySelector('h1').textContent, window.mark ?? null, sessionStorage.mark]",
    ]);
    assert_eq!(reply["data"], json!(["Welcome, default", null, "set"]));
    assert_contains(&recovery_notice(&reply), "a tab crashed");
    home.ok(&["page", "switch", "1"]);
    assert_eq!(home.ok(&["eval", "window.mark"]), "untouched");

    home.ok(&["page", "switch", "0"]);
    let hidden = home.renderer("default");
    home.ok(&["page", "switch", "1"]);
    let loads = site.requests("/home").len();
    signal(hidden, SIGKILL);
    eventually("a tab in the background is loaded again too", || site.requests("/home").len() > loads);
    home.ok(&["page", "switch", "0"]);
    assert_eq!(home.ok(&["text", "h1"]), "Welcome, default");
    assert_eq!(home.browser_pid("default"), browser);
}

#[test_on(bridge, chromedriver, firefox)]
fn a_frozen_browser_is_replaced_but_a_suspended_machine_is_no_crash(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint).env("VIBIUM_HEALTH_LISTEN", "127.0.0.1:0"), login::site());
    let laptop = Home::on(endpoint);
    laptop.ok(&["eval", "window.mark = 'still here'"]);
    let asleep = laptop.processes();
    asleep.iter().for_each(|process| signal(process.pid, SIGSTOP));
    let patient = laptop.spawn(&["service", "status"]);

    login::log_in(&home, &site, "default");
    let (old, pid) = (browser_processes(&home), home.browser_pid("default"));
    signal(pid, SIGSTOP);
    eventually("readiness tells of it", || home.health("/readyz").1.contains("frozen"));
    home.await_new_browser(pid);
    assert!(!old.iter().any(Process::exists));
    assert_contains(&recovery_notice(&home.json(&["title"])), "froze");
    assert_eq!((login::whoami(&home, "default").as_str(), home.health("/readyz").0), ("default", 200));

    assert_contains(&patient.wait().stderr, "the service does not answer; try `vibium service restart`");

    // The other instance has now stood still for longer than it takes to notice a frozen browser.
    asleep.iter().for_each(|process| signal(process.pid, processes::SIGCONT));
    assert_eq!(
        laptop.ok(&["eval", "new Promise((done) => setTimeout(done, 1500, window.mark))"]),
        "still here"
    );
}

#[test_on(bridge, chromedriver, firefox)]
fn a_page_in_an_endless_loop_can_be_left(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), login::site());
    let spin = |script: &str| {
        home.ok(&["eval", &site.url("/"), script]);
        let stuck = await_some("the page is stuck", || {
            Some(home.json(&["title", "--timeout", "300"])).filter(|it| it["ok"] == false)
        });
        assert_eq!(stuck["code"], "timeout");
        assert_contains(stuck["error"].as_str().unwrap(), "not responding");
    };
    for script in ["setTimeout(() => { for (;;); }, 50)", "setInterval(() => { for (;;); }, 50)"] {
        spin(script);
        home.ok(&["go", &site.url("/free")]);
        assert_eq!(home.ok(&["pages"]), format!("[0] {}\n", site.url("/free")));
    }
    spin("setTimeout(() => { for (;;); }, 50)");
    home.ok(&["page", "close"]);
    spin("setTimeout(() => { for (;;); }, 50)");
    assert_eq!(home.ok(&["stop"]), "Browser session closed");
}

#[test_on(bridge, chromedriver, firefox)]
fn a_killed_service_leaves_nothing_and_the_next_command_brings_the_session_back(endpoint: Endpoint) {
    for reaping in ["auto", "portable"] {
        let (home, site) = (Home::on(endpoint).env("VIBIUM_POOL_REAPING", reaping), login::site());
        login::log_in(&home, &site, "default");
        let (service, browser, scratch) = (home.service_pid(), browser_processes(&home), home.scratch_dirs());
        browser.iter().for_each(|process| signal(process.pid, SIGSTOP));
        signal(service, SIGKILL);
        eventually("no process of the browser runs", || !browser.iter().any(Process::is_running));
        assert!(!scratch[0].exists());
        assert_eq!(home.session("default")["state"], "asleep");

        let reply = home.json(&["text", "h1"]);
        assert_eq!(reply["result"], "Welcome, default");
        recovery_notice(&reply);
        let browser = browser_processes(&home);
        home.ok(&["stop"]);
        assert!(!browser.iter().any(Process::is_running), "{reaping}: {:?}", home.processes());
    }
}

#[test_on(bridge, chromedriver, firefox)]
fn sigterm_takes_a_last_checkpoint_and_stop_ends_a_session_without_a_service(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), login::site());
    login::log_in(&home, &site, "default");
    let everything = home.processes();
    let service = home.service_pid();
    home.ok(&["eval", "sessionStorage.last = 'word'"]);
    signal(service, SIGTERM);
    eventually("the service has left", || {
        !everything.iter().any(|process| process.pid == service && process.is_running())
    });
    assert!(!everything.iter().any(Process::is_running));
    assert_eq!(home.ok(&["eval", "sessionStorage.last"]), "word");

    signal(home.service_pid(), SIGKILL);
    assert_eq!(home.ok(&["daemon", "stop"]), "Daemon stopped.");
    assert_eq!(home.stored_files(), Vec::<std::path::PathBuf>::new());
    assert_contains(&home.ok(&["daemon", "start"]), "Daemon started (pid ");
    home.ok(&["go", &site.url("/")]);
    assert_eq!(login::whoami(&home, "default"), "nobody");
}

#[test_on(bridge, chromedriver, firefox)]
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

#[test_on(bridge)]
fn a_killed_client_cancels_its_command(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), Site::page("<script>fetch('/loaded')</script>"));
    let waiting = home.spawn(&["click", &site.url("/"), "button", "--timeout", "5m"]);
    eventually("the command is under way", || !site.requests("/loaded").is_empty());
    drop(waiting);
    let add = "document.body.innerHTML = '<button onclick=\"this.remove()\">Late</button>'; new Promise((done) => setTimeout(done, 500))";
    home.ok(&["eval", add, "--timeout", "10s"]);
    assert_eq!(home.ok(&["count", "button"]), "1");
}

#[test_on(bridge, chromedriver, firefox)]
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

#[test_on(bridge, chromedriver, firefox)]
fn closing_the_last_window_ends_the_session(endpoint: Endpoint) {
    let display = crate::support::Display::start();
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
