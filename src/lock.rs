//! The file lock that decides which process serves, and records where.

use std::fs::{File, TryLockError};
use std::os::fd::{AsRawFd, OwnedFd, RawFd};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::{Path, PathBuf};

use nix::sys::signal::{Signal, kill};
use nix::unistd::Pid;

use crate::paths::{Paths, make_private};
use crate::wire::{Error, Result};

/// The service's lock, held until it is dropped. The system releases it however the process ends.
pub struct Lock {
    file: File,
    path: PathBuf,
}

/// What the service that last held the lock wrote in it.
pub struct Holder {
    pub pid: i32,
    pub socket: PathBuf,
}

impl Holder {
    /// Asks the service to put its sessions to sleep and exit. Call this only while the lock is held, since
    /// the pid may otherwise be another process's.
    pub fn terminate(&self) {
        self.signal(Signal::SIGTERM);
        self.signal(Signal::SIGCONT);
    }

    pub fn signal(&self, signal: Signal) {
        let _ = kill(Pid::from_raw(self.pid), signal);
    }
}

impl Lock {
    /// Takes the lock, or returns `None` if another process holds it.
    pub fn try_take(paths: &Paths) -> Result<Option<Self>> {
        let path = paths.lock();
        make_private(paths.state())?;
        make_private(path.parent().unwrap_or(&path))?;
        let file =
            File::options().read(true).write(true).create(true).truncate(false).mode(0o600).open(&path);
        let file = file.map_err(|reason| Error::io("open", &path, reason))?;
        match file.try_lock() {
            Ok(()) => {
                file.set_len(0).map_err(|reason| Error::io("write", &path, reason))?;
                Ok(Some(Self { file, path }))
            }
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(reason)) => Err(Error::io("lock", &path, reason)),
        }
    }

    /// Goes on with the lock that this process held before it replaced its program.
    pub fn resume(descriptor: OwnedFd, paths: &Paths) -> Self {
        Self { file: descriptor.into(), path: paths.lock() }
    }

    pub fn descriptor(&self) -> RawFd {
        self.file.as_raw_fd()
    }

    pub fn announce(&self, socket: &Path) -> Result<()> {
        let text = format!("{}\n{}\n", std::process::id(), socket.display());
        let written = self.file.set_len(0).and_then(|()| self.file.write_all_at(text.as_bytes(), 0));
        written.map_err(|reason| Error::io("write", &self.path, reason))
    }

    /// Whether the file is still the one that other processes would find.
    pub fn is_in_place(&self) -> bool {
        self.path.metadata().ok().map(|it| it.ino()) == self.file.metadata().ok().map(|it| it.ino())
    }
}

/// Reads the lock file. The service that wrote it may have died since: see [`is_held`].
pub fn holder(paths: &Paths) -> Option<Holder> {
    let text = std::fs::read_to_string(paths.lock()).ok()?;
    let (pid, socket) = text.strip_suffix('\n')?.split_once('\n')?;
    Some(Holder { pid: pid.parse().ok().filter(|&pid| pid > 0)?, socket: socket.into() })
}

pub fn is_held(paths: &Paths) -> bool {
    File::open(paths.lock()).is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}
