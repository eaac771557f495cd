//! macOS: no `/proc`, subreapers or cgroups.

use std::os::fd::AsFd;
use std::path::PathBuf;

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use super::process_info::Process;
use super::ps;

pub fn table() -> Vec<Process> {
    ps::table(None)
}

pub fn process(pid: i32) -> Option<Process> {
    ps::table(Some(pid)).pop()
}

/// Whether `pid` is gone. A dying process is not noticed, as `ps` is too slow to run before every command.
pub fn is_exiting(pid: i32) -> bool {
    kill(Pid::from_raw(pid), None).is_err()
}

pub fn memory_of(process: &Process) -> u64 {
    process.resident_bytes
}

/// `ps` cannot tell it apart from what is shared with other processes.
pub fn anonymous_memory_of(process: &Process) -> u64 {
    process.resident_bytes
}

/// Does nothing: macOS has no such score.
pub fn raise_oom_score(_: i32, _: i32) {}

pub fn oom_score(_: i32) -> i32 {
    0
}

pub fn total_memory() -> u64 {
    sysctl("hw.memsize").parse().unwrap_or(0)
}

/// Does nothing: see [`release_memory`].
pub fn use_one_heap() {}

/// Does nothing: the system's allocator returns free memory by itself.
pub fn release_memory() {}

pub fn boot_id() -> String {
    sysctl("kern.bootsessionuuid")
}

fn sysctl(name: &str) -> String {
    let output = std::process::Command::new("/usr/sbin/sysctl").args(["-n", name]).output();
    output.map(|output| String::from_utf8_lossy(&output.stdout).trim().into()).unwrap_or_default()
}

pub fn peer_uid(socket: &impl AsFd) -> nix::Result<u32> {
    nix::unistd::getpeereid(socket).map(|(uid, _)| uid.as_raw())
}

pub fn own_program() -> PathBuf {
    std::env::current_exe().unwrap_or_else(|_| "vibiumd".into())
}

pub fn cgroup_of(_: i32) -> Option<PathBuf> {
    None
}

/// Does nothing: launchd reaps every orphan.
pub fn adopt_orphans() {}

/// Does nothing: macOS has no such signal, so a keeper relies on its pipe alone.
pub fn signal_on_parent_death(_: Signal) {}

/// Does nothing: macOS names a process by its `argv[0]`.
pub fn name_this_process(_: &std::ffi::CStr) {}

/// The listening socket that launchd passed, if it did.
pub fn activated_listener() -> Option<std::os::fd::RawFd> {
    let socket = raunch::activate_socket("Listener").ok()?.into_iter().next()?;
    // SAFETY: launchd has just handed this descriptor to this process.
    let borrowed = unsafe { std::os::fd::BorrowedFd::borrow_raw(socket) };
    nix::fcntl::fcntl(borrowed, nix::fcntl::F_SETFD(nix::fcntl::FdFlag::FD_CLOEXEC)).ok().map(|_| socket)
}
