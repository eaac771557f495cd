//! The answers of the commands that tell about sessions and the service.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use serde_json::{Value, json};

use super::leftovers;
use super::state::Service;
use crate::VERSION;
use crate::command::Pooled;
use crate::paths::Paths;
use crate::persist::Store;
use crate::session::{Session, State};
use crate::sync::Locked;
use crate::wire::{Kind, Notice, NoticeKind, Outcome, Reply};
use crate::{blocking, os};

pub fn stopped(command: &Pooled, existed: bool) -> Outcome {
    let text = match (command, existed) {
        (Pooled::DaemonStop {}, true) => "Daemon stopped.",
        (Pooled::DaemonStop {}, false) => NO_DAEMON,
        (_, true) => "Browser session closed",
        (_, false) => "No browser session to close",
    };
    Outcome::new(text, json!({"stopped": existed}))
}

pub fn removed(name: &str) -> Outcome {
    Outcome::text(format!("Session {name} removed"))
}

pub const NO_DAEMON: &str = "Daemon is not running.";

pub fn not_running(text: &str) -> Outcome {
    Outcome { negative: true, ..Outcome::new(text, json!({"running": false})) }
}

pub async fn daemon_status(service: &Service, name: &str) -> Reply {
    let pid = std::process::id();
    let Some(session) = service.pool.find(name).await else {
        let message = format!("the service is up (pid {pid}), but has no session {name:?}");
        return Reply::new(Ok(not_running(NO_DAEMON)), vec![Notice::new(NoticeKind::Service, message)]);
    };
    let (uptime, socket, state) =
        (brief(service.started.elapsed()), service.socket.display(), session.summary().state.name());
    // To Vibium the default session has no name.
    let (name, named) =
        if name == "default" { ("", String::new()) } else { (name, format!("\nsession:  {name}")) };
    let text = format!(
        "vibium daemon v{VERSION}\nstatus:   running\npid:      {pid}\nuptime:   {uptime}\nsocket:   {socket}{named}"
    );
    let data = json!({
        "pid": pid, "running": true, "session": name, "socket": socket.to_string(), "uptime": uptime, "version": VERSION,
        "state": state,
    });
    Ok(Outcome::new(text, data)).into()
}

pub fn service_status(service: &Service) -> Outcome {
    let (pid, uptime, socket) =
        (std::process::id(), brief(service.started.elapsed()), service.socket.display());
    let (health, sessions) = (service.health.borrow().clone(), service.pool.sessions().len());
    let (browsers, limit) = (service.host.slots.used(), service.host.settings().max_browsers);
    let text = format!(
        "vibium service v{VERSION}\nstatus:   running\npid:      {pid}\nuptime:   {uptime}\nsocket:   {socket}\n\
         health:   {health}\nsessions: {sessions}\nbrowsers: {browsers} of {limit}"
    );
    let data = json!({
        "running": true, "pid": pid, "version": VERSION, "uptime": uptime, "socket": socket.to_string(),
        "uptime_seconds": service.started.elapsed().as_secs(),
        "health": health.url(), "sessions": sessions, "browsers": browsers, "max_browsers": limit,
        "upgrade": *service.upgrade.locked(),
    });
    Outcome::new(text, data)
}

/// The memory of what descends from each of `roots`. It reads every process, so it runs off the main thread.
pub async fn memory_below(roots: Vec<Option<i32>>) -> Vec<Option<u64>> {
    let measure = move || {
        let table = os::table();
        let below =
            |root| os::family(&table, |process| process.parent == root).into_iter().map(os::memory_of).sum();
        roots.into_iter().map(|root| root.map(below)).collect()
    };
    blocking::run(measure).await
}

