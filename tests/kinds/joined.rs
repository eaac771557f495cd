//! Joined sessions: another's login, and tabs of their own.

use crate::support::{Endpoint, Home, Response, Site, assert_contains, each, eventually, login, test_on};

/// Logs `host` in, and has `guest` join it on a page of its own.
fn host_and_guest(home: &Home, site: &Site, flags: &[&str]) {
    home.of("host", &[&["start"], flags].concat());
    login::log_in(home, site, "host");
    assert_eq!(home.of("guest", &["start", "--join", "host"]), "Joined session host");
    home.of("guest", &["go", &site.url("/guest")]);
}

#[test_on(bridge, extended(chromedriver, firefox))]
fn a_joined_session_has_the_live_login_and_its_own_tabs(endpoint: Endpoint) {
    let site = Site::with(|request| match request.path.as_str() {
        "/file" => Some(Response::html("saved").header("Content-Disposition", "attachment; filename=a.txt")),
        _ => login::route(request),
    });
    let home = Home::on(endpoint);
    host_and_guest(&home, &site, &[]);

    home.case("cookies and storage are the same, both ways", || {
        assert_eq!(home.of("guest", &["text", "h1"]), "Welcome, host");
        home.of("guest", &["eval", "document.cookie = 'by=guest', localStorage.by = 'guest'"]);
        eventually("the host sees both", || {
            home.of("host", &["eval", "document.cookie + localStorage.by"]) == "by=guestguest"
        });
        let row = home.session("guest");
        assert_eq!(
            (&row["kind"], &row["parent"], &row["pid"]),
            (&"joined".into(), &"host".into(), &home.session("host")["pid"])
        );
    });

    home.case("tabs and popups are each one's own", || {
        assert_eq!(home.told("host", &["title"]), "");
        home.of("guest", &["page", "new", &site.url("/second")]);
        home.of("guest", &["eval", "open('/popup'), 0"]);
        eventually("the popup is listed", || home.of("guest", &["pages"]).contains("/popup"));
        assert_eq!(home.of("host", &["pages"]), format!("[0] {}\n", site.url("/home")));
        assert!(!home.of("host", &["requests"]).contains("/second"));
        home.of("guest", &["batch", "page close 2", "page close 1"]);
    });

    home.case("so are refs and the queue", || {
        home.of("host", &["map"]);
        assert_contains(&home.refusal("guest", &["click", "@e2"]), "stale_ref");
        let _waiting = home.spawn(&["--session", "host", "click", "#never"]);
        home.of("guest", &["batch", "type input guest", "click button", "screenshot -o guest.png"]);
    });

    home.case("a dialog is its own", || {
        home.of("guest", &["eval", "setTimeout(() => alert('hello')), 0"]);
        eventually("the dialog is open", || home.told("guest", &["title"]).contains("dialog"));
        assert_contains(&home.refusal("host", &["dialog", "accept"]), "no_dialog");
        home.of("guest", &["dialog", "accept"]);
    });

    home.case("a download is its own, in the host's directory", || {
        home.of("guest", &["eval", "location = '/file', 0"]);
        assert_contains(&home.of("guest", &["wait", "download"]), "/sessions/host/downloads/a.txt");
    });

    home.case("what would change the host's pages is refused", || {
        assert_contains(&home.refusal("guest", &["reset"]), "has the login of \"host\"");
        assert_contains(&home.refusal("guest", &["viewport", "500", "400"]), "unsupported");
        home.of("host", &["locale", "de"]);
        assert_contains(&home.refusal("guest", &["locale", "--reset"]), "unsupported");
        home.of("host", &["locale", "--reset"]);
        home.of("guest", &["locale", "--reset"]);
    });

    home.case("stopping it leaves the host alone", || {
        home.of("host", &["eval", "window.kept = 'untouched'"]);
        home.of("guest", &["stop"]);
        assert_eq!(home.of("host", &["eval", "kept"]), "untouched");
        assert_eq!(login::whoami(&home, "host"), "host");
    });
}

