//! The request for an upgrade: it checks the new program, and finds a moment at which nothing would be cut short.

use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::sync::RwLockWriteGuard;
use tokio::time::{Instant, sleep, timeout};

use super::handover::{self, Successor};
use super::state::{Service, Upgrade};
use crate::sync::Locked;
use crate::wire::{Code, Error, Outcome, Result};
use crate::{blocking, paths};

const CHECK_TIMEOUT: Duration = Duration::from_secs(10);

/// How long new commands are first held back while the running ones end. Each further try waits twice as long.
const FIRST_WINDOW: Duration = Duration::from_millis(500);
const LONGEST_WINDOW: Duration = Duration::from_secs(8);

/// The pause between tries, in which the commands that were held back go on.
const PAUSE: Duration = Duration::from_millis(100);

/// Once this has succeeded, the service takes no command any more, and hands over.
pub async fn begin(service: &Service, program: PathBuf, patience: Duration) -> Result<Outcome> {
    let prepare = async {
        check(&program).await?;
        let state = service.host.paths.state().to_owned();
        if blocking::run(move || paths::is_disk_full(&state)).await {
            return Err(Error::new(Code::Io, "the disk that holds the sessions is full"));
        }
        let file =
            tempfile::tempfile().map_err(|reason| Error::io("write in", &std::env::temp_dir(), reason))?;
        Ok((file, quiet_moment(service, patience).await?))
    };
    let (file, _gate) = prepare.await.map_err(|error| error.context("the service goes on as it was"))?;
    if service.stopping.is_cancelled() {
        return Err(Error::new(
            Code::ServiceUnavailable,
            "the service is stopping, or being upgraded already",
        ));
    }
    tracing::info!("upgrading to {}", program.display());
    *service.successor.locked() = Some(Successor { program, file });
    service.stopping.cancel();
    Ok(Outcome::default())
}

/// Has `program` read the settings in the service's own environment, and say whether it can take over.
async fn check(program: &Path) -> Result<()> {
    let mut command = tokio::process::Command::new(program);
    command.arg(handover::CHECK_FLAG).stdin(std::process::Stdio::null()).kill_on_drop(true);
    for name in crate::os::MANAGER_VARIABLES {
        command.env_remove(name);
    }
    let reason = match timeout(CHECK_TIMEOUT, command.output()).await {
        Err(_) => "it does not answer".into(),
        Ok(Err(reason)) => reason.to_string(),
        Ok(Ok(output)) if !output.status.success() => {
            let words = String::from_utf8_lossy(&output.stderr);
            format!("{}: {}", output.status, words.lines().next().unwrap_or("no message"))
        }
        Ok(Ok(output)) => {
            let own = handover::VERSION.to_string();
            if String::from_utf8_lossy(&output.stdout).split_whitespace().any(|version| version == own) {
                return Ok(());
            }
            "it cannot take this release's browsers over; `vibium service restart` moves to it from checkpoints".into()
        }
    };
    Err(Error::new(Code::InvalidState, format!("{} failed its check: {reason}", program.display())))
}

/// Holds new commands back, once none is running and no session is doing what cannot be handed over.
async fn quiet_moment(service: &Service, patience: Duration) -> Result<RwLockWriteGuard<'_, ()>> {
    let (deadline, mut window) = (Instant::now() + patience, FIRST_WINDOW);
    loop {
        if obstacle(service).is_none() {
            let left = deadline.saturating_duration_since(Instant::now());
            match timeout(window.min(left), service.gate.write()).await {
                Ok(gate) if obstacle(service).is_none() => return Ok(gate),
                Ok(_) => {}
                Err(_) => window = LONGEST_WINDOW.min(window * 2),
            }
        }
        if Instant::now() >= deadline {
            let reason = obstacle(service).unwrap_or_else(|| "a command is still running".into());
            let waited = humantime::format_duration(patience);
            let advice = "a longer --timeout waits on, and `vibium service restart` does not wait";
            return Err(Error::new(Code::Timeout, format!("timeout after {waited}: {reason}; {advice}")));
        }
        sleep(PAUSE).await;
    }
}

fn obstacle(service: &Service) -> Option<String> {
    if matches!(*service.upgrade.locked(), Upgrade::Settling) {
        return Some("the last upgrade is not done yet".into());
    }
    let sessions = service.pool.sessions();
    sessions.iter().find_map(|it| Some(format!("session {:?} {}", it.name, it.obstacle_to_upgrade()?)))
}
