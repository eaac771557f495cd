//! A browser that can go on running while the service is upgraded: one that we launched, behind the bridge.

use std::os::fd::RawFd;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::options::Local;
use super::profile::Profile;
use super::tree::KeeperLink;
use crate::bridge::{Control, FrozenBridge};

/// The descriptors in it are good only for as long as its browser runs.
#[derive(Clone)]
pub struct Portable {
    pub(super) bridge: Control,
    pub(super) process: Arc<Process>,
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Process {
    pub options: Local,
    pub profile: Profile,
    pub staging: Option<PathBuf>,
    pub keeper: KeeperLink,
    /// The DevTools pipes: the one that Chrome writes, and the one that it reads.
    pub pipes: [RawFd; 2],
}

/// A later release reads this shape: new fields need defaults, and none may change its meaning.
#[derive(Serialize, Deserialize)]
pub struct FrozenBrowser {
    pub(super) process: Process,
    pub(super) bridge: FrozenBridge,
}

impl Portable {
    /// Tells it from every other that runs.
    pub fn id(&self) -> i32 {
        self.process.keeper.pid
    }

    /// Nothing can use it afterwards but the next release. `None` if it is gone.
    pub async fn freeze(&self) -> Option<FrozenBrowser> {
        Some(FrozenBrowser { bridge: self.bridge.freeze().await?, process: Process::clone(&self.process) })
    }

    /// For one that was inherited, once its sessions are ready to hear what has happened meanwhile.
    pub fn release(&self, done: tokio_util::sync::DropGuard) {
        self.bridge.release(done);
    }
}

impl FrozenBrowser {
    pub fn options(&self) -> &Local {
        &self.process.options
    }

    pub fn profile(&self) -> &Profile {
        &self.process.profile
    }

    /// The file of its claim.
    pub fn claim(&self) -> &Path {
        &self.process.keeper.claim
    }

    pub fn descriptors(&self) -> impl Iterator<Item = RawFd> + use<> {
        self.process.pipes.into_iter().chain(self.process.keeper.pipes)
    }
}
