//! Finds processes by the method that is set for reaping them, and tells whether they still live.

use serde::{Deserialize, Serialize};

use super::process_info::{Identity, Process, Status};
use super::{process, ps, table};

/// How a browser's processes are found and ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reaping {
    /// `/proc`, and a keeper that inherits every orphan.
    Subreaper,
    /// As `Subreaper`, and also a cgroup below the one that systemd delegates to the service.
    Cgroup,
    /// `ps` and process groups alone, as on macOS.
    Portable,
}

impl Reaping {
    /// Every process of this user.
    pub fn table(self) -> Vec<Process> {
        if self == Self::Portable { ps::table(None) } else { table() }
    }

    pub fn identify(self, pid: i32) -> Option<Identity> {
        let found = if self == Self::Portable { ps::table(Some(pid)).pop() } else { process(pid) };
        found.map(|process| process.id)
    }
}

impl Identity {
    /// Whether the process still runs. The identity must come from [`process`], because `ps` writes start
    /// times in another format.
    pub fn is_alive(&self) -> bool {
        process(self.pid).is_some_and(|now| now.id == *self && now.status != Status::Zombie)
    }
}
