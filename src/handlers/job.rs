//! Everything that a handler works with.

use std::path::{Path, PathBuf};

use crate::driver::{Call, Emulator, Frame, IfStuck, UserContext, Workspace};
use crate::persist::StorageTracker;
use crate::record::Recorder;
use crate::wire::{Error, Result};

/// One command's deadline, and the part of the session that it is for.
#[derive(Clone)]
pub struct Job {
    pub call: Call,
    pub workspace: Workspace,
    pub storage: StorageTracker,
    pub recorder: Recorder,
    pub frame: Frame,
    /// Whose cookies and new tabs the command means.
    pub user_context: UserContext,
    /// Whose surroundings the command changes.
    pub emulator: Emulator,
    pub if_stuck: IfStuck,
    /// Where the client stands.
    cwd: Option<PathBuf>,
}

impl Job {
    /// For the current tab or the chosen frame, with settings that hold for every tab.
    pub fn new(call: Call, storage: &StorageTracker, recorder: &Recorder, cwd: Option<&str>) -> Self {
        let workspace = storage.workspace().clone();
        Self {
            call,
            storage: storage.clone(),
            recorder: recorder.clone(),
            frame: workspace.current_frame(),
            user_context: workspace.user_context(),
            emulator: workspace.emulator(),
            if_stuck: IfStuck::Replace,
            cwd: cwd.map(PathBuf::from),
            workspace,
        }
    }

    /// The same job on whatever is current now.
    pub fn on_current_frame(&self) -> Self {
        Self { frame: self.workspace.current_frame(), ..self.clone() }
    }

    /// Runs `work` under the deadline, and fails it if the tab's renderer dies.
    pub async fn guard<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.frame.guard(&self.call, work).await
    }

    /// A user's path, made absolute from where the client stands.
    pub fn path(&self, given: &str) -> Result<PathBuf> {
        let path = match &self.cwd {
            _ if given.is_empty() => return Err(Error::invalid("the path is empty")),
            Some(cwd) => cwd.join(given),
            None if Path::new(given).is_absolute() => given.into(),
            None => {
                return Err(Error::invalid(format!(
                    "the current directory is unusable; give {given:?} in full"
                )));
            }
        };
        Ok(path.components().collect())
    }
}
