//! The entries of the process table.

use serde::{Deserialize, Serialize};

/// Identifies one process. A pid alone does not, because pids are reused.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Identity {
    pub pid: i32,
    pub started: String,
}

#[derive(Clone, Debug)]
pub struct Process {
    pub id: Identity,
    pub parent: i32,
    pub group: i32,
    pub status: Status,
    pub resident_bytes: u64,
    /// The command line. Only [`Reaping::table`](super::Reaping::table) is sure to fill this in.
    pub command: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    /// Running, or held up by the processor or the disk.
    Busy,
    Asleep,
    /// Stopped by a signal or a debugger.
    Stopped,
    /// Killed, and not yet gone.
    #[cfg_attr(target_os = "macos", allow(dead_code, reason = "ps does not tell"))]
    Dying,
    Zombie,
}

impl Status {
    pub(super) fn from_letter(state: &str) -> Self {
        match state.as_bytes().first() {
            Some(b'R' | b'D' | b'U') => Self::Busy,
            Some(b'Z' | b'X') => Self::Zombie,
            Some(b'T' | b't') => Self::Stopped,
            _ => Self::Asleep,
        }
    }
}

/// The processes that pass `is_root`, and all their descendants.
pub fn family(table: &[Process], is_root: impl Fn(&Process) -> bool) -> Vec<&Process> {
    let (mut found, mut others): (Vec<_>, Vec<_>) = table.iter().partition(|process| is_root(process));
    let mut next = 0;
    while let Some(parent) = found.get(next).map(|process| process.id.pid) {
        found.extend(others.extract_if(.., |process| process.parent == parent));
        next += 1;
    }
    found
}
