//! Sessions are kept apart, and none waits for another.

use std::sync::{Mutex, mpsc};

use crate::support::{Endpoint, Home, Running, Site, assert_contains, eventually, login, test_on};

#[test_on(bridge, extended(chromedriver, firefox))]
fn a_login_holds_in_one_session_and_not_in_another(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), login::site());

    home.case("the core loop logs in", || {
        assert_eq!(home.ok(&["go", &site.url("/login")]), format!("Navigated to {}", site.url("/login")));
        assert_contains(&home.ok(&["map"]), "@e1 [input type=\"email\"] \"Email\"");
        home.ok(&["fill", "@e1", "ann@example.test"]);
        assert_eq!(home.ok(&["find", "role", "button", "--name", "Sign in"]), "@e1 [button] \"Sign in\"");
        home.ok(&["click", "@e1"]);
        home.ok(&["wait", "text", "Welcome, ann"]);
        home.ok(&["screenshot", "-o", "shot.png"]);
        assert!(std::fs::read(home.path("shot.png")).unwrap().starts_with(b"\x89PNG"));
    });

    home.case("another session has its own browser, and is not logged in", || {
        home.ok(&["--session", "other", "navigate", &site.url("/")]);
        assert_eq!(
            Running::start(home.command(&["text", "h1"]).env("VIBIUM_SESSION", "other")).wait().stdout,
            "Welcome, nobody"
        );
        assert_eq!(home.ok(&["text", "h1"]), "Welcome, ann");
        assert_ne!(home.browser_pid("default"), home.browser_pid("other"));
    });

    home.case("sessions lists each with its memory", || {
        let table = home.ok(&["sessions"]);
        assert_eq!(
            table.lines().next().unwrap().split_whitespace().collect::<Vec<_>>(),
            ["NAME", "STATE", "PID", "PAGES", "IDLE", "MEMORY", "KIND"]
        );
        assert!(home.session("other")["memory_bytes"].as_u64().unwrap() > 10 << 20, "{table}");
    });
}

#[test_on(bridge, extended(chromedriver, firefox))]
fn a_stuck_command_holds_up_only_the_actions_of_its_own_session(endpoint: Endpoint) {
    let (release, released) = mpsc::channel::<()>();
    let released = Mutex::new(released);
    let site = Site::with(move |request| {
        let _ = (request.path == "/never").then(|| released.lock().unwrap().recv());
        login::route(request)
    });
    let home = Home::on(endpoint);
    home.ok(&["go", &site.url("/")]);
    let stuck = home.spawn(&["eval", "fetch('/never')", "--timeout", "5m"]);
    eventually("the command is under way", || !site.requests("/never").is_empty());

    home.case("another session works", || {
        assert_eq!(home.ok(&["--session", "other", "eval", "1 + 1"]), "2");
    });

    home.case("a wait works", || {
        home.ok(&["wait", "text", "Welcome"]);
    });

    home.case("the next command says what it waits for", || {
        assert_contains(&home.fails(&["title", "--timeout", "200"]), "waiting for an earlier command");
    });

    home.case("stop ends it", || {
        assert_eq!(home.ok(&["stop"]), "Browser session closed");
        assert_contains(&stuck.wait().stderr, "the session was ended");
    });

    drop(release);
}
