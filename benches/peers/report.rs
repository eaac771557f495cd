//! Medians, ratios and their targets.

use std::time::{Duration, Instant};

use crate::chart;
use crate::support::checkout;

#[derive(Default)]
pub struct Report {
    pub rows: Vec<Row>,
    missed: Vec<String>,
}

pub struct Row {
    pub work: String,
    pub ratio: f64,
    pub target: f64,
}

pub fn time(work: impl FnOnce()) -> Duration {
    let started = Instant::now();
    work();
    started.elapsed()
}

/// In milliseconds.
pub fn median(times: Vec<Duration>) -> f64 {
    percentile(&times, 50)
}

/// In milliseconds. The 100th percentile is the maximum.
pub fn percentile(times: &[Duration], percent: usize) -> f64 {
    let mut sorted = times.to_vec();
    sorted.sort();
    let index = (sorted.len() * percent / 100).min(sorted.len() - 1);
    sorted[index].as_secs_f64() * 1000.0
}

/// The median for each of `count` contenders. They take turns, and each round another goes first.
/// `once` gives `None` for one that sits a round out.
pub fn interleaved(
    count: usize,
    rounds: usize,
    mut once: impl FnMut(usize, usize) -> Option<Duration>,
) -> Vec<f64> {
    let mut times = vec![Vec::new(); count];
    for round in 0..rounds {
        for which in (0..count).map(|turn| (turn + round) % count) {
            times[which].extend(once(which, round));
        }
    }
    times.into_iter().map(median).collect()
}

/// The least of `times`, apart from ours, which comes first.
pub fn fastest_peer(times: &[(&str, f64)]) -> f64 {
    times[1..].iter().map(|(_, time)| *time).fold(f64::MAX, f64::min)
}

impl Report {
    /// Ours, which comes first, over the fastest of the others.
    pub fn ratio(&mut self, work: &str, times: Vec<(&'static str, f64)>, target: f64) {
        let ratio = times[0].1 / fastest_peer(&times);
        let shown: Vec<_> = times.iter().map(|(tool, time)| format!("{tool} {time:.1} ms")).collect();
        self.at_most(&format!("{work}: {}; ratio", shown.join(", ")), ratio, target);
        self.rows.push(Row { work: work.into(), ratio, target });
    }

    /// [`Self::ratio`], and below it the `floor`: what Chrome's pipe alone takes.
    pub fn ratio_above(&mut self, work: &str, times: Vec<(&'static str, f64)>, floor: f64, target: f64) {
        let (ours, ratio) = (times[0].1, floor / fastest_peer(&times));
        self.ratio(work, times, target);
        println!(
            "    the floor is {floor:.1} ms, a ratio of {ratio:.2}; ours takes {:.2} times that",
            ours / floor
        );
    }

    pub fn at_most(&mut self, what: &str, value: f64, target: f64) {
        self.note(format!("{what} {value:.2} (at most {target})"), value > target);
    }

    pub fn at_least(&mut self, what: &str, value: f64, target: f64) {
        self.note(format!("{what} {value:.2} (at least {target})"), value < target);
    }

    fn note(&mut self, line: String, is_missed: bool) {
        println!("{line}{}", if is_missed { "  MISSED" } else { "" });
        self.missed.extend(is_missed.then_some(line));
    }

    pub fn finish(self) {
        let file = checkout("target/performance.svg");
        std::fs::write(&file, chart::draw(&self.rows)).unwrap();
        println!("\nChart: {}\nTargets missed: {}", file.display(), self.missed.len());
        self.missed.iter().for_each(|line| println!("  {line}"));
    }
}
