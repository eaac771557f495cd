//! What checkpoints cost when much is stored and little changes.

use std::time::{Duration, Instant};

use crate::report::{Report, percentile};
use crate::stalls::FILL_STORAGE;
use crate::support::{Response, Site};
use crate::tools::{Kind, Tool};

const FULL_ORIGINS: usize = 4;
const RUN_TIME: Duration = Duration::from_secs(8);

/// Each POST brings on a checkpoint.
const KEEP_CHANGING: &str =
    "void setInterval(() => fetch('/', { method: 'POST', body: localStorage.changed = Date.now() }), 500)";

pub fn run(_: &Site, report: &mut Report) {
    let page = "<!doctype html><title>Bench</title><link rel=icon href=data:,>";
    let sites: Vec<_> = (0..=FULL_ORIGINS).map(|_| Site::with(move |_| Some(Response::html(page)))).collect();
    let tool = Tool::new(Kind::Ours);
    tool.run(&["open", &sites[0].url("/")]);
    tool.run(&["eval", KEEP_CHANGING]);
    for (number, site) in sites.iter().enumerate().skip(1) {
        tool.run(&["page", "new", &site.url("/")]);
        tool.run(&["eval", &format!("{FILL_STORAGE}; void (localStorage.last = 'origin {number}')")]);
        tool.home.await_checkpoint("default", &format!("origin {number}"));
    }
    tool.settle();

    let (service, started) = (tool.home.service_pid(), Instant::now());
    let file = tool.home.state("sessions/default/checkpoint.json");
    let (written_before, mut titles, mut versions) = (written(service), Vec::new(), Vec::new());
    while started.elapsed() < RUN_TIME {
        titles.push(tool.run(&["title"]).0);
        versions.push(std::fs::read(&file).unwrap());
        versions.dedup();
    }
    let megabytes = (written(service) - written_before) as f64 / 1e6;
    assert!(versions.len() >= 8, "only {} checkpoints were written", versions.len());
    println!(
        "{} checkpoints, {} titles, the slowest {:.1} ms",
        versions.len(),
        titles.len(),
        percentile(&titles, 100)
    );
    report.at_most("written by the service, MB:", megabytes, 5.0);
    report.at_most("title on an origin that holds 5 MB; p99, ms:", percentile(&titles, 99), 20.0);
}

/// The bytes that a process has written to files, pipes and sockets.
fn written(pid: i32) -> u64 {
    let counts = std::fs::read_to_string(format!("/proc/{pid}/io")).unwrap();
    counts.lines().find_map(|line| line.strip_prefix("wchar: ")).unwrap().parse().unwrap()
}
