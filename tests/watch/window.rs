//! `show` and `hide`.

use crate::support::{Display, Endpoint, Home, Running, assert_contains, each, eventually, login, test_on};

#[test_on(bridge, extended(chromedriver, firefox))]
fn a_session_moves_into_a_window_and_back_with_its_login_and_tabs(endpoint: Endpoint) {
    let ((display, _), site) = (Display::with_terminal(), login::site());
    let home = Home::on(endpoint).env("DISPLAY", &display.name).env("VIBIUM_HEADLESS", "1");
    login::log_in(&home, &site, "default");
    home.ok(&["page", "new", &site.url("/second")]);
    let (pages, window) =
        (home.ok(&["pages"]), || display.xdotool(&["search", "--onlyvisible", "--name", "/second"]));
    let is_as_before = || {
        assert_eq!((home.ok(&["pages"]), login::whoami(&home, "default")), (pages.clone(), "default".into()))
    };

    assert_contains(&home.ok(&["show"]), "Lost: form contents, history, script state");
    eventually("it has a window", || window().is_some());
    is_as_before();
    assert_eq!(home.ok(&["show"]), "The session is already in a window");

    assert_contains(&home.ok(&["hide"]), "now headless");
    assert_eq!(window(), None);
    is_as_before();
}

#[test]
fn closing_a_shown_window_keeps_the_session() {
    let ((display, _), site) = (Display::with_terminal(), login::site());
    let home = Home::new();
    login::log_in(&home, &site, "default");
    assert_eq!(Running::start(home.command(&["show"]).env("DISPLAY", &display.name)).wait().code, 0);
    eventually("the window has the keyboard", || {
        display.xdotool(&["getactivewindow", "getwindowname"]).is_some_and(|name| name.starts_with("/home"))
    });
    display.xdotool(&["key", "alt+F4"]).unwrap();
    eventually("it sleeps", || home.session("default")["state"] == "asleep");
    assert_eq!(home.ok(&["text", "h1"]), "Welcome, default");
}

#[test]
fn a_session_that_cannot_get_a_window_says_why_and_loses_nothing() {
    let (home, site) = (Home::new(), login::site());
    login::log_in(&home, &site, "default");
    home.ok(&["--session", "guest", "start", "--join", "default"]);
    home.ok(&["eval", "window.draft = 'unsent'"]);
    each(
        [
            ("default", "", "there is no display"),
            ("guest", ":4321", "show or hide that one"),
            ("default", ":4321", "display :4321 does not answer"),
        ],
        |(session, display, words)| {
            let refused =
                Running::start(home.command(&["--session", session, "show"]).env("DISPLAY", display)).wait();
            assert_eq!(refused.code, 1);
            assert_contains(&refused.stderr.to_lowercase(), words);
            assert_eq!(home.ok(&["eval", "window.draft"]), "unsent");
        },
    );
}
