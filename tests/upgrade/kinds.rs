//! Each kind of session, and each endpoint.

use serde_json::json;

use crate::kinds::owner::OwnersChrome;
use crate::support::processes::{SIGKILL, signal};
use crate::support::{Endpoint, Home, assert_contains, eventually, login, test_on};

#[test]
fn sessions_that_share_a_browser_each_keep_their_own() {
    let (site, home) = (login::site(), Home::new());
    for name in ["one", "two"] {
        home.of(name, &["start", "--light"]);
        login::log_in(&home, &site, name);
    }
    home.of("guest", &["go", &site.url("/guest"), "--join", "one"]);
    home.of("two", &["page", "new", "--isolated", &site.url("/isolated")]);
    let names = ["guest", "one", "two"];
    let pages = names.map(|name| {
        home.of(name, &["fill", "input", name]);
        home.of(name, &["pages"])
    });
    let browser = home.browser_pid("one");

    assert_eq!(home.json(&["service", "upgrade"])["data"]["kept"], json!(["one", "two", "guest"]));

    assert_eq!(names.map(|name| home.of(name, &["value", "input"])), names);
    assert_eq!(names.map(|name| home.of(name, &["pages"])), pages);
    assert_eq!(names.map(|name| login::whoami(&home, name)), ["one", "one", "nobody"]);
    home.case("a new light session gets a seat in the same browser", || {
        home.of("three", &["start", "--light"]);
        assert_eq!(home.browser_pid("three"), browser);
    });
    home.case("one can leave without the others", || {
        home.of("guest", &["stop"]);
        assert_eq!(home.of("one", &["value", "input"]), "one");
    });
    home.case("each comes back as itself from a crash", || {
        signal(browser, SIGKILL);
        assert_eq!(["one", "two"].map(|name| login::whoami(&home, name)), ["one", "nobody"]);
        home.of("two", &["page", "switch", "0"]);
        assert_eq!(login::whoami(&home, "two"), "two");
    });
}

#[test]
fn a_tab_that_is_stuck_holds_up_no_session_of_its_browser() {
    let (site, home) = (login::site(), Home::new());
    ["stuck", "free"].iter().for_each(|name| _ = home.of(name, &["go", &site.url("/"), "--light"]));
    let settings = [
        "viewport 700 500",
        "media --media print",
        "init-script 'window.runs = 1'",
        "route '**/api' --abort",
    ];
    home.of(
        "stuck",
        &[&["batch"], &settings[..], &["eval 'void setTimeout(() => confirm(`Sure?`))'"]].concat(),
    );
    eventually("the dialog is open", || home.json(&["--session", "stuck", "title"])["code"] == "dialog_open");
    assert_contains(&home.ok(&["service", "upgrade"]), "Still running: free, stuck");
    home.of("free", &["go", &site.url("/next")]);
    home.of("stuck", &["batch", "dialog accept", "reload"]);
    assert_eq!(
        home.of("stuck", &["eval", "[runs, innerWidth, matchMedia('print').matches].join()"]),
        "1,700,true"
    );
}

#[test]
fn a_fence_and_a_passkey_stay_in_force() {
    let (site, home) = (login::site(), Home::new());
    home.ok(&["go", &site.other_url("/a"), "--allowed-domains", "localhost"]);
    home.ok(&["passkey", "enable"]);
    let create = "navigator.credentials.create({publicKey: {challenge: new Uint8Array(16), rp: {name: 'a'}, \
        user: {id: new Uint8Array(1), name: 'ann', displayName: 'Ann'}, pubKeyCredParams: [{type: 'public-key', alg: -7}], \
        authenticatorSelection: {residentKey: 'required'}}}).then((it) => it.id)";
    let id = home.ok(&["eval", create]);
    home.ok(&["service", "upgrade"]);
    assert_eq!(home.json(&["go", &site.url("/outside")])["code"], "not_allowed");
    home.ok(&["page", "new", &site.other_url("/b")]);
    let get = "navigator.credentials.get({publicKey: {challenge: new Uint8Array(16)}}).then((it) => it.id)";
    assert_eq!(home.ok(&["eval", get]), id);
}

#[test]
fn an_attached_session_takes_its_tab_back() {
    let (site, home) = (login::site(), Home::new());
    let chrome = OwnersChrome::with_port(&home, &site.url("/mine"));
    home.ok(&["go", &site.url("/a"), "--cdp", &chrome.port()]);
    home.ok(&["fill", "input", "draft"]);
    assert_contains(&home.ok(&["service", "upgrade"]), "Still running: default");
    assert_eq!(home.ok(&["value", "input"]), "draft");
    assert_eq!(chrome.tabs(), [site.url("/a"), site.url("/mine")]);
}

#[test_on(chromedriver, extended(firefox))]
fn a_browser_that_cannot_be_handed_over_comes_back_from_its_checkpoint(endpoint: Endpoint) {
    let (site, home) = (login::site(), Home::on(endpoint));
    login::log_in(&home, &site, "default");
    assert_contains(&home.ok(&["service", "upgrade"]), "Coming back from a checkpoint: default");
    let greeting = home.run(&["text", "h1"]);
    assert_eq!(greeting.stdout, "Welcome, default");
    assert_contains(&greeting.stderr, "this session's browser could not go on running");
}

#[test]
fn a_killed_service_still_leaves_no_process_of_a_browser_that_it_inherited() {
    let home = Home::new();
    home.ok(&["start"]);
    home.ok(&["service", "upgrade"]);
    let scratch = home.scratch_dirs();
    signal(home.service_pid(), SIGKILL);
    eventually("nothing is left", || home.processes().is_empty() && !scratch[0].exists());
}
