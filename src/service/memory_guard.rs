//! Keeps the browsers within their limits on memory. It measures them every second; where a cgroup is delegated, the
//! kernel also keeps the limits in between.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use bytesize::ByteSize;
use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::state::Service;
use crate::blocking;
use crate::browser::Pids;
use crate::os::{self, MemoryGroup, Process};
use crate::session::{Order, Session};
use crate::settings::Limits;
use crate::wire::NoticeKind;

const INTERVAL: Duration = Duration::from_secs(1);

/// A browser that is still over its limit after this many of its renderers have been ended in a row is ended itself,
/// unless a renderer holds half of its memory.
const TABS_FIRST: u32 = 2;

/// A renderer that holds this fraction of the pool's limit is to blame when the pool is over. Otherwise there are just
/// too many sessions.
const HOG_FRACTION: u64 = 4;

/// The kernel kills the highest score first. systemd gives a user's programs 200 at most, and Chrome its renderers 300.
const BROWSER_OOM_SCORE: i32 = 250;
const RENDERER_OOM_SCORE: i32 = 1000;

/// One browser as it was measured.
#[derive(Clone, Copy, Debug)]
struct Usage {
    pids: Pids,
    sessions: u64,
    bytes: u64,
    /// The pid and the bytes of its largest renderer.
    largest: Option<(i32, u64)>,
}

#[derive(Debug, PartialEq)]
enum Excess {
    /// The browser of this index is over the limit of its sessions.
    Session(usize),
    /// The pool is over, and the browser of this index has the largest renderer.
    Pool { browser: usize, has_hog: bool },
}

pub async fn run(service: &Service) {
    let (host, mut streaks) = (&service.host, BTreeMap::new());
    loop {
        tokio::time::sleep(INTERVAL).await;
        let (limits, sessions) = (host.settings().limits, service.pool.sessions());
        tell_of_untold_kills(service, &sessions);
        let mut browsers = BTreeMap::new();
        for pids in sessions.iter().filter_map(|session| session.summary().pids) {
            browsers
                .entry(pids.keeper)
                .or_insert(Usage { pids, sessions: 0, bytes: 0, largest: None })
                .sessions += 1;
        }
        if browsers.is_empty() {
            continue;
        }
        let group = host.memory_kills.group();
        let usages = blocking::run(move || measure(browsers.into_values().collect(), limits, group)).await;
        let earlier = std::mem::take(&mut streaks);
        for excess in excesses(&usages, limits) {
            let (usage, reason) = match excess {
                Excess::Pool { has_hog: false, .. } if put_one_to_sleep(service, &sessions, limits) => {
                    continue;
                }
                Excess::Pool { browser, .. } => (usages[browser], over_pool(limits)),
                Excess::Session(browser) => (usages[browser], over_session(usages[browser], limits)),
            };
            let streak = earlier.get(&usage.pids.keeper).map_or(0, |streak| streak + 1);
            streaks.insert(usage.pids.keeper, streak);
            let renderer =
                usage.largest.filter(|(_, bytes)| streak < TABS_FIRST || *bytes >= usage.bytes / 2);
            let (kind, pid) =
                renderer.map_or(("memory_browser", usage.pids.browser), |(pid, _)| ("memory_tab", pid));
            let all = ByteSize(usages.iter().map(|usage| usage.bytes).sum());
            tracing::warn!(
                "a browser holds {} of the {all} of memory in use, and {reason}",
                ByteSize(usage.bytes)
            );
            host.metrics.limit_actions.get_or_create(&[("kind", kind)]).inc();
            host.memory_kills.note(usage.pids.keeper, reason);
            let _ = kill(Pid::from_raw(pid), Signal::SIGKILL);
        }
    }
}

fn over_session(usage: Usage, limits: Limits) -> String {
    let (each, count) = (ByteSize(limits.session_memory), usage.sessions);
    if count == 1 || usage.largest.is_some_and(|(_, bytes)| bytes > limits.session_memory) {
        format!("a session may take {each}: limits.session_memory")
    } else {
        format!(
            "the {count} sessions of its browser may take {count} times {each} together: limits.session_memory"
        )
    }
}

fn over_pool(limits: Limits) -> String {
    format!("all browsers together may take {}: limits.pool_memory", ByteSize(limits.pool_memory))
}

