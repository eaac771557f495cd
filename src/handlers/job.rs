//! Everything that a handler works with.

use std::path::{Path, PathBuf};

use crate::driver::{Call, Emulator, Frame, IfStuck, Tab, UserContext, Workspace};
use crate::network::Network;
use crate::persist::StorageTracker;
use crate::record::Recorder;
use crate::wire::{Error, Result};

/// One command's deadline, and the part of the session that it is for.
#[derive(Clone)]
pub struct Job {
    pub call: Call,
    pub workspace: Workspace,
    /// That of the command's page, which may be an isolated one.
    pub storage: StorageTracker,
    workspace_storage: StorageTracker,
    /// The page that the client has named.
    pub page: Option<Tab>,
    pub recorder: Recorder,
    pub network: Network,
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
    pub fn new(
        call: Call,
        storage: &StorageTracker,
        recorder: &Recorder,
        network: &Network,
        cwd: Option<&str>,
    ) -> Self {
        let workspace = storage.workspace().clone();
        Self {
            call,
            storage: storage.clone(),
            workspace_storage: storage.clone(),
            page: None,
            recorder: recorder.clone(),
            network: network.clone(),
            frame: workspace.current_frame(),
            user_context: workspace.user_context(),
            emulator: workspace.emulator(),
            // The tab may be its owner's, with their history.
            if_stuck: if workspace.browser().is_attached() { IfStuck::Keep } else { IfStuck::Replace },
            cwd: cwd.map(PathBuf::from),
            workspace,
        }
    }

    /// The same job on `page` if one is named, and in any case with its page's cookies and storage.
    pub fn for_page(self, page: Option<Tab>) -> Self {
        page.iter().for_each(Tab::resume_refs);
        Self { page, ..self }.on_current_frame()
    }

    /// The same job on the frame that commands go to now.
    pub fn on_current_frame(&self) -> Self {
        self.on(self.page.as_ref().map_or_else(|| self.workspace.current_frame(), Tab::chosen_frame))
    }

    pub fn on(&self, frame: Frame) -> Self {
        let storage = self.workspace_storage.for_tab(&frame.tab());
        Self { frame, user_context: storage.user_context(), storage, ..self.clone() }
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
        self.network.vault.check_path(&path)?;
        Ok(path.components().collect())
    }
}