/// For each session, the memory below its browser's keeper, in equal parts where several have the same.
async fn memory_shares(keepers: &[Option<i32>]) -> Vec<Option<u64>> {
    let mut users = BTreeMap::<_, u64>::new();
    keepers.iter().for_each(|keeper| *users.entry(*keeper).or_default() += 1);
    let memory: BTreeMap<_, _> =
        users.keys().zip(memory_below(users.keys().copied().collect()).await).collect();
    keepers.iter().map(|keeper| Some(memory[keeper]? / users[keeper])).collect()
}

/// Those in `live`, and those that are only on disk.
pub async fn sessions(paths: &Paths, live: &[Arc<Session>]) -> Outcome {
    let summaries: Vec<_> = live.iter().map(|session| session.summary()).collect();
    let keepers: Vec<_> = summaries.iter().map(|summary| summary.pids.map(|pids| pids.keeper)).collect();
    let memory = memory_shares(&keepers).await;
    let row = |name: &str, state: State, idle: Duration, store: &Store, kind: &Kind| {
        json!({
            "name": name, "state": state.name(), "pid": null, "pages": 0, "idle_seconds": idle.as_secs(),
            "memory_bytes": null, "persistent": store.persistent, "kind": kind.name(), "parent": kind.parent(),
        })
    };
    let mut rows: Vec<_> = (live.iter().zip(summaries).zip(memory))
        .map(|((session, it), memory)| {
            let mut row = row(&session.name, it.state, it.idle, &session.store, &session.terms.kind);
            row["pid"] = it.pids.map(|pids| pids.browser).into();
            row["pages"] = it.pages.into();
            row["memory_bytes"] = memory.into();
            row
        })
        .collect();
    let (paths, names): (_, Vec<_>) =
        (paths.clone(), live.iter().map(|session| session.name.clone()).collect());
    let on_disk =
        move || leftovers::stored_sessions_but(&paths, |name| names.iter().any(|live| live == name));
    for stored in blocking::run(on_disk).await {
        let idle = stored.last_awake.elapsed().unwrap_or_default();
        rows.push(row(&stored.name, State::Asleep, idle, &stored.store, &stored.kind));
    }
    rows.sort_by(|a, b| a["name"].as_str().cmp(&b["name"].as_str()));
    Outcome::new(table(&rows), rows.into())
}

fn table(rows: &[Value]) -> String {
    let cells = |row: &Value| {
        let or_dash = |text: Option<String>| text.unwrap_or_else(|| "-".into());
        [
            or_dash(row["name"].as_str().map(String::from)),
            or_dash(row["state"].as_str().map(String::from)),
            or_dash(row["pid"].as_i64().map(|pid| pid.to_string())),
            row["pages"].to_string(),
            or_dash(row["idle_seconds"].as_u64().map(|seconds| brief(Duration::from_secs(seconds)))),
            or_dash(row["memory_bytes"].as_u64().map(|bytes| format!("{} MiB", bytes >> 20))),
            or_dash(row["kind"].as_str().map(String::from)),
        ]
    };
    let header = ["NAME", "STATE", "PID", "PAGES", "IDLE", "MEMORY", "KIND"].map(String::from);
    let lines: Vec<_> = [header].into_iter().chain(rows.iter().map(cells)).collect();
    let width = |column: usize| lines.iter().map(|line| line[column].len()).max().unwrap_or(0) + 2;
    let join = |line: &[String; 7]| {
        let padded: String =
            line.iter().enumerate().map(|(column, cell)| format!("{cell:0$}", width(column))).collect();
        padded.trim_end().to_owned()
    };
    lines.iter().map(join).collect::<Vec<_>>().join("\n")
}

/// `1h2m3s`
fn brief(time: Duration) -> String {
    match (time.as_secs() / 3600, time.as_secs() / 60 % 60, time.as_secs() % 60) {
        (0, 0, seconds) => format!("{seconds}s"),
        (0, minutes, seconds) => format!("{minutes}m{seconds}s"),
        (hours, minutes, seconds) => format!("{hours}h{minutes}m{seconds}s"),
    }
}