/// Also gives the kernel its part: the limits, and the order in which to kill.
fn measure(mut usages: Vec<Usage>, limits: Limits, group: Option<MemoryGroup>) -> Vec<Usage> {
    let table = os::table();
    // Chrome sets its own scores as each process starts, so they cannot just be inherited.
    let least_score = BROWSER_OOM_SCORE.max(os::oom_score(std::process::id() as i32) + 1);
    group.iter().for_each(|group| group.limit(limits.pool_memory));
    for usage in &mut usages {
        if let Some(own) = group.as_ref().and_then(|group| group.child(os::cgroup_of(usage.pids.leader)?)) {
            own.limit(limits.session_memory.saturating_mul(usage.sessions));
        }
        let family = os::family(&table, |process| process.parent == usage.pids.keeper);
        for process in family.into_iter().filter(|process| process.status != os::Status::Dying) {
            let (pid, bytes, is_renderer) =
                (process.id.pid, os::anonymous_memory_of(process), is_renderer(process));
            os::raise_oom_score(pid, if is_renderer { RENDERER_OOM_SCORE } else { least_score });
            usage.bytes += bytes;
            if is_renderer && usage.largest.is_none_or(|(_, most)| bytes > most) {
                usage.largest = Some((pid, bytes));
            }
        }
    }
    usages
}

/// Whether pages run in it: a renderer of Chrome's, or a content process of Firefox's.
fn is_renderer(process: &Process) -> bool {
    let command = process.command.trim_end();
    command.contains(" --type=renderer") || command.contains(" -contentproc ") && command.ends_with(" tab")
}

/// Sessions that share a browser have their limits together, but no one renderer may take more than one of them.
fn excesses(usages: &[Usage], limits: Limits) -> Vec<Excess> {
    let largest = |usage: &Usage| usage.largest.map_or(0, |(_, bytes)| bytes);
    let is_over = |usage: &Usage| {
        usage.bytes > limits.session_memory.saturating_mul(usage.sessions)
            || largest(usage) > limits.session_memory
    };
    let over: Vec<_> =
        (0..usages.len()).filter(|&index| is_over(&usages[index])).map(Excess::Session).collect();
    if !over.is_empty() || usages.iter().map(|usage| usage.bytes).sum::<u64>() <= limits.pool_memory {
        return over;
    }
    let worst = usages.iter().map(largest).enumerate().max_by_key(|(_, bytes)| *bytes);
    Vec::from_iter(
        worst.map(|(browser, bytes)| Excess::Pool {
            browser,
            has_hog: bytes > limits.pool_memory / HOG_FRACTION,
        }),
    )
}

/// Returns whether there was a session that could sleep, or one is on its way there.
fn put_one_to_sleep(service: &Service, sessions: &[Arc<Session>], limits: Limits) -> bool {
    service.host.dismiss_spare();
    let awake = || sessions.iter().filter(|session| session.summary().pids.is_some());
    if awake().any(|session| session.ordered() != Order::None) {
        return true;
    }
    let idle = awake().filter(|session| !session.summary().idle.is_zero() && !session.keeps_awake());
    let Some(session) = idle.max_by_key(|session| session.summary().idle) else { return false };
    let message = format!("the session was put to sleep to free memory ({})", over_pool(limits));
    tracing::warn!(session = session.name, "{message}");
    service.host.metrics.limit_actions.get_or_create(&[("kind", "memory_sleep")]).inc();
    session.notify(NoticeKind::Limit, message);
    session.order(Order::Sleep);
    true
}

/// A renderer that had only frames or workers takes no tab with it.
fn tell_of_untold_kills(service: &Service, sessions: &[Arc<Session>]) {
    let host = &service.host;
    for (keeper, reason) in host.memory_kills.take_untold() {
        for session in
            sessions.iter().filter(|it| it.summary().pids.is_some_and(|pids| pids.keeper == keeper))
        {
            let message =
                format!("a frame or worker in this session's browser was ended for its memory ({reason})");
            session.notify(NoticeKind::Limit, message);
        }
    }
    let by_kernel = host.metrics.limit_actions.get_or_create(&[("kind", "memory_kernel")]);
    by_kernel.inc_by(host.memory_kills.by_kernel().saturating_sub(by_kernel.get()));
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_usage_has_its_excess() {
        let limits = Limits { session_memory: 100, pool_memory: 300, downloads: 0, cache: 0 };
        // Each browser has its sessions, its bytes and those of its largest renderer.
        let cases = [
            ("all within", vec![(1, 100, 90), (3, 200, 100)], vec![]),
            (
                "two sessions over",
                vec![(1, 101, 9), (1, 50, 9), (1, 500, 9)],
                vec![Excess::Session(0), Excess::Session(2)],
            ),
            ("one page in a shared browser", vec![(9, 200, 101)], vec![Excess::Session(0)]),
            ("a hog", vec![(4, 250, 9), (1, 90, 80)], vec![Excess::Pool { browser: 1, has_hog: true }]),
            ("too many", vec![(4, 250, 9), (1, 90, 8)], vec![Excess::Pool { browser: 0, has_hog: false }]),
        ];
        let usage = |(sessions, bytes, largest)| Usage {
            pids: Pids { keeper: 0, leader: 0, browser: 0 },
            sessions,
            bytes,
            largest: Some((0, largest)),
        };
        for (name, browsers, expected) in cases {
            assert_eq!(
                excesses(&browsers.into_iter().map(usage).collect::<Vec<_>>(), limits),
                expected,
                "{name}"
            );
        }
    }
}
