//! What one browser owns, and the reaping of it: by ownership, never by name.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use nix::sys::signal::{Signal, kill};
use nix::sys::wait::{WaitPidFlag, WaitStatus, waitpid};
use nix::unistd::Pid;
use serde::{Deserialize, Serialize};

use crate::os::{self, Identity, Process, Reaping, Status};
use crate::paths::{self, Paths};
use crate::wire::{Error, Result};

/// A process stuck in the kernel cannot be killed. After this long it is left to a later sweep.
const PATIENCE: Duration = Duration::from_secs(10);

/// Kept on disk for as long as any of it may exist, so that it can be swept after a hard stop.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Claim {
    pub file: PathBuf,
    pub reaping: Reaping,
    boot: String,
    /// The browser's private `TMPDIR`. Its name also marks processes that have left the tree.
    pub scratch: PathBuf,
    pub cgroup: Option<PathBuf>,
    pub keeper: Option<Identity>,
    /// The keeper's child, which leads a process group.
    pub leader: Option<Identity>,
}

impl Claim {
    pub fn stake(paths: &Paths, reaping: Reaping) -> Result<Self> {
        paths::make_private(&paths.claims())?;
        // Not $TMPDIR: the path must be short enough for the socket that Chrome makes below it.
        let mut scratch = tempfile::Builder::new();
        scratch
            .prefix("vibium-")
            .rand_bytes(10)
            .permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let scratch =
            scratch.tempdir_in("/tmp").map_err(|reason| Error::io("write in", Path::new("/tmp"), reason))?;
        let name = scratch.path().file_name().unwrap_or_default();
        let own = (reaping == Reaping::Cgroup).then(|| os::cgroup_of(std::process::id() as i32)).flatten();
        let cgroup = own.map(|own| os::browsers_cgroup(own).join(name));
        let claim = Self {
            file: paths.claims().join(name),
            reaping,
            boot: os::boot_id(),
            scratch: scratch.path().into(),
            cgroup: cgroup.filter(|dir| std::fs::create_dir(dir).is_ok()),
            keeper: None,
            leader: None,
        };
        claim.save()?;
        let _ = scratch.keep();
        Ok(claim)
    }

    pub fn save(&self) -> Result<()> {
        paths::write_private(&self.file, &crate::wire::frame::encode(self)?, false)
    }

    pub fn load(file: &Path) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(file).ok()?).ok()
    }

    /// A flag that means nothing to the browser, and shows in its command line.
    pub fn marker(&self) -> String {
        format!("--vibium-scratch={}", self.scratch.display())
    }

    /// Where crash dumps go. The crash handlers leave the tree, and are known by this.
    pub fn crash_dir(&self) -> PathBuf {
        self.scratch.join("crashes")
    }

    /// The claimed processes, the keeper among them.
    pub fn members<'a>(&self, table: &'a [Process]) -> Vec<&'a Process> {
        if self.boot != os::boot_id() {
            return Vec::new();
        }
        let markers = [self.marker(), format!("--database={}", self.crash_dir().display())];
        // Firefox's crash helper leaves the group too, and is given `TMPDIR` as an argument.
        let tmpdir = format!(" {}/ ", self.scratch.display());
        // A group's number is not given out again while it has members, unless a stranger now leads it.
        let is_stranger =
            |leader: &Identity| table.iter().any(|now| now.id.pid == leader.pid && now.id != *leader);
        let group = self.leader.as_ref().filter(|leader| !is_stranger(leader)).map(|leader| leader.pid);
        os::family(table, |process| {
            Some(&process.id) == self.keeper.as_ref()
                || Some(process.group) == group
                || process.command.split_once("/crashhelper ").is_some_and(|(_, args)| args.contains(&tmpdir))
                || process.command.split(' ').any(|word| markers.iter().any(|marker| marker == word))
        })
    }

    /// Kills every claimed process but the caller, reaps those that are its children, and removes the
    /// files. `spared` is a child that someone else waits for. Returns how many it killed.
    pub fn sweep(&self, spared: Option<i32>) -> usize {
        if let Some(cgroup) = &self.cgroup {
            let _ = std::fs::write(cgroup.join("cgroup.kill"), "1");
        }
        let (me, started) = (std::process::id() as i32, Instant::now());
        let mut killed: HashSet<Identity> = HashSet::new();
        loop {
            let table = self.reaping.table();
            let mut members = self.members(&table);
            members.retain(|process| process.id.pid != me);
            // A dying process loses its command line and its parent, but it is still ours to wait for.
            members.extend(table.iter().filter(|process| killed.contains(&process.id)));
            let mut remain = false;
            for process in members {
                let pid = Pid::from_raw(process.id.pid);
                // A zombie too, since its other threads may still run.
                let _ = kill(pid, Signal::SIGKILL);
                if process.status != Status::Zombie {
                    killed.insert(process.id.clone());
                    remain = true;
                } else if process.parent == me && Some(process.id.pid) != spared {
                    remain |= waitpid(pid, Some(WaitPidFlag::WNOHANG)) == Ok(WaitStatus::StillAlive);
                }
            }
            if !remain {
                self.remove_files();
            }
            if !remain || started.elapsed() > PATIENCE {
                return killed.len();
            }
            std::thread::sleep(Duration::from_millis(4));
        }
    }

    fn remove_files(&self) {
        let _ = std::fs::remove_dir_all(&self.scratch);
        let _ = self.cgroup.as_ref().map(std::fs::remove_dir);
        let _ = std::fs::remove_file(self.file.with_extension("new"));
        let _ = std::fs::remove_file(&self.file);
    }
}

/// Every claim on disk. With no service running, each of them is a leftover.
pub fn on_record(paths: &Paths) -> Vec<Claim> {
    paths::entries(&paths.claims()).iter().filter_map(|file| Claim::load(file)).collect()
}
