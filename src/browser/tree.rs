//! The service's hold on one process tree: its keeper, its last words, and its end.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::io::Write;
use std::os::fd::{AsRawFd, IntoRawFd, OwnedFd, RawFd};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::sync::Mutex;
use std::time::Duration;

use nix::fcntl::{FcntlArg, fcntl};
use nix::sys::signal::{Signal, kill};
use nix::sys::wait::{WaitPidFlag, waitpid};
use nix::unistd::Pid;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio::net::unix::pipe;
use tokio::process::{Child, Command};
use tokio::sync::watch;
use tokio::time::timeout;

use super::claim::Claim;
use super::keeper::{self, Plan, Report};
use crate::os::{self, Reaping, Status};
use crate::sync::Locked;
use crate::wire::{Code, Error, Result, frame};

const KEPT_LINES: usize = 40;
const MAX_LINE: u64 = 1000;

/// The keepers, whose exits are their trees' to collect.
static KEEPERS: Mutex<BTreeSet<i32>> = Mutex::new(BTreeSet::new());

/// Dropping it without [`Tree::end`] still ends the processes, through the keeper.
pub struct Tree {
    claim: Claim,
    /// `None` for one that the service had before an upgrade.
    keeper: Option<Child>,
    link: KeeperLink,
    /// The keeper ends the tree when this closes.
    lifeline: Option<std::io::PipeWriter>,
    status: watch::Receiver<TreeStatus>,
}

/// What it takes to go on with a keeper after an upgrade.
#[derive(Clone, Serialize, Deserialize)]
pub struct KeeperLink {
    pub pid: i32,
    pub claim: PathBuf,
    /// Its standard input, output and error.
    pub pipes: [RawFd; 3],
}

#[derive(Default)]
struct TreeStatus {
    leader: Option<i32>,
    ended: Option<String>,
    reaped: usize,
    keeper_gone: bool,
    output: VecDeque<String>,
}

impl Tree {
    /// `pipes` become the program's descriptors 3 and 4. `env` is its whole environment.
    pub fn spawn(
        claim: Claim,
        program: &Path,
        args: Vec<String>,
        env: &BTreeMap<String, String>,
        pipes: Option<[OwnedFd; 2]>,
    ) -> Result<Self> {
        let plan = frame::encode(&Plan {
            program: program.into(),
            args,
            pipes: pipes.is_some(),
            claim: claim.clone(),
        })?;
        let mut keepers = KEEPERS.locked();
        let (mut keeper, lifeline) = spawn_keeper(&plan, &claim, env, pipes).map_err(|reason| {
            claim.sweep(None);
            Error::new(Code::LaunchFailed, format!("cannot start a process for the browser: {reason}"))
        })?;
        let pid = keeper.id().unwrap_or_default() as i32;
        keepers.insert(pid);
        let (reports, output) = keeper.stdout.take().zip(keeper.stderr.take()).expect("both are piped");
        Ok(Self { keeper: Some(keeper), ..Self::follow(claim, pid, lifeline, reports, output) })
    }

    /// Goes on with a tree that the service had before an upgrade.
    pub fn inherit(link: &KeeperLink, inherited: &mut os::Inherited) -> std::io::Result<Self> {
        let claim = Claim::load(&link.claim).ok_or(std::io::ErrorKind::NotFound)?;
        let [lifeline, reports, output] = link.pipes.map(|number| inherited.take(number));
        let (reports, output) =
            (pipe::Receiver::from_owned_fd(reports?)?, pipe::Receiver::from_owned_fd(output?)?);
        let tree = Self::follow(claim, link.pid, lifeline?.into(), reports, output);
        KEEPERS.locked().insert(link.pid);
        Ok(tree)
    }

    fn follow(
        claim: Claim,
        pid: i32,
        lifeline: std::io::PipeWriter,
        reports: impl AsyncRead + AsRawFd + Unpin + Send + 'static,
        output: impl AsyncRead + AsRawFd + Unpin + Send + 'static,
    ) -> Self {
        let pipes = [lifeline.as_raw_fd(), reports.as_raw_fd(), output.as_raw_fd()];
        let link = KeeperLink { pid, claim: claim.file.clone(), pipes };
        let leader = claim.leader.as_ref().map(|leader| leader.pid);
        let (sender, status) = watch::channel(TreeStatus { leader, ..TreeStatus::default() });
        tokio::spawn(async move {
            let reports = async {
                each_line(reports, &sender, |status, line| match serde_json::from_str(&line) {
                    Ok(Report::Started(pid)) => status.leader = Some(pid),
                    Ok(Report::Ended(how)) => status.ended = Some(how),
                    Ok(Report::Reaped(count)) => status.reaped = count,
                    Err(_) => {}
                })
                .await;
                sender.send_modify(|status| {
                    status.keeper_gone = true;
                    status.ended.get_or_insert_with(|| "lost its keeper process".into());
                });
            };
            let output = each_line(output, &sender, |status, line| {
                status.output.push_back(line);
                status.output.drain(..status.output.len().saturating_sub(KEPT_LINES));
            });
            tokio::join!(reports, output);
        });
        Self { claim, keeper: None, link, lifeline: Some(lifeline), status }
    }

