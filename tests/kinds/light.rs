//! Light sessions: one browser, and nothing else in common.

use crate::support::processes::{SIGKILL, SIGSTOP, signal};
use crate::support::{
    Endpoint, Home, Response, Running, Site, assert_contains, each, eventually, login, test_on,
};

fn two_light_sessions(home: &Home, url: &str) {
    for name in ["a", "b"] {
        home.of(name, &["--light", "go", url]);
    }
    assert_eq!(home.browser_pid("a"), home.browser_pid("b"));
}

#[test_on(bridge, extended(chromedriver, firefox))]
fn light_sessions_share_a_browser_and_nothing_in_it(endpoint: Endpoint) {
    let site = Site::with(|request| match request.path.as_str() {
        "/cached" => Some(Response::html("kept").header("Cache-Control", "max-age=9999")),
        "/file" => Some(Response::html("saved").header("Content-Disposition", "attachment; filename=a.txt")),
        _ => login::route(request),
    });
    let home = Home::on(endpoint);
    two_light_sessions(&home, &site.url("/"));

    home.case("cookies and storage", || {
        login::log_in(&home, &site, "a");
        home.of(
            "a",
            &[
                "eval",
                "localStorage.mine = 1, await new Promise((done) => indexedDB.open('d').onsuccess = done), 0",
            ],
        );
        assert_eq!([login::whoami(&home, "a"), login::whoami(&home, "b")], ["a", "nobody"]);
        assert_eq!(
            home.of("b", &["eval", "localStorage.length + (await indexedDB.databases()).length"]),
            "0"
        );
        assert_eq!(home.of("b", &["cookies"]), "No cookies");
        home.of("b", &["cookies", "clear"]);
        assert_eq!(login::whoami(&home, "a"), "a");
    });

    home.case("the cache", || {
        for name in ["a", "a", "b"] {
            home.of(name, &["eval", "fetch('/cached').then((answer) => answer.text())"]);
        }
        assert_eq!(site.requests("/cached").len(), 2);
    });

    home.case("the locale and a granted permission", || {
        let seen = "[(0.5).toLocaleString(), (await navigator.permissions.query({name: 'notifications'})).state].join(' ')";
        let before = home.of("b", &["eval", seen]);
        home.of("a", &["batch", "locale de-DE", "permission notifications granted", "reload"]);
        home.of("b", &["reload"]);
        assert_eq!(home.of("a", &["eval", seen]), "0,5 granted");
        assert_eq!(home.of("b", &["eval", seen]), before);
        home.of("a", &["locale", "--reset"]);
    });

    home.case("emulation and permissions", || {
        let seen = "[innerWidth, new Date().getFullYear(), (await navigator.permissions.query({name: 'geolocation'})).state].join()";
        let before = home.of("b", &["eval", seen]);
        home.of("a", &["batch", "viewport 501 400", "geolocation 1 2", "clock install", "clock set-fixed-time 2001-06-01", "reload"]);
        home.of("b", &["reload"]);
        assert_eq!(home.of("a", &["eval", seen]), "501,2001,granted");
        assert_eq!(home.of("b", &["eval", seen]), before);
    });

    home.case("the clipboard, which they share, is refused", || {
        assert_contains(&home.refusal("a", &["clipboard", "read"]), "unsupported: light sessions share");
    });

    home.case("popups, the console and requests", || {
        home.of("a", &["eval", "console.log('from a'), open('/popup'), 0"]);
        eventually("the popup is listed", || home.of("a", &["pages"]).contains("/popup"));
        assert_eq!(home.of("b", &["pages"]).lines().count(), 1);
        assert_contains(&home.of("a", &["console"]), "from a");
        assert!(!home.of("b", &["batch", "console", "requests"]).contains("from a"));
        assert!(!home.of("b", &["requests"]).contains("/popup"));
        home.of("a", &["page", "close", "1"]);
    });

    home.case("refs", || {
        home.of("a", &["map"]);
        assert_contains(&home.refusal("b", &["click", "@e2"]), "stale_ref");
    });

    home.case("dialogs", || {
        home.of("b", &["eval", "setTimeout(() => alert('hello')), 0"]);
        eventually("the dialog is open", || home.told("b", &["title"]).contains("dialog"));
        assert_eq!(home.told("a", &["fill", "input", "free"]), "");
        assert_contains(&home.refusal("a", &["dialog", "accept"]), "no_dialog");
        home.of("b", &["dialog", "accept"]);
    });

    home.case("downloads", || {
        home.of("b", &["eval", "location = '/file', 0"]);
        assert_contains(&home.of("b", &["wait", "download"]), "/sessions/b/downloads/a.txt");
        assert_contains(&home.refusal("a", &["wait", "download", "--timeout", "100"]), "none has begun");
    });

    home.case("reset", || {
        login::log_in(&home, &site, "b");
        home.of("a", &["batch", "reset", &format!("go {}", site.url("/"))]);
        assert_eq!([login::whoami(&home, "a"), login::whoami(&home, "b")], ["nobody", "b"]);
        assert_eq!(home.of("a", &["eval", "localStorage.length"]), "0");
    });
}

