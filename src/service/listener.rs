//! The socket, and the lock that gives the right to it.

use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::net::{UnixListener, UnixStream};

use super::handover::Handover;
use crate::lock::Lock;
use crate::paths::make_private;
use crate::session::FrozenPool;
use crate::wire::{Code, Error, Result};

pub struct Listener {
    socket: UnixListener,
    path: PathBuf,
    inode: u64,
    /// The service manager made the socket, and keeps it when the service stops.
    inherited: bool,
    check: tokio::time::Interval,
    lock: std::sync::Arc<Lock>,
}

impl Listener {
    pub fn new(
        inherited: Option<std::os::unix::net::UnixListener>,
        path: PathBuf,
        lock: std::sync::Arc<Lock>,
    ) -> Result<Self> {
        let path = inherited
            .as_ref()
            .and_then(|it| Some(it.local_addr().ok()?.as_pathname()?.to_owned()))
            .unwrap_or(path);
        // The manager goes on passing a socket whose file has been removed or replaced.
        let inherited = inherited.filter(|_| std::os::unix::net::UnixStream::connect(&path).is_ok());
        let is_inherited = inherited.is_some();
        let socket = match inherited {
            None => bind(&path)?,
            Some(socket) => socket
                .set_nonblocking(true)
                .and_then(|()| UnixListener::from_std(socket))
                .map_err(|reason| Error::io("listen on", &path, reason))?,
        };
        lock.announce(&path)?;
        Ok(Self::of(socket, path, is_inherited, lock))
    }

    /// Goes on with the socket that the service had before an upgrade.
    pub fn resume(socket: OwnedFd, is_managers: bool, lock: std::sync::Arc<Lock>) -> std::io::Result<Self> {
        let socket = UnixListener::from_std(socket.into())?;
        let path = socket.local_addr()?.as_pathname().map(PathBuf::from).unwrap_or_default();
        Ok(Self::of(socket, path, is_managers, lock))
    }

    fn of(socket: UnixListener, path: PathBuf, inherited: bool, lock: std::sync::Arc<Lock>) -> Self {
        let mut check = tokio::time::interval(Duration::from_millis(500));
        check.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
        Self { socket, inode: inode(&path).unwrap_or(0), path, inherited, check, lock }
    }

    pub fn handover(&self, stays: bool, pool: FrozenPool) -> Handover {
        let (lock, listener) = (self.lock.descriptor(), self.socket.as_raw_fd());
        Handover {
            release: crate::VERSION.into(),
            lock,
            listener,
            is_managers_socket: self.inherited,
            stays,
            is_to_stop: false,
            pool,
        }
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The next connection of this user. `None` once clients can no longer find this service.
    pub async fn accept(&mut self) -> Option<UnixStream> {
        loop {
            tokio::select! {
                accepted = self.socket.accept() => match accepted {
                    Ok((stream, _)) if crate::os::peer_uid(&stream) == Ok(nix::unistd::geteuid().as_raw()) => return Some(stream),
                    Ok(_) => tracing::warn!("refused a connection from another user"),
                    // Out of descriptors, most likely: trying again at once would only spin.
                    Err(_) => tokio::time::sleep(Duration::from_millis(50)).await,
                },
                _ = self.check.tick() => self.stay_reachable().inspect_err(|error| tracing::warn!("{error}")).ok()?,
            }
        }
    }

    fn stay_reachable(&mut self) -> Result<()> {
        if !self.lock.is_in_place() {
            return Err(Error::new(Code::ServiceUnavailable, "the state directory was removed"));
        }
        if inode(&self.path) != Some(self.inode) {
            self.socket = bind(&self.path)?;
            (self.inode, self.inherited) = (inode(&self.path).unwrap_or(0), false);
            tracing::warn!("the socket was removed, and has been made again");
        }
        Ok(())
    }

    pub fn close(self) {
        if !self.inherited && inode(&self.path) == Some(self.inode) {
            let _ = std::fs::remove_file(&self.path);
            let _ = self.path.parent().map(std::fs::remove_dir);
        }
    }
}

fn inode(path: &Path) -> Option<u64> {
    path.symlink_metadata().ok().map(|it| it.ino())
}

fn bind(path: &Path) -> Result<UnixListener> {
    make_private(path.parent().unwrap_or(path))?;
    if std::os::unix::net::UnixStream::connect(path).is_ok() {
        return Err(Error::new(
            Code::ServiceUnavailable,
            format!("another service listens on {}", path.display()),
        ));
    }
    let _ = std::fs::remove_file(path);
    let socket = UnixListener::bind(path).map_err(|reason| Error::io("listen on", path, reason))?;
    std::fs::set_permissions(path, PermissionsExt::from_mode(0o600))
        .map_err(|reason| Error::io("protect", path, reason))?;
    Ok(socket)
}
