//! What being watched gives and costs. The viewer takes pictures as the page does, and does not draw them.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use serde_json::json;

use crate::commands::opened;
use crate::report::{Report, median, time};
use crate::support::{Site, Viewer, Watch, processes};
use crate::tools::{Kind, Tool};

const ANIMATE: &str = "void (moving = document.body.animate({ marginLeft: ['0', '400px'] }, { duration: 2000, iterations: Infinity }))";
const COUNTING_TIME: Duration = Duration::from_secs(5);
const STALL_TIME: Duration = Duration::from_secs(15);
const QUIET: Duration = Duration::from_millis(300);
const ROUNDS: usize = 21;

/// How often the agent's commands are timed with a viewer, and without.
const TURNS: usize = 8;

pub fn run(site: &Site, report: &mut Report) {
    let url = site.url("/");
    let tool = &opened(&[Kind::Ours], &url)[0];
    let mut watch = Watch::start(&tool.home);
    pictures(tool, &watch, report);
    key_to_picture(tool, &watch, report);
    slowdown(tool, &watch, &url, report);

    tool.run(&["eval", ANIMATE]);
    let ours = [tool.home.service_pid(), watch.pid()];
    let memory = || ours.iter().map(|&pid| own_memory(pid)).sum::<f64>();
    let mut viewer = looking(&watch);
    count_pictures(&mut viewer);
    let before = memory();
    std::thread::sleep(STALL_TIME);
    report.at_most(
        "a viewer that reads nothing for 15 s: growth of the service and the view, MiB:",
        memory() - before,
        0.5,
    );
}

fn own_memory(pid: i32) -> f64 {
    processes::tree(pid).iter().find(|process| process.pid == pid).unwrap().memory_mib("Anonymous")
}

fn looking(watch: &Watch) -> Viewer {
    let mut viewer = Viewer::connect(&watch.url);
    viewer.open("default");
    viewer.next("picture");
    viewer
}

fn count_pictures(viewer: &mut Viewer) -> f64 {
    let end = Instant::now() + COUNTING_TIME;
    let messages = std::iter::from_fn(|| viewer.read(end.saturating_duration_since(Instant::now())));
    messages.filter(|message| message["type"] == "picture").count() as f64
}

fn drain(viewer: &mut Viewer) {
    while viewer.read(QUIET).is_some() {}
}

fn pictures(tool: &Tool, watch: &Watch, report: &mut Report) {
    let mut viewer = looking(watch);
    drain(&mut viewer);
    report.at_most("pictures in 5 s of a still page:", count_pictures(&mut viewer), 0.0);
    tool.run(&["eval", ANIMATE]);
    report.at_least(
        "pictures a second of an animated page:",
        count_pictures(&mut viewer) / COUNTING_TIME.as_secs_f64(),
        15.0,
    );
    viewer.send(json!({"type": "look", "visible": false, "open": "default", "tiles": []}));
    drain(&mut viewer);
    report.at_most("pictures in 5 s of the same for a hidden viewer:", count_pictures(&mut viewer), 0.0);
    tool.run(&["eval", "moving.cancel()"]);
}

fn key_to_picture(tool: &Tool, watch: &Watch, report: &mut Report) {
    // A blinking caret would bring pictures of its own.
    tool.run(&[
        "eval",
        "document.body.style.caretColor = 'transparent', document.querySelector('#name').focus()",
    ]);
    let mut viewer = looking(watch);
    viewer.take_over("default");
    let once = |_| {
        drain(&mut viewer);
        time(|| {
            viewer.press("x");
            viewer.next("picture");
        })
    };
    report.at_most("from a key to its picture, ms:", median((0..ROUNDS).map(once).collect()), 150.0);
}

/// The commands follow one another without a pause, and the ratio is of the whole time.
fn slowdown(tool: &Tool, watch: &Watch, url: &str, report: &mut Report) {
    let work = || {
        time(|| {
            tool.run(&["go", url]);
            for round in 0..ROUNDS {
                let text = format!("Ann {round}");
                for step in [&["snapshot"][..], &["fill", "#name", &text], &["click", "#send"], &["title"]] {
                    tool.run(step);
                }
            }
        })
    };
    let (mut alone, mut watched) = (Vec::new(), Vec::new());
    for _ in 0..TURNS {
        tool.settle();
        alone.push(work());
        let (mut viewer, is_done) = (looking(watch), AtomicBool::new(false));
        drain(&mut viewer);
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while !is_done.load(Ordering::Relaxed) {
                    viewer.read(QUIET);
                }
            });
            watched.push(work());
            is_done.store(true, Ordering::Relaxed);
        });
    }
    let (watched, alone) = (median(watched), median(alone));
    report.at_most(
        &format!("85 commands: watched {watched:.0} ms, alone {alone:.0} ms; ratio"),
        watched / alone,
        1.2,
    );
}
