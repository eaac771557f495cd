//! Upgrades that have to wait, or cannot hand anything over.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use crate::support::processes::{SIGTERM, signal};
use crate::support::{Browser, Endpoint, Home, Running, assert_contains, checkout, eventually};

#[test]
fn the_old_service_goes_on_when_the_new_one_cannot() {
    let browser = Browser::on(Endpoint::Bridge);
    browser.show("<input>");
    browser.ok(&["fill", "input", "draft"]);
    let refused = |name: &str, args: &[&str], words: &str| {
        browser.case(name, || {
            assert_contains(&browser.fails(&[&["service", "upgrade"], args].concat()), words);
            assert_eq!(browser.ok(&["value", "input"]), "draft");
        });
    };
    refused("a program that is missing", &["--program", "nowhere"], "nowhere failed its check");
    let broken = browser.script("broken", "echo 'a library is missing' >&2; exit 127");
    refused("one that does not run", &["--program", &broken], "a library is missing");
    let later = browser.script("later", "echo 7 8");
    refused("one that reads only later handovers", &["--program", &later], "`vibium service restart`");
    let vanishing = browser.script("vanishing", "echo 1; rm \"$0\"");
    refused("one that is gone after its check", &["--program", &vanishing], "the service goes on as v");

    let settings = std::fs::read(browser.path("config.toml")).unwrap();
    std::fs::write(browser.path("config.toml"), "colour = 1").unwrap();
    refused("settings that it would refuse", &[], "unknown setting \"colour\"");
    std::fs::write(browser.path("config.toml"), settings).unwrap();

    browser.ok(&["record", "start"]);
    refused("a recording", &["--timeout", "300"], "session \"default\" is being recorded");
    browser.ok(&["record", "stop"]);

    let mut script = Running::start(browser.command(&["pipe"]).stdin(Stdio::piped()));
    BufReader::new(script.child().stdout.as_mut().unwrap()).read_line(&mut String::new()).unwrap();
    refused("a library's script", &["--timeout", "300"], "belongs to a script that is running");
}

#[test]
fn a_running_command_is_waited_for_and_holds_up_no_other() {
    let browser = Browser::on(Endpoint::Bridge);
    browser.show("<p>");
    let waiting = browser.spawn(&["wait", "fn", "(window.isWaited = true) && window.isDone"]);
    eventually("the wait has begun", || browser.eval("window.isWaited === true") == "true");
    assert_contains(
        &browser.fails(&["service", "upgrade", "--timeout", "300"]),
        "a command is still running",
    );
    let upgrade = browser.spawn(&["service", "upgrade"]);
    browser.eval("isDone = true");
    assert_eq!(waiting.wait().stderr, "");
    assert_contains(&upgrade.wait().stdout, "Still running: default");
}

#[test]
fn with_no_service_there_is_nothing_to_upgrade() {
    let home = Home::new();
    assert_eq!(home.ok(&["service", "upgrade"]), "Service is not running.");
    assert!(home.processes().is_empty());
}

#[test]
fn a_service_from_before_upgrades_is_restarted() {
    let home = Home::new();
    let mut old = Running::start(home.program("node").arg(checkout("tests/upgrade/old-service.js")));
    eventually("it listens", || {
        std::os::unix::net::UnixStream::connect(home.path("run/vibium.sock")).is_ok()
    });
    assert_contains(&home.fails(&["snapshot"]), "`vibium service upgrade` moves it to the client's version");
    let upgrade = home.spawn(&["service", "upgrade"]);
    eventually("the old service has ended", || old.child().try_wait().unwrap().is_some());
    assert_contains(&upgrade.wait().stdout, "has been restarted");
    assert_eq!(home.json(&["service", "status"])["data"]["running"], true);
}

#[test]
fn a_stop_in_the_middle_of_an_upgrade_is_carried_out() {
    let browser = Browser::on(Endpoint::Bridge);
    // A request that is held makes the handover take its time.
    browser.ok(&["route", "**/slow", "--body", "late", "--delay", "1m"]);
    browser.show("<script>fetch('/slow')</script>");
    let (service, _upgrade) = (browser.service_pid(), browser.spawn(&["service", "upgrade"]));
    let log = || std::fs::read_to_string(browser.state("service.log")).unwrap();
    eventually("the upgrade has begun", || log().contains("upgrading to"));
    signal(service, SIGTERM);
    eventually("the service has stopped in good order", || log().contains("stopped"));
}
