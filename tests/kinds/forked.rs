//! Forked sessions: a copy of another's login.

use crate::support::{Endpoint, Home, Running, assert_contains, each, login, test_on};

#[test_on(bridge, extended(chromedriver, firefox))]
fn a_fork_begins_with_the_login_and_then_goes_its_own_way(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), login::site());
    login::log_in(&home, &site, "base");
    // No checkpoint is waited for: the copy is of the browser as it is.
    home.of("base", &["eval", "localStorage.token = 'local', sessionStorage.token = 'session'"]);
    each([("forked", &[][..]), ("light", &["--light"])], |(kind, flags)| {
        assert_eq!(
            home.told(kind, &[&["start", "--fork", "base"], flags].concat()).matches("checkpoint").count(),
            0
        );
        assert_eq!(
            (&home.session(kind)["kind"], &home.session(kind)["parent"]),
            (&kind.into(), &"base".into())
        );
        assert_eq!(home.of(kind, &["pages"]), "[0] about:blank\n");
        if endpoint == Endpoint::Bridge {
            assert_eq!(home.of(kind, &["eval", "history.length"]), "1");
            assert!(!home.of(kind, &["requests"]).contains("robots.txt"));
        }
        home.of(kind, &["go", &site.url("/")]);
        assert_eq!(home.of(kind, &["text", "h1"]), "Welcome, base");
        assert_eq!(home.of(kind, &["eval", "localStorage.token + sessionStorage.token"]), "localsession");
        home.of(kind, &["batch", "cookies clear", "eval localStorage.clear()"]);
        assert_eq!(login::whoami(&home, "base"), "base");
        assert_eq!(home.of("base", &["eval", "localStorage.token"]), "local");
        home.of(kind, &["stop"]);
    });
}

#[test]
fn many_tests_run_on_one_login() {
    let (home, site) = (Home::new(), login::site());
    login::log_in(&home, &site, "base");
    let steps = [format!("go {}", site.url("/")), "text h1".into()];
    let test = |flags: &[&str]| {
        let mut command = home.command(&[flags, &["batch", &steps[0], &steps[1]]].concat());
        Running::start(command.env("VIBIUM_FORK", "base").env("VIBIUM_LIGHT", "1"))
    };

    home.case("as sessions or as single commands", || {
        for running in [test(&["--session", "a"]), test(&["--session", "b"]), test(&["--oneshot"])] {
            assert_contains(&running.wait().stdout, "Welcome, base");
        }
    });

    home.case("the source itself ignores the variable, but not for a single command", || {
        home.of("base", &["eval", "window.own = 'tab'"]);
        assert_contains(&test(&["--session", "base", "--oneshot"]).wait().stdout, "Welcome, base");
        let own =
            Running::start(home.command(&["--session", "base", "eval", "own"]).env("VIBIUM_FORK", "base"));
        assert_eq!(own.wait().stdout, "tab");
    });

    home.case("a fork outlives its source, and a crash", || {
        home.of("base", &["stop"]);
        home.crash(&["a", "b"]);
        assert_contains(&test(&["--session", "a"]).wait().stdout, "Welcome, base");
        assert_contains(&test(&["--session", "c"]).wait().stderr, "there is no session \"base\"");
    });
}

#[test]
fn a_persistent_session_can_be_forked_after_its_stop() {
    let (home, site) = (Home::new(), login::site());
    home.of("kept", &["start", "--persist"]);
    home.of("kept", &["batch", &format!("go {}", site.url("/")), "cookies user ann"]);
    home.of("kept", &["stop"]);
    home.of("copy", &["--fork", "kept", "go", &site.url("/")]);
    assert_eq!(home.of("copy", &["text", "h1"]), "Welcome, ann");
    home.ok(&["sessions", "remove", "kept"]);
}