    pub fn keeper(&self) -> &KeeperLink {
        &self.link
    }

    /// The pid of the program itself, once it runs.
    pub fn leader(&self) -> Option<i32> {
        self.status.borrow().leader
    }

    /// Waits for a line of output from which `pick` takes something. Pends if none ever comes.
    pub async fn line<T>(&self, pick: impl Fn(&str) -> Option<T>) -> T {
        let mut found = None;
        let _ = self
            .status
            .clone()
            .wait_for(|status| {
                found = status.output.iter().find_map(|line| pick(line));
                found.is_some()
            })
            .await;
        match found {
            Some(found) => found,
            None => std::future::pending().await,
        }
    }

    /// Waits for the program to end, and says how it did.
    pub async fn ended(&self) -> String {
        let mut status = self.status.clone();
        let _ = status.wait_for(|status| status.ended.is_some()).await;
        status.borrow().ended.clone().unwrap_or_default()
    }

    /// What the tree last printed. Whole only after [`Self::end`].
    pub async fn last_words(&self) -> Vec<String> {
        let _ = timeout(Duration::from_secs(1), self.status.clone().wait_for(|_| false)).await;
        self.status.borrow().output.iter().cloned().collect()
    }

    /// Kills what remains of the tree, then sweeps whatever escaped the keeper, or the keeper itself.
    /// Returns how many processes had to be killed.
    pub async fn end(&mut self) -> usize {
        if self.lifeline.take().is_none() {
            return 0;
        }
        let _ = kill(Pid::from_raw(self.link.pid), Signal::SIGCONT);
        let finished =
            timeout(Duration::from_secs(3), self.status.clone().wait_for(|status| status.keeper_gone))
                .await
                .is_ok();
        let mut reaped = self.status.borrow().reaped;
        // The keeper's last act is to remove the record.
        let unswept = self.claim.file.exists() || self.claim.scratch.exists();
        if unswept || !finished {
            let (claim, keeper) =
                (Claim::load(&self.claim.file).unwrap_or_else(|| self.claim.clone()), self.link.pid);
            reaped += tokio::task::spawn_blocking(move || claim.sweep(Some(keeper))).await.unwrap_or(0);
        }
        match &mut self.keeper {
            Some(keeper) => drop(keeper.kill().await),
            None => {
                let keeper = Pid::from_raw(self.link.pid);
                let _ = kill(keeper, Signal::SIGKILL);
                let _ = tokio::task::spawn_blocking(move || waitpid(keeper, None)).await;
            }
        }
        KEEPERS.locked().remove(&self.link.pid);
        if unswept && self.claim.reaping != Reaping::Portable {
            let _ = tokio::task::spawn_blocking(reap_strays).await;
        }
        reaped
    }
}

fn spawn_keeper(
    plan: &[u8],
    claim: &Claim,
    env: &BTreeMap<String, String>,
    pipes: Option<[OwnedFd; 2]>,
) -> std::io::Result<(Child, std::io::PipeWriter)> {
    let (input, mut lifeline) = std::io::pipe()?;
    let mut command = Command::new(os::own_program());
    command
        .arg0(keeper::NAME.to_string_lossy().as_ref())
        .arg("keep")
        .env_clear()
        .envs(env)
        .current_dir(&claim.scratch);
    command.stdin(input).stdout(Stdio::piped()).stderr(Stdio::piped());
    // SAFETY: only system calls run between fork and exec.
    unsafe {
        command.pre_exec(move || {
            nix::unistd::setsid()?;
            if let Some([first, second]) = &pipes {
                // Both are moved clear of 3 and 4 first, since either may have one of those numbers.
                let clear = [
                    fcntl(first, FcntlArg::F_DUPFD_CLOEXEC(5))?,
                    fcntl(second, FcntlArg::F_DUPFD_CLOEXEC(5))?,
                ];
                for (from, to) in clear.into_iter().zip([3, 4]) {
                    let _ =
                        nix::unistd::dup2_raw(std::os::fd::BorrowedFd::borrow_raw(from), to)?.into_raw_fd();
                }
            }
            Ok(())
        });
    }
    let keeper = command.spawn()?;
    drop(command);
    lifeline.write_all(plan)?;
    Ok((keeper, lifeline))
}

async fn each_line(
    stream: impl AsyncRead + Unpin,
    status: &watch::Sender<TreeStatus>,
    note: impl Fn(&mut TreeStatus, String),
) {
    let mut stream = BufReader::with_capacity(1024, stream);
    let mut line = Vec::new();
    while let Ok(1..) = (&mut stream).take(MAX_LINE).read_until(b'\n', &mut line).await {
        status.send_modify(|status| note(status, String::from_utf8_lossy(&line).trim_end().into()));
        line.clear();
    }
}

/// A killed keeper's orphans come to the service. One that died by itself can no longer be traced
/// to its browser, but any dead child that is no keeper is such an orphan.
pub fn reap_strays() {
    let me = std::process::id() as i32;
    for process in os::table() {
        if process.parent == me
            && process.status == Status::Zombie
            && !KEEPERS.locked().contains(&process.id.pid)
        {
            let _ = waitpid(Pid::from_raw(process.id.pid), Some(WaitPidFlag::WNOHANG));
        }
    }
}
