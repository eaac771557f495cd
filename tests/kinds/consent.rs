//! `--auto-connect`, with a real window in which the browser asks its owner.

use std::io::{BufRead, BufReader};

use super::owner::OwnersChrome;
use crate::support::{Display, Home, Running, Site, assert_contains, eventually, login};

const PROFILE: &str = ".config/chromium";
/// How far from the left of the screen the buttons are.
const CANCEL: &str = "570";
const ALLOW: &str = "670";

fn everyday_chrome(home: &Home, site: &Site, allows_debugging: bool) -> OwnersChrome {
    std::fs::create_dir_all(home.path(PROFILE)).unwrap();
    let state = serde_json::json!({"devtools": {"remote_debugging": {"user-enabled": allows_debugging}}});
    std::fs::write(home.path(PROFILE).join("Local State"), state.to_string()).unwrap();
    let chrome = OwnersChrome::start(
        home,
        PROFILE,
        &["--window-position=0,0", "--window-size=1000,700", &site.url("/mine")],
    );
    eventually("the owner's tab has loaded", || !site.requests("/mine").is_empty());
    chrome
}

/// Waits until `command` has said that it waits, and presses a button of the browser's question until the command ends.
fn answer(display: &Display, mut command: Running, button: &str) -> Running {
    let mut told = String::new();
    BufReader::new(command.child().stderr.as_mut().unwrap()).read_line(&mut told).unwrap();
    assert_contains(&told, "click Allow");
    eventually("the browser has taken the answer", || {
        press(display, button);
        // It also ignores clicks that follow one another closely.
        std::thread::sleep(std::time::Duration::from_millis(700));
        command.child().try_wait().unwrap().is_some()
    });
    command
}

/// The question has a fixed width, and its height depends on the font. It ignores clicks beside its buttons.
fn press(display: &Display, column: &str) {
    for row in ["260", "285", "310", "335"] {
        display.xdotool(&["mousemove", column, row, "click", "1"]).unwrap();
    }
}

#[test]
fn the_owner_is_asked_once_for_all_sessions() {
    let (site, (display, _)) = (login::site(), Display::with_terminal());
    let home = Home::new().env("DISPLAY", &display.name);
    let chrome = everyday_chrome(&home, &site, true);
    let port = chrome.port();
    home.ok(&["service", "start"]);

    let refused = answer(&display, home.spawn(&["--auto-connect", "start"]), CANCEL).wait();
    assert_contains(&refused.stderr, "was not allowed");
    assert_contains(&home.fails(&["--auto-connect", "--timeout", "1s", "start"]), "click Allow");
    let allowed = answer(&display, home.spawn(&["--auto-connect", "start"]), ALLOW).wait();
    assert_eq!((allowed.stdout.as_str(), allowed.stderr.as_str()), ("Attached to your browser", ""));

    assert_contains(&home.ok(&["pages", "--all"]), "/mine");
    home.of("second", &["--auto-connect", "go", &site.url("/second")]);
    home.of("second", &["stop"]);
    home.ok(&["stop"]);
    home.of("later", &["--cdp", &port, "go", &site.url("/later")]);
}

#[test]
fn where_remote_debugging_is_off_the_error_says_how_to_turn_it_on() {
    let (site, display) = (login::site(), Display::start());
    let home = Home::new().env("DISPLAY", &display.name);
    let _chrome = everyday_chrome(&home, &site, false);
    let error = home.fails(&["--auto-connect", "start"]);
    assert_contains(&error, "remote debugging is off");
    assert_contains(&error, "chrome://inspect");
    let profile = home.path(PROFILE).display().to_string();
    assert_contains(&home.fails(&["--user-data-dir", &profile, "start"]), "your everyday browser's");
}
