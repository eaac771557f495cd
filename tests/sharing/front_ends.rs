//! What holds for the command line holds for a library too.

use std::io::Read;

use serde_json::{Value, json};

use super::pipe::{Pipe, only_session};
use crate::support::{Home, assert_contains, each};

#[test]
fn actions_on_two_tabs_at_once_are_each_recorded_against_their_own() {
    let home = Home::new();
    let mut pipe = Pipe::start(&home);
    let tabs = ["first", "second"].map(|name| {
        let tab = pipe.ask("browser.newPage", json!({}))["context"].take();
        pipe.ask(
            "page.setContent",
            json!({"context": tab, "html": format!("<button id={name}>{name}</button>")}),
        );
        (name, tab)
    });
    pipe.ask("recording.start", json!({"path": "trace.zip", "snapshots": true, "screenshots": false}));
    for (name, tab) in &tabs {
        pipe.send("element.click", json!({"context": tab, "selector": format!("#{name}")}));
    }
    tabs.iter().for_each(|_| drop(pipe.result()));
    pipe.ask("recording.stop", json!({}));

    let mut archive = zip::ZipArchive::new(std::fs::File::open(home.path("trace.zip")).unwrap()).unwrap();
    let mut trace = String::new();
    archive.by_name("trace.trace").unwrap().read_to_string(&mut trace).unwrap();
    let lines: Vec<Value> = trace.lines().map(|line| line.parse().unwrap()).collect();
    each(tabs, |(name, tab)| {
        let step = lines.iter().find(|line| line["params"]["selector"] == format!("#{name}")).unwrap();
        let snapshots =
            lines.iter().map(|line| &line["snapshot"]).filter(|it| it["callId"] == step["callId"]);
        let pages: Vec<_> = snapshots.chain([step]).map(|it| it["pageId"].as_str().unwrap()).collect();
        assert_eq!(pages, [format!("page@{}", tab.as_str().unwrap().to_lowercase()).as_str(); 3]);
    });
}

#[test]
fn library_methods_and_batch_steps_are_counted_in_the_metrics() {
    let home = Home::new().env("VIBIUM_HEALTH_LISTEN", "127.0.0.1:0");
    let mut pipe = Pipe::start(&home);
    pipe.ask("page.title", json!({}));
    home.ok(&["--session", &only_session(&home), "batch", "url", "url"]);
    let metrics = home.health("/metrics").1;
    each([("page.title", 1), ("batch", 1), ("url", 2)], |(command, count)| {
        assert_contains(
            &metrics,
            &format!("vibium_command_duration_seconds_count{{command=\"{command}\"}} {count}\n"),
        );
    });
}

#[test]
fn a_pipe_ends_when_another_client_stops_its_session() {
    let home = Home::new();
    let mut pipe = Pipe::start(&home);
    home.ok(&["--session", &only_session(&home), "stop"]);
    assert_eq!(pipe.process.child().wait().unwrap().code(), Some(1));
}
