//! The small process between the service and each browser. It ends the browser's whole tree when
//! the browser exits or its pipe from the service closes, so a killed service leaks nothing.

use std::io::{BufRead, Write};
use std::os::fd::{AsFd, FromRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use nix::sys::signal::{Signal, killpg};
use nix::sys::wait::{WaitStatus, wait};
use nix::unistd::Pid;
use serde::{Deserialize, Serialize};

use super::claim::Claim;
use crate::os::{self, Reaping};

/// Not `vibiumd`, so that killing the service by name leaves the keepers to clean up.
pub const NAME: &std::ffi::CStr = c"vibium-keeper";

/// The first line on the keeper's standard input. Nothing follows it but the end of the pipe.
#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub program: PathBuf,
    pub args: Vec<String>,
    /// Descriptors 3 and 4 are open, and are for the program.
    pub pipes: bool,
    pub claim: Claim,
}

/// The lines on the keeper's standard output.
#[derive(Debug, Serialize, Deserialize)]
pub enum Report {
    Started(i32),
    /// How the program ended, or why it did not start, in words.
    Ended(String),
    Reaped(usize),
}

pub fn main() -> std::io::Result<()> {
    os::name_this_process(NAME);
    // A keeper that was frozen along with its browser still has to see the service go.
    os::signal_on_parent_death(Signal::SIGCONT);
    let mut line = String::new();
    std::io::stdin().lock().read_line(&mut line)?;
    let Plan { program, args, pipes, mut claim } = serde_json::from_str(&line)?;
    if claim.reaping != Reaping::Portable {
        os::adopt_orphans();
    }
    claim.keeper = claim.reaping.identify(std::process::id() as i32);
    let started = spawn(&program, &args, &claim);
    if pipes {
        // SAFETY: the service opened both for this process, and nothing else here uses them.
        drop([3, 4].map(|fd| unsafe { OwnedFd::from_raw_fd(fd) }));
    }
    report(&Report::Ended(match started {
        Err(reason) => format!("could not be run: {reason}"),
        Ok(leader) => {
            claim.leader = claim.reaping.identify(leader.as_raw());
            let _ = claim.save();
            report(&Report::Started(leader.as_raw()));
            outlive(leader)
        }
    }));
    report(&Report::Reaped(claim.sweep(None)));
    // A process shows as a zombie before its last thread is gone, and only then can it be collected.
    while wait().is_ok() {}
    Ok(())
}

fn spawn(program: &std::path::Path, args: &[String], claim: &Claim) -> std::io::Result<Pid> {
    let cgroup = claim
        .cgroup
        .as_ref()
        .and_then(|dir| std::fs::File::options().write(true).open(dir.join("cgroup.procs")).ok());
    let portable = claim.reaping == Reaping::Portable;
    let mut command = Command::new(program);
    command
        .args(args)
        .process_group(0)
        .stdin(Stdio::null())
        .stdout(std::io::stderr().as_fd().try_clone_to_owned()?);
    // SAFETY: only system calls run between fork and exec.
    unsafe {
        command.pre_exec(move || {
            if !portable {
                os::signal_on_parent_death(Signal::SIGKILL);
            }
            let _ = cgroup.as_ref().map(|procs| nix::unistd::write(procs, b"0"));
            Ok(())
        });
    }
    command.spawn().map(|child| Pid::from_raw(child.id() as i32))
}

/// Waits for the leader, reaping orphans meanwhile, and kills its group if the service lets go.
fn outlive(leader: Pid) -> String {
    std::thread::spawn(move || {
        let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
        let _ = killpg(leader, Signal::SIGKILL);
    });
    loop {
        match wait() {
            Ok(WaitStatus::Exited(pid, status)) if pid == leader => {
                return format!("exited with status {status}");
            }
            Ok(WaitStatus::Signaled(pid, signal, _)) if pid == leader => {
                return format!("was killed by {signal}");
            }
            Err(nix::Error::ECHILD) => return "exited".into(),
            _ => {}
        }
    }
}

/// The service may be gone, which is no reason to stop.
fn report(report: &Report) {
    let _ = crate::wire::frame::encode(report).map(|line| std::io::stdout().write_all(&line));
}
