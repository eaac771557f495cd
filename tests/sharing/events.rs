//! Readers of one session's events.

use std::sync::{Mutex, mpsc};

use serde_json::json;

use super::pipe::{Pipe, only_session};
use crate::support::{Browser, Endpoint, Home, Response, assert_contains, eventually, processes, test_on};

#[test_on(bridge, chromedriver)]
fn a_client_that_polls_takes_no_notice_from_anothers_click(endpoint: Endpoint) {
    let (release, released) = mpsc::channel();
    let released = Mutex::new(released);
    let browser = Browser::with(endpoint, move |request| match request.path.as_str() {
        "/next" => Some(Response::html(
            "<script>fetch('/hold').then(() => document.body.append('Done'))</script><body>",
        )),
        "/hold" => released.lock().unwrap().recv().ok().map(|()| Response::html("")),
        _ => None,
    });
    browser.show("<a href=/next>Next</a>");
    let click = browser.spawn(&["click", "a", "--until-text", "Done"]);
    eventually("the poller sees the next page's request", || browser.ok(&["requests"]).contains("/hold"));
    browser.ok(&["pages"]);
    release.send(()).unwrap();
    assert_contains(&click.wait().stderr, &format!("navigated to {}", browser.site.url("/next")));
}

#[test]
fn a_pipe_client_that_stops_reading_cannot_grow_the_service_and_is_told_what_it_missed() {
    const MEGABYTES: usize = 100;
    let home = Home::new();
    let mut pipe = Pipe::start(&home);
    let (session, service) = (only_session(&home), home.service_pid());
    let memory =
        || processes::tree(service).iter().find(|it| it.pid == service).unwrap().memory_mib("Anonymous");
    let before = memory();
    // Each message comes with its text twice: by itself, and as an argument.
    for _ in 0..MEGABYTES / 2 {
        home.ok(&[
            "--session",
            &session,
            "eval",
            "for (let n = 0; n < 10; n++) console.log('x'.repeat(1e5))",
        ]);
    }
    let grown = memory() - before;
    assert!(grown < 50.0, "the service grew by {grown} MiB");

    let id = pipe.send("page.eval", json!({"expression": "1"}));
    let (mut logged, mut missed) = (0, 0);
    for message in std::iter::repeat_with(|| pipe.read()).take_while(|message| message["id"] != id) {
        logged += u64::from(message["method"] == "log.entryAdded");
        if message["method"] == "vibium:events.missed" {
            missed += message["params"]["count"].as_u64().unwrap();
        }
    }
    assert!(missed > 0);
    assert_eq!(logged + missed, MEGABYTES as u64 * 5);
}
