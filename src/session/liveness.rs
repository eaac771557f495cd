//! Tells a frozen browser from a slow one.

use std::time::Duration;

use tokio::time::{sleep, timeout};

use crate::blocking;
use crate::browser::Pids;
use crate::driver::Browser;
use crate::os::{self, Process, Status};

const PROBE_EVERY: Duration = Duration::from_secs(3);

/// Silence is counted in sleeps of a second, not read from a clock, so the time for which the whole
/// machine was suspended counts as one.
const LATE_AFTER: u32 = 2;
const FROZEN_AFTER: u32 = 8;

/// Whether a remote browser is busy cannot be seen, and a screenshot may be filling its line.
const REMOTE_FROZEN_AFTER: u32 = 20;

/// A browser that is running or waiting for the disk is given this long.
const BUSY_LIMIT: u32 = 120;

pub async fn answers_soon(browser: &Browser) -> bool {
    timeout(PROBE_EVERY, browser.ping()).await.is_ok() && !browser.is_disconnected()
}

/// Returns when the browser has frozen. `on_late` is told when it becomes late with an answer, and when
/// that answer has come.
pub async fn frozen(browser: &Browser, pids: Option<Pids>, on_late: impl Fn(bool)) {
    let frozen_after = if pids.is_some() { FROZEN_AFTER } else { REMOTE_FROZEN_AFTER };
    loop {
        sleep(PROBE_EVERY).await;
        let mut answer = std::pin::pin!(browser.ping());
        let (mut seconds, mut idle_seconds) = (0, 0);
        while timeout(Duration::from_secs(1), &mut answer).await.is_err() {
            seconds += 1;
            let look = move || pids.is_some_and(|pids| is_at_work(pids, &os::table()));
            idle_seconds += u32::from(!blocking::run(look).await);
            if idle_seconds >= frozen_after || seconds >= BUSY_LIMIT {
                return;
            }
            if idle_seconds >= LATE_AFTER {
                on_late(true);
            }
        }
        if idle_seconds >= LATE_AFTER {
            on_late(false);
        }
    }
}

/// Whether a process that the answer has to come from is running.
fn is_at_work(Pids { leader, browser, .. }: Pids, table: &[Process]) -> bool {
    let is_main = |process: &Process| [leader, browser].contains(&process.id.pid);
    if table.iter().any(|process| is_main(process) && process.status == Status::Stopped) {
        return false;
    }
    // chromedriver answers from a renderer of its own, which cannot be told from the pages'.
    let has_driver = leader != browser;
    let answers = |process: &Process| has_driver || is_main(process);
    os::family(table, is_main).into_iter().any(|process| answers(process) && process.status == Status::Busy)
}

#[cfg(test)]
mod tests {
    use super::Status::{Asleep, Busy, Stopped};
    use super::*;

    #[test]
    fn a_busy_renderer_explains_only_a_drivers_silence() {
        // Each process is the child of the one before it, and the last is a renderer.
        let is_busy = |statuses: &[Status]| {
            let process = |(parent, &status)| Process {
                id: os::Identity { pid: parent + 1, started: String::new() },
                parent,
                group: 0,
                status,
                resident_bytes: 0,
                command: String::new(),
            };
            let table: Vec<_> = (0..).zip(statuses).map(process).collect();
            is_at_work(Pids { keeper: 0, leader: 1, browser: table.len() as i32 - 1 }, &table)
        };
        assert!(is_busy(&[Busy, Asleep]) && !is_busy(&[Asleep, Busy]));
        assert!(is_busy(&[Asleep, Asleep, Busy]) && !is_busy(&[Asleep, Asleep, Asleep]));
        assert!(!is_busy(&[Asleep, Stopped, Busy]) && !is_busy(&[Stopped, Asleep, Busy]));
    }
}
