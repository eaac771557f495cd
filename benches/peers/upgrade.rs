//! How long `service upgrade` holds commands up.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use crate::report::{Report, median, percentile};
use crate::support::{Site, assert_contains};
use crate::tools::{Kind, Tool};

const SESSIONS: usize = 16;
const ROUNDS: usize = 7;

pub fn run(site: &Site, report: &mut Report) {
    for (kind, flags) in [("each in its own browser", &[][..]), ("light", &["--light"])] {
        let tool = Tool::new(Kind::Ours);
        let names: Vec<_> = (0..SESSIONS).map(|index| format!("s{index}")).collect();
        for name in &names {
            tool.run(&[&["--session", name, "go", &site.url("/")], flags].concat());
            tool.run(&["--session", name, "fill", "#name", name]);
        }
        let (wholes, pauses): (Vec<_>, Vec<_>) = (0..ROUNDS).map(|_| upgrade(&tool, &names)).unzip();
        println!("{SESSIONS} sessions, {kind}: the whole command takes {:.0} ms", median(wholes));
        let what = format!(
            "the pause, in the middle of {ROUNDS} upgrades {:.0} ms, at its longest, ms:",
            median(pauses.clone())
        );
        report.at_most(&what, percentile(&pauses, 100), 1000.0);
    }
}

/// Returns how long the upgrade took, and the slowest of the commands that went round the sessions meanwhile.
fn upgrade(tool: &Tool, names: &[String]) -> (Duration, Duration) {
    tool.settle();
    let is_done = AtomicBool::new(false);
    let read = |name: &String| {
        let (took, value) = tool.run(&["--session", name, "value", "#name"]);
        assert_eq!(value.trim(), name);
        took
    };
    std::thread::scope(|scope| {
        let reader =
            scope.spawn(|| names.iter().cycle().take_while(|_| !is_done.load(Relaxed)).map(read).max());
        let (took, output) = tool.run(&["service", "upgrade"]);
        is_done.store(true, Relaxed);
        assert_contains(&output, "Still running");
        (took, reader.join().unwrap().unwrap())
    })
}
