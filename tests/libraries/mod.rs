//! Vibium's published client libraries, unchanged, on `vibium pipe`.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::support::{
    Endpoint, Home, LOOPBACK_ONLY, Running, Site, assert_contains, each, eventually, processes, test_on,
};

fn run_script(endpoint: Endpoint, script: &str) {
    Home::on(endpoint).assert_script_passes(&format!("libraries/{script}"), &Site::new());
}

#[test_on(bridge, extended(chromedriver))]
fn elements_are_found_read_and_acted_on(endpoint: Endpoint) {
    run_script(endpoint, "elements.js");
}

#[test_on(bridge)]
fn names_and_roles_are_those_of_chromes_accessibility_tree(endpoint: Endpoint) {
    // The switch gives every element a `computedName` and a `computedRole`.
    let switches = format!("{LOOPBACK_ONLY} --enable-blink-features=ComputedAccessibilityInfo");
    Home::on(endpoint)
        .env("VIBIUM_CHROME_ARGS", &switches)
        .assert_script_passes("libraries/names.js", &Site::new());
}

#[test_on(bridge, extended(chromedriver))]
fn pages_navigate_evaluate_and_emulate(endpoint: Endpoint) {
    run_script(endpoint, "pages.js");
}

#[test_on(bridge, extended(chromedriver))]
fn dialogs_downloads_popups_and_recordings(endpoint: Endpoint) {
    run_script(endpoint, "events.js");
}

#[test_on(bridge, extended(chromedriver))]
fn contexts_keep_their_state_apart(endpoint: Endpoint) {
    run_script(endpoint, "contexts.js");
}

#[test_on(bridge, extended(chromedriver))]
fn requests_are_watched_and_intercepted(endpoint: Endpoint) {
    run_script(endpoint, "network.js");
}

#[test_on(bridge, extended(chromedriver))]
fn the_sync_javascript_library_works(endpoint: Endpoint) {
    run_script(endpoint, "sync.js");
}

#[test_on(bridge, extended(chromedriver))]
fn both_python_libraries_work(endpoint: Endpoint) {
    run_script(endpoint, "library.py");
}

#[test_on(bridge, chromedriver)]
fn the_browser_goes_with_its_script(endpoint: Endpoint) {
    let (home, site) = (Home::on(endpoint), Site::new());
    each([false, true], |is_killed| {
        let mut script =
            Running::start(home.client_script("libraries/forgetful.js", &site).stdin(Stdio::piped()));
        let mut started = String::new();
        BufReader::new(script.child().stdout.as_mut().unwrap()).read_line(&mut started).unwrap();
        assert_eq!(started, "started\n");
        let listed = home.json(&["sessions"])["data"][0].take();
        assert!(listed["name"].as_str().unwrap().starts_with("pipe-"), "{listed}");
        let browser = processes::tree(listed["pid"].as_i64().unwrap() as i32);
        if is_killed {
            processes::signal(script.pid(), processes::SIGKILL);
        }
        drop(script.child().stdin.take());
        script.child().wait().unwrap();
        let ended = Instant::now();
        eventually("the browser is gone", || browser.iter().all(|process| !process.is_running()));
        assert!(ended.elapsed() < Duration::from_secs(2), "it took {:?}", ended.elapsed());
        eventually("the session is gone", || home.json(&["sessions"])["data"] == json!([]));
    });
}

#[test_on(bridge, chromedriver)]
fn the_protocol_can_be_spoken_by_hand(endpoint: Endpoint) {
    let home = Home::on(endpoint);
    let mut pipe = Running::start(home.command(&["pipe", "--headless"]).stdin(Stdio::piped()));
    let (mut input, output) = (pipe.child().stdin.take().unwrap(), pipe.child().stdout.take().unwrap());
    let mut messages = BufReader::new(output).lines().map(|line| line.unwrap().parse::<Value>().unwrap());
    let ready = json!({"method": "vibium:lifecycle.ready", "params": {"version": "26.8.21"}});
    assert!(messages.any(|message| message == ready));
    let mut ask = |line: &str| {
        writeln!(input, "{line}").unwrap();
        messages.find(|message| message["type"] != "event").unwrap()
    };

    home.case("what is not JSON is an invalid argument", || {
        assert_eq!(ask("{nonsense")["error"], "invalid argument");
    });

    home.case("an unknown method is an unknown command", || {
        assert_eq!(ask(r#"{"id":1,"method":"vibium:page.fly"}"#)["error"], "unknown command");
    });

    home.case("missing parameters are an error", || {
        assert_eq!(ask(r#"{"id":2,"method":"vibium:element.click"}"#)["error"], "error");
    });

    home.case("a BiDi command passes through with its error", || {
        let activate = r#"{"id":3,"method":"browsingContext.activate","params":{"context":"none"}}"#;
        assert_eq!(ask(activate)["error"], "no such frame");
    });

    home.case("a result comes with its command's id", || {
        let sum = ask(r#"{"id":4,"method":"vibium:page.eval","params":{"expression":"1 + 1"}}"#);
        assert_eq!(sum, json!({"id": 4, "type": "success", "result": {"value": 2}}));
    });

    home.case("a crash of the browser ends the pipe", || {
        // A new browser would have other ids than those that the script holds.
        processes::signal(
            home.json(&["sessions"])["data"][0]["pid"].as_i64().unwrap() as i32,
            processes::SIGKILL,
        );
        messages.for_each(drop);
        assert!(pipe.child().try_wait().unwrap().is_none(), "a library's `stop` waits for the exit");
        drop(input);
        let output = pipe.wait();
        assert_eq!(output.code, 1);
        assert_contains(&output.stderr, "the browser is gone");
    });

    home.case("browser.stop ends the pipe with success", || {
        let stopped = home.run_with_input(&["pipe"], "{\"id\":1,\"method\":\"vibium:browser.stop\"}\n");
        assert_eq!(stopped.code, 0, "{stopped:?}");
    });
}
