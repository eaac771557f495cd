//! Linux: `/proc`, subreapers and cgroups.

use std::fs::{File, read, read_to_string};
use std::io::Read;
use std::os::fd::AsFd;
use std::path::PathBuf;

use nix::sys::prctl;
use nix::sys::signal::Signal;
use nix::sys::socket::{getsockopt, sockopt::PeerCredentials};
use nix::unistd::{SysconfVar, geteuid, sysconf};

use super::process_info::{Identity, Process, Status};

// Link the unwinder statically, so that the client starts without loading libgcc_s.
#[cfg(target_env = "gnu")]
#[link(name = "gcc_eh", kind = "static", modifiers = "-bundle")]
unsafe extern "C" {}

const PF_EXITING: u64 = 0x4;
const SIGKILL_PENDING: u64 = 1 << (Signal::SIGKILL as u64 - 1);

pub fn table() -> Vec<Process> {
    use std::os::unix::fs::MetadataExt;
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    let ours = entries.filter(|entry| entry.metadata().is_ok_and(|it| it.uid() == geteuid().as_raw()));
    let with_command = |mut process: Process| {
        let command = read(format!("/proc/{}/cmdline", process.id.pid)).unwrap_or_default();
        process.command = String::from_utf8_lossy(&command).replace('\0', " ");
        process
    };
    ours.filter_map(|entry| process(entry.file_name().to_str()?.parse().ok()?)).map(with_command).collect()
}

pub fn process(pid: i32) -> Option<Process> {
    let mut stat = [0; 2048];
    let length = File::open(format!("/proc/{pid}/stat")).ok()?.read(&mut stat).ok()?;
    let stat = String::from_utf8_lossy(&stat[..length]);
    let fields: Vec<_> = stat.rsplit_once(") ")?.1.split(' ').collect();
    // Numbered as in proc_pid_stat(5), where the state is field 3.
    let number = |field: usize| fields.get(field - 3)?.parse::<u64>().ok();
    let status = match Status::from_letter(fields.first()?) {
        // The first thread of a process can be a zombie while the others are still on their way out.
        Status::Zombie if number(20)? > 1 => Status::Dying,
        Status::Zombie => Status::Zombie,
        _ if number(9)? & PF_EXITING != 0 || number(31)? & SIGKILL_PENDING != 0 => Status::Dying,
        status => status,
    };
    Some(Process {
        id: Identity { pid, started: number(22)?.to_string() },
        parent: number(4)? as i32,
        group: number(5).unwrap_or(0) as i32,
        status,
        resident_bytes: number(24)? * sysconf(SysconfVar::PAGE_SIZE).ok()?? as u64,
        command: String::new(),
    })
}

/// Whether `pid` is dead, exiting or has SIGKILL pending. This is cheap enough to ask before every command.
pub fn is_exiting(pid: i32) -> bool {
    process(pid).is_none_or(|process| matches!(process.status, Status::Dying | Status::Zombie))
}

/// A process's share of memory. Resident sizes would count what Chrome's processes share many times.
pub fn memory_of(process: &Process) -> u64 {
    read_size(&format!("/proc/{}/smaps_rollup", process.id.pid), "Pss:").unwrap_or(process.resident_bytes)
}

/// What a process holds that no file backs. Unlike [`memory_of`], it is cheap enough to ask every second.
pub fn anonymous_memory_of(process: &Process) -> u64 {
    let status = read_to_string(format!("/proc/{}/status", process.id.pid)).unwrap_or_default();
    ["RssAnon:", "RssShmem:", "VmSwap:"].iter().filter_map(|label| size_in(&status, label)).sum()
}

/// Makes the kernel kill `pid` sooner than processes with a lower score when memory runs out. It never lowers one.
pub fn raise_oom_score(pid: i32, score: i32) {
    if oom_score(pid) < score {
        let _ = std::fs::write(format!("/proc/{pid}/oom_score_adj"), score.to_string());
    }
}

/// From -1000 to 1000.
pub fn oom_score(pid: i32) -> i32 {
    read_to_string(format!("/proc/{pid}/oom_score_adj"))
        .ok()
        .and_then(|it| it.trim().parse().ok())
        .unwrap_or(0)
}

pub fn total_memory() -> u64 {
    let container =
        read_to_string("/sys/fs/cgroup/memory.max").ok().and_then(|text| text.trim().parse().ok());
    read_size("/proc/meminfo", "MemTotal:").unwrap_or(0).min(container.unwrap_or(u64::MAX))
}

/// Reads a line such as `Pss: 12 kB` from a file of `/proc`, in bytes.
fn read_size(file: &str, label: &str) -> Option<u64> {
    size_in(&read_to_string(file).ok()?, label)
}

fn size_in(text: &str, label: &str) -> Option<u64> {
    let value = text.lines().find_map(|line| line.strip_prefix(label))?;
    let kibibytes: u64 = value.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes * 1024)
}

/// Makes all threads allocate from one malloc arena. glibc would give each thread of the blocking pool its own,
/// and [`release_memory`] cannot give back the free end of those.
pub fn use_one_heap() {
    // SAFETY: it only sets a limit of the allocator.
    #[cfg(target_env = "gnu")]
    unsafe {
        nix::libc::mallopt(nix::libc::M_ARENA_MAX, 1);
    }
}

/// Gives back what a large answer or checkpoint has left in the heap, which glibc would keep.
pub fn release_memory() {
    // SAFETY: it touches only memory that is free.
    #[cfg(target_env = "gnu")]
    unsafe {
        nix::libc::malloc_trim(0);
    }
}

pub fn boot_id() -> String {
    read_to_string("/proc/sys/kernel/random/boot_id").unwrap_or_default().trim().into()
}

pub fn peer_uid(socket: &impl AsFd) -> nix::Result<u32> {
    getsockopt(socket, PeerCredentials).map(|peer| peer.uid())
}

/// The path of the running executable, which stays valid after an upgrade has replaced its file.
pub fn own_program() -> PathBuf {
    "/proc/self/exe".into()
}

/// The directory of the cgroup that a process is in.
pub fn cgroup_of(pid: i32) -> Option<PathBuf> {
    let groups = read_to_string(format!("/proc/{pid}/cgroup")).ok()?;
    let own = groups.lines().find_map(|line| line.strip_prefix("0::/"))?;
    let mounts = ["/sys/fs/cgroup", "/sys/fs/cgroup/unified"].map(|mount| PathBuf::from(mount).join(own));
    mounts.into_iter().find(|dir| dir.join("cgroup.controllers").exists())
}

/// Makes orphaned descendants this process's children, where PID 1 might never reap them.
pub fn adopt_orphans() {
    let _ = prctl::set_child_subreaper(true);
}

/// Asks for `signal` when the parent dies. Linux sends it when the spawning thread ends, so the parent must
/// spawn from its main thread.
pub fn signal_on_parent_death(signal: Signal) {
    let _ = prctl::set_pdeathsig(signal);
}

pub fn name_this_process(name: &std::ffi::CStr) {
    let _ = prctl::set_name(name);
}

/// The listening socket that systemd passed, if it did.
pub fn activated_listener() -> Option<std::os::fd::RawFd> {
    sd_notify::listen_fds().ok()?.next()
}
