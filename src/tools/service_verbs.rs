//! `service stop`, `restart` and `logs`.

use std::os::unix::process::CommandExt;
use std::process::Command;
use std::time::{Duration, Instant};

use nix::sys::signal::Signal;
use serde_json::json;

use crate::client::connect::Client;
use crate::client::manager::{self, Manager, SERVICE_UNIT};
use crate::lock;
use crate::paths::Paths;
use crate::settings::Settings;
use crate::wire::{Code, Error, Outcome, Request, Result};

/// How long a service gets to put its sessions to sleep. Then it is killed, and its keepers clean up.
const STOP_TIME: Duration = Duration::from_secs(30);

/// Stops the service by a signal rather than a request, which works on any version and on a stuck one.
pub fn stop(paths: &Paths) -> Result<Outcome> {
    let was_running = lock::is_held(paths) || stop_unlocked(paths)?;
    if let Some(manager) = manager::installed(paths).filter(Manager::is_reachable) {
        manager.stop()?;
    }
    let started = Instant::now();
    let mut signalled = None;
    while lock::is_held(paths) && started.elapsed() < STOP_TIME * 2 {
        match (lock::holder(paths), signalled) {
            (Some(holder), None) => {
                holder.terminate();
                signalled = Some(holder.pid);
            }
            // The old service has gone, and a client has already started a new one.
            (Some(holder), Some(pid)) if holder.pid != pid => break,
            (Some(holder), _) if started.elapsed() > STOP_TIME => holder.signal(Signal::SIGKILL),
            _ => {}
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    if started.elapsed() >= STOP_TIME * 2 {
        return Err(Error::new(
            Code::ServiceUnavailable,
            format!("the process that holds {} does not end", paths.lock().display()),
        ));
    }
    Ok(Outcome::new(
        if was_running { "Service stopped." } else { "Service is not running." },
        json!({"stopped": was_running}),
    ))
}

/// Stops a service that answers on our socket without holding our lock, as one does that was started under
/// another home or host name. Returns whether there was one.
fn stop_unlocked(paths: &Paths) -> Result<bool> {
    let request = Request::service_status();
    let status = Client::new(paths.clone()).ask_if_running(&request)?;
    let pid = status.and_then(|status| status.outcome.json()["pid"].as_i64());
    let Some(service) = pid.and_then(|pid| crate::os::process(pid as i32)) else { return Ok(false) };
    lock::Holder { pid: service.id.pid, socket: paths.socket() }.terminate();
    let started = Instant::now();
    while service.id.is_alive() {
        if started.elapsed() > STOP_TIME {
            return Err(Error::new(Code::ServiceUnavailable, format!("pid {} does not end", service.id.pid)));
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    Ok(true)
}

pub fn restart(paths: &Paths, request: Request) -> Result<Outcome> {
    // Check the settings first, so that the service is not stopped if it could not start again.
    Settings::load(paths)?;
    stop(paths)?;
    Client::new(paths.clone()).ask(&Request { command: "service start".into(), ..request })?.into_result()
}

pub fn logs(paths: &Paths, lines: usize, follow: bool) -> Result<Outcome> {
    let in_journal =
        matches!(manager::installed(paths).filter(Manager::is_reachable), Some(Manager::Systemd(_)))
            && is_journal_readable();
    let mut command = Command::new(if in_journal { "journalctl" } else { "tail" });
    command.args(["-n", &lines.to_string()]);
    if in_journal {
        command.args(["--user", "--no-pager", "--unit", SERVICE_UNIT]).args(follow.then_some("--follow"));
    } else if follow || paths.log().exists() {
        command.args(follow.then_some("-F")).arg(paths.log());
    } else {
        return Ok(Outcome::text("The service has logged nothing yet."));
    }
    let output = if follow { Err(command.exec()) } else { command.output() };
    let output = output.map_err(|reason| Error::io("run", command.get_program().as_ref(), reason))?;
    if !output.status.success() {
        return Err(Error::new(Code::Io, String::from_utf8_lossy(&output.stderr).trim()));
    }
    Ok(Outcome::text(String::from_utf8_lossy(&output.stdout).trim_end()))
}

/// Whether this user can see anything that the service has written to the journal since the machine started.
fn is_journal_readable() -> bool {
    let last_entry =
        ["--user", "--boot", "--quiet", "--lines=1", "--identifier=vibiumd", "--unit", SERVICE_UNIT];
    Command::new("journalctl").args(last_entry).output().is_ok_and(|output| !output.stdout.is_empty())
}