#[test_on(bridge, extended(chromedriver, firefox))]
fn input_and_screenshots_work_in_all_at_once(endpoint: Endpoint) {
    let (home, site) =
        (Home::on(endpoint), Site::page("<input><button onclick='document.title += `!`'>Go</button>"));
    let names = ["a", "b", "c", "d"];
    let work = |name: &str| {
        let steps = [
            format!("go {}", site.url("/")),
            format!("type input {name}"),
            "click button".into(),
            format!("screenshot -o {name}.png"),
        ];
        home.spawn(&["--session", name, "--light", "batch", &steps[0], &steps[1], &steps[2], &steps[3]])
    };
    for (name, running) in names.iter().zip(names.map(work)) {
        let output = running.wait();
        assert_eq!(output.code, 0, "{output:?}");
        assert_eq!(
            home.of(name, &["eval", "document.querySelector('input').value + document.title"]),
            format!("{name}!")
        );
        assert_eq!(home.browser_pid(name), home.browser_pid("a"));
    }
}

#[test_on(bridge)]
fn one_sessions_trouble_leaves_the_others_working(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), login::site());
    two_light_sessions(&home, &site.url("/"));
    home.of("b", &["eval", "window.kept = 'untouched'"]);

    home.case("a crashed tab", || {
        signal(home.renderer("a"), SIGKILL);
        eventually("the tab is back", || home.told("a", &["title"]).contains("a tab crashed"));
        assert_eq!(home.told("b", &["click", "button"]).matches("crashed").count(), 0);
    });

    home.case("an endless loop", || {
        home.of("a", &["eval", "setTimeout(() => { for (;;); }), 0"]);
        home.of("b", &["fill", "input", "free"]);
        home.of("a", &["stop"]);
        assert_eq!(home.of("b", &["eval", "kept"]), "untouched");
    });
}

#[test_on(bridge, extended(chromedriver, firefox))]
fn each_comes_back_as_itself(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), login::site());
    two_light_sessions(&home, &site.url("/"));
    for name in ["a", "b"] {
        login::log_in(&home, &site, name);
        home.of(name, &["eval", &format!("localStorage.own = 'stored by {name}'")]);
        home.await_checkpoint(name, "stored by");
    }
    let are_themselves = |cause: &str| {
        for name in ["a", "b"] {
            assert_contains(&home.told(name, &["title"]), cause);
            assert_eq!(home.of(name, &["text", "h1"]), format!("Welcome, {name}"));
            assert_eq!(home.of(name, &["eval", "localStorage.own"]), format!("stored by {name}"));
            assert_eq!(home.session(name)["kind"], "light");
        }
        assert_eq!(home.browser_pid("a"), home.browser_pid("b"));
    };

    home.case("after a crash", || {
        home.crash(&["a", "b"]);
        are_themselves("the browser crashed and was restarted");
    });

    home.case("after a restart of the service", || {
        home.ok(&["service", "restart"]);
        are_themselves("woken from its checkpoint");
    });
}

#[test_on(bridge)]
fn a_frozen_browser_is_replaced_for_all(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), login::site());
    two_light_sessions(&home, &site.url("/"));
    login::log_in(&home, &site, "a");
    let old = home.browser_pid("a");
    signal(old, SIGSTOP);
    eventually("the browser is replaced", || ["a", "b"].iter().all(|name| home.session(name)["pid"] != old));
    assert_eq!(login::whoami(&home, "a"), "a");
}

#[test]
fn a_setting_bounds_how_many_share_a_browser_which_goes_with_the_last() {
    let home =
        Home::with_settings("light = true\n[pool]\nspare = false\nlight_sessions = 2\nmax_browsers = 2");
    ["a", "b", "c"].iter().for_each(|name| _ = home.of(name, &["start"]));
    let pids = ["a", "b", "c"].map(|name| home.browser_pid(name));
    assert!(pids[0] == pids[1] && pids[1] != pids[2], "{pids:?}");

    home.case("the limit on browsers holds for them", || {
        home.of("d", &["start"]);
        assert_contains(&home.refusal("e", &["start", "--timeout", "200"]), "pool_full");
    });

    home.case("the browser goes with its last session", || {
        let is_running = || home.processes().iter().any(|process| process.pid == pids[0]);
        home.of("a", &["stop"]);
        assert!(is_running());
        home.of("b", &["stop"]);
        assert!(!is_running());
        ["c", "d"].iter().for_each(|name| _ = home.of(name, &["stop"]));
        assert_eq!(home.stored_files(), Vec::<std::path::PathBuf>::new());
    });
}

#[test]
fn what_a_light_session_cannot_be_is_refused() {
    let home = Home::new();
    home.of("own", &["start"]);
    let started =
        Running::start(home.command(&["--session", "light", "start"]).env("VIBIUM_LIGHT", "1")).wait();
    assert_eq!((started.code, &home.session("light")["kind"]), (0, &"light".into()));
    let rows: [(&str, &[&str], &str); 4] = [
        (
            "own",
            &["title", "--light"],
            "options_conflict: session \"own\" already runs with a browser of its own",
        ),
        (
            "light",
            &["title", "--light=false"],
            "options_conflict: session \"light\" already runs as a light session",
        ),
        (
            "new",
            &["start", "--light", "--persist"],
            "unsupported: a persistent session has a profile of its own",
        ),
        (
            "new",
            &["start", "--light", "ws://127.0.0.1:1"],
            "unsupported: a session on a remote or attached browser",
        ),
    ];
    each(rows, |(session, args, refusal)| assert_contains(&home.refusal(session, args), refusal));
}

#[test]
fn a_crash_does_not_give_their_room_to_a_session_that_waits() {
    let home = Home::with_settings("[pool]\nspare = false\nmax_browsers = 1");
    home.of("a", &["start", "--light"]);
    let _waiting = home.spawn(&["--session", "own", "start", "--timeout", "60s"]);
    eventually("the other session waits", || !home.session("own").is_null());
    home.crash(&["a"]);
}
