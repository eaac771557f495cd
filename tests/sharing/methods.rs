//! The methods and flags of `pipe` that the 26.8.21 libraries do not use.

use serde_json::json;

use super::pipe::Pipe;
use crate::support::{Home, Response, Site, assert_contains};

#[test]
fn a_pipe_serves_the_methods_of_newer_libraries() {
    let home = Home::new();
    let mut pipe = Pipe::start_with(
        &home,
        &["--browser-arg", "--user-agent=Ann's own", "--browser-arg=--js-flags=--expose-gc"],
    );
    pipe.ask("page.setContent", json!({"html": "<input type=checkbox>"}));

    home.case("element.set, unset and isSet", || {
        let steps = [
            ("set", None, true),
            ("set", Some(false), false),
            ("set", Some(true), true),
            ("unset", None, false),
        ];
        for (method, value, checked) in steps {
            pipe.ask(&format!("element.{method}"), json!({"selector": "input", "value": value}));
            assert_eq!(pipe.ask("element.isSet", json!({"selector": "input"})), json!({"checked": checked}));
        }
    });

    home.case("--browser-arg reaches Chrome", || {
        let seen = pipe.ask("page.eval", json!({"expression": "[navigator.userAgent, typeof gc]"}));
        assert_eq!(seen["value"], json!(["Ann's own", "function"]));
    });

    home.case("touch.swipe", || {
        let listen = "addEventListener('touchend', (event) => window.end = event.changedTouches[0].clientY)";
        pipe.ask("page.eval", json!({"expression": listen}));
        pipe.ask("touch.swipe", json!({"x1": 90, "y1": 150, "x2": 90, "y2": 100}));
        assert_eq!(pipe.ask("page.eval", json!({"expression": "end"}))["value"], 100);
    });
}

#[test]
fn a_pipe_with_no_browser_starts_nothing_and_says_so() {
    let home = Home::new();
    let mut pipe = Pipe::start_with(&home, &["--no-browser"]);
    pipe.send("page.title", json!({}));
    assert_contains(pipe.read()["message"].as_str().unwrap(), "--no-browser");
    assert_eq!(pipe.ask("browser.stop", json!({})), json!({}));
    assert_ne!(home.run(&["service", "status"]).code, 0);
}

#[test]
fn a_pipes_capabilities_go_to_the_remote_end() {
    let (home, site) = (Home::new(), Site::with(|_| Some(Response::html("").status(401))));
    let caps = r#"{"cloud:options":{"name":"nightly"}}"#;
    home.fails(&["pipe", "--connect", &site.url("/hub"), "--connect-caps", caps]);
    assert_contains(&site.requests("/hub/session")[0].body, r#""cloud:options":{"name":"nightly"}"#);
    assert_contains(&home.fails(&["pipe", "--connect-caps", caps]), "give --connect too");
    assert_contains(&home.fails(&["pipe", "--connect-caps", "[]"]), "use a JSON object");
}
