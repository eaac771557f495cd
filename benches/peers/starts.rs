//! Getting a clean browser: from nothing, from the spare, and by `reset`.

use crate::floor::Floor;
use crate::report::{Report, interleaved, median, time};
use crate::support::processes::Process;
use crate::support::{Site, eventually};
use crate::tools::{ALL, Kind, Tool, named};

const ROUNDS: usize = 13;

pub fn run(site: &Site, report: &mut Report) {
    let url = site.url("/");
    let tools = ALL.map(|kind| Tool::with_settings(kind, ""));
    let floor = Floor::new();
    let mut cold = interleaved(tools.len() + 1, ROUNDS, |which, round| {
        if which == tools.len() {
            let mut chrome = None;
            return Some(time(|| _ = chrome.insert(floor.launch()).run(&["go", &url])));
        }
        tools[which].plays(round).then_some(())?;
        let took = tools[which].run(&["open", &url]).0;
        tools[which].stop();
        Some(took)
    });
    let cold_floor = cold.pop().unwrap();
    let cold = named(&tools, cold);
    // The peers have no other way to a clean browser than their cold start.
    let mut against_cold = |work, ours, floor, target| {
        let times = [("ours", ours)].into_iter().chain(cold[1..].iter().copied()).collect();
        report.ratio_above(work, times, floor, target);
    };
    against_cold("first go, nothing running", cold[0].1, cold_floor, 0.7);

    let in_idle_browser = |_| {
        let mut chrome = floor.launch();
        floor.tool.settle();
        let go = chrome.run(&["go", &url]);
        floor.tool.settle();
        (go, chrome.run(&["reset"]))
    };
    let (goes, resets): (Vec<_>, Vec<_>) = (0..ROUNDS).map(in_idle_browser).unzip();
    let (go_floor, reset_floor) = (median(goes), median(resets));

    let ours = Tool::with_settings(Kind::Ours, "");
    ours.run(&["service", "start"]);
    let from_spare = |work: &[&str]| {
        eventually("the spare runs", || ours.home.processes().iter().any(Process::is_renderer));
        ours.settle();
        let took = ours.run(work).0;
        ours.run(&["--session", "new", "stop"]);
        took
    };
    against_cold(
        "go in a new session",
        median((0..ROUNDS).map(|_| from_spare(&["--session", "new", "go", &url])).collect()),
        go_floor,
        0.2,
    );
    against_cold(
        "oneshot go",
        median((0..ROUNDS).map(|_| from_spare(&["--oneshot", "go", &url])).collect()),
        go_floor,
        0.2,
    );

    let reset = |_| {
        ours.run(&["eval", &url, "localStorage.a = document.cookie = 'a=1'"]);
        ours.settle();
        ours.run(&["reset"]).0
    };
    against_cold("reset", median((0..ROUNDS).map(reset).collect()), reset_floor, 0.3);
}
