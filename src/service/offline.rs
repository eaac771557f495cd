//! Answers the commands that never start a service, when none runs.

use super::leftovers::{Leftovers, salvage_recordings, stored_sessions};
use super::report;
use crate::command::Pooled;
use crate::lock::Lock;
use crate::paths::Paths;
use crate::persist::Store;
use crate::wire::{Code, Error, Outcome, Result, check_session_name};

/// How long `stop` waits for remote ends to delete the sessions that a killed service had made.
const REMOTE_TIME: std::time::Duration = std::time::Duration::from_secs(3);

/// `None` if a service holds the lock after all, and so has to be asked.
pub async fn answer(paths: &Paths, session: &str, command: &Pooled) -> Option<Result<Outcome>> {
    let lock = match command {
        Pooled::Stop {} | Pooled::DaemonStop {} | Pooled::Remove { .. } if paths.lock().exists() => {
            match Lock::try_take(paths) {
                Ok(lock) => Some(lock?),
                Err(error) => return Some(Err(error)),
            }
        }
        _ => None,
    };
    if lock.is_some() {
        salvage_recordings(paths).await;
        Leftovers::find(paths).sweep();
        let _ = tokio::time::timeout(REMOTE_TIME, crate::browser::release_abandoned(paths)).await;
    }
    Some(match command {
        Pooled::Stop {} | Pooled::DaemonStop {} => {
            let stored =
                stored_sessions(paths).into_iter().find(|stored| stored.name == session && !stored.stopped);
            let ended = stored.map(|stored| stored.store.end()).transpose();
            ended.map(|ended| report::stopped(command, ended.is_some()))
        }
        Pooled::Remove { name } => remove(paths, name),
        Pooled::List {} => Ok(report::sessions(paths, &[]).await),
        Pooled::DaemonStatus {} => Ok(report::not_running(report::NO_DAEMON)),
        _ => Ok(report::not_running("Service is not running.")),
    })
}

/// Removes a session that is only on disk.
pub(super) fn remove(paths: &Paths, name: &str) -> Result<Outcome> {
    check_session_name(name)?;
    let store = Store::open(paths, name, false);
    if !store.dir().exists() {
        return Err(Error::new(
            Code::NotRunning,
            format!("there is no session {name:?}; `vibium sessions` lists them"),
        ));
    }
    store.remove()?;
    Ok(report::removed(name))
}
