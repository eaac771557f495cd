//! What differs between operating systems: the process table, boots, memory, socket peers and the desktop.

mod cgroup;
mod descriptors;
pub mod focus;
#[cfg(target_os = "linux")]
mod linux;
#[cfg(target_os = "macos")]
mod macos;
mod process_info;
mod ps;
mod reaping;
mod tcp_owner;

pub use cgroup::{MemoryGroup, browsers_cgroup};
pub use descriptors::{Inherited, keep_across_exec};
#[cfg(target_os = "linux")]
pub use linux::*;
#[cfg(target_os = "macos")]
pub use macos::*;
pub use process_info::{Identity, Process, Status, family};
pub use reaping::Reaping;
pub use tcp_owner::{has_socket_tables, is_own_connection};

/// The variables that systemd sets for the service alone. No child of the service may inherit them.
pub const MANAGER_VARIABLES: [&str; 8] = [
    "NOTIFY_SOCKET",
    "LISTEN_FDS",
    "LISTEN_FDNAMES",
    "LISTEN_PID",
    "LISTEN_PIDFDID",
    "WATCHDOG_PID",
    "WATCHDOG_USEC",
    "JOURNAL_STREAM",
];