#[test_on(bridge, extended(chromedriver, firefox))]
fn it_survives_a_crash_and_a_restart_with_its_host(endpoint: Endpoint) {
    let site = login::site();
    each([&[][..], &["--light"]], |flags| {
        let home = Home::on(endpoint);
        host_and_guest(&home, &site, flags);
        // Only the guest shows this origin, so only it can have told the checkpoint.
        home.of("guest", &["page", "new", &site.other_url("/other")]);
        home.of(
            "guest",
            &["eval", "localStorage.token = 'from the guest', sessionStorage.tab = 'of the tab'"],
        );
        home.await_checkpoint("host", "from the guest");
        home.await_checkpoint("guest", "of the tab");
        let are_back = || {
            assert_eq!(
                home.of("guest", &["eval", "localStorage.token + sessionStorage.tab"]),
                "from the guestof the tab"
            );
            assert_eq!(
                home.of("guest", &["pages"]),
                format!("[0] {}\n[1] {}\n", site.url("/guest"), site.other_url("/other"))
            );
            assert_eq!(home.of("host", &["pages"]), format!("[0] {}\n", site.url("/home")));
            assert_eq!(login::whoami(&home, "host"), "host");
        };
        home.crash(&["host", "guest"]);
        are_back();
        home.ok(&["service", "restart"]);
        are_back();
    });
}

#[test_on(bridge, extended(firefox))]
fn it_is_told_when_its_host_is_reset_or_stopped(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), login::site());
    host_and_guest(&home, &site, &[]);

    home.case("a reset resets it too", || {
        home.of("guest", &["eval", "setInterval(() => (localStorage.again = 1)), 0"]);
        home.of("host", &["reset"]);
        let told = home.told("guest", &["title"]);
        assert_eq!(told, "Notice: session \"host\" was reset, and this one with it\n");
        assert_eq!(home.of("guest", &["pages"]), "[0] about:blank\n");
        home.of("guest", &["go", &site.url("/")]);
        assert_eq!(home.of("guest", &["batch", "text h1", "eval localStorage.length"]), "Welcome, nobody\n0");
    });

    home.case("a stop ends it, even if the name is taken again", || {
        home.of("host", &["stop"]);
        assert!(home.stored_files().is_empty(), "{:?}", home.stored_files());
        home.of("host", &["start"]);
        let refusal = home.refusal("guest", &["title"]);
        assert_eq!(
            refusal,
            "session_ended: session \"host\" was stopped, and \"guest\", which had joined it, ended with it"
        );
        assert!(home.session("guest").is_null());
    });
}

#[test]
fn a_host_stays_awake_while_its_guest_works_and_wakes_for_it() {
    let (home, site) = (Home::new(), login::site());
    host_and_guest(&home, &site, &[]);
    let browser = home.browser_pid("host");
    home.of("host", &["title", "--idle-timeout", "1"]);
    eventually("the host has long been idle", || home.session("host")["idle_seconds"].as_u64() >= Some(3));
    assert_eq!(home.browser_pid("guest"), browser);
    home.of("guest", &["title", "--idle-timeout", "1"]);
    eventually("both sleep", || ["host", "guest"].iter().all(|name| home.session(name)["state"] == "asleep"));
    assert_eq!(home.of("guest", &["text", "h1"]), "Welcome, host");
}

#[test]
fn joining_a_joined_session_joins_the_one_behind_it() {
    let (home, site) = (Home::new(), login::site());
    host_and_guest(&home, &site, &[]);
    home.of("third", &["--join", "guest", "go", &site.url("/")]);
    assert_eq!(home.session("third")["parent"], "host");
    home.of("guest", &["stop"]);
    assert_eq!(home.of("third", &["--join", "guest", "text", "h1"]), "Welcome, host");
}

#[test]
fn only_a_session_that_exists_can_be_joined() {
    let home = Home::new();
    home.of("own", &["start"]);
    let rows: [(&str, &[&str], &str); 5] = [
        ("new", &["start", "--join", "nobody"], "not_running: there is no session \"nobody\""),
        ("new", &["start", "--join", "new"], "invalid_argument: session \"new\" cannot join or fork itself"),
        ("new", &["start", "--join", "own", "--fork", "own"], "invalid_argument: give --join or --fork"),
        ("new", &["start", "--join", "../x"], "invalid session name"),
        (
            "own",
            &["start", "--join", "other"],
            "options_conflict: session \"own\" already runs with a login of its own",
        ),
    ];
    each(rows, |(session, args, refusal)| assert_contains(&home.refusal(session, args), refusal));
    assert!(home.session("new").is_null());
}
