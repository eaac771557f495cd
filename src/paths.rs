//! Where an instance keeps its socket, settings and state.

use std::fs::DirBuilder;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use nix::unistd::{geteuid, gethostname};

use crate::wire::{Code, Error, Result};

/// `sun_path` holds 104 bytes on macOS and 108 on Linux.
const MAX_SOCKET_PATH: usize = 100;

#[derive(Clone, Debug)]
pub struct Paths {
    /// `VIBIUM_HOME`: a separate instance, which never goes through the service manager.
    pub separate: Option<PathBuf>,
    pub home: PathBuf,
    pub config_home: PathBuf,
    pub settings: PathBuf,
    pub cache: PathBuf,
    state: PathBuf,
    /// The directory of this machine's own state, since several machines may share a home directory.
    host: PathBuf,
}

/// A variable that is set and not empty.
pub fn env(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

/// A path in a variable, made absolute.
pub fn env_path(name: &str) -> Option<PathBuf> {
    std::path::absolute(std::env::var_os(name)?).ok()
}

impl Paths {
    pub fn from_env() -> Result<Self> {
        let base = etcetera::choose_base_strategy()
            .map_err(|_| Error::new(Code::InvalidSettings, "cannot find the home directory; set HOME"))?;
        let home = base.home_dir().to_owned();
        let separate = env_path("VIBIUM_HOME");
        // XDG_STATE_HOME is ignored, because cron lacks it and must find the same lock as a login shell.
        let state =
            separate.as_ref().map_or_else(|| home.join(".local/state/vibium"), |dir| dir.join("state"));
        let host = gethostname().unwrap_or_default().to_string_lossy().replace('/', "_");
        let system_cache =
            if cfg!(target_os = "macos") { home.join("Library/Caches") } else { base.cache_dir() };
        Ok(Self {
            settings: separate
                .clone()
                .unwrap_or_else(|| base.config_dir().join("vibium"))
                .join("config.toml"),
            cache: env_path("VIBIUM_CACHE_DIR").unwrap_or_else(|| system_cache.join("vibium")),
            host: host_dir(&state, &host, machine_id()),
            config_home: base.config_dir(),
            separate,
            home,
            state,
        })
    }

    /// The socket that a newly started service would use. The running service's socket is in the lock file.
    pub fn socket(&self) -> PathBuf {
        let directory = match (&self.separate, runtime_dir()) {
            (Some(home), _) => home.join("run"),
            (None, Some(runtime)) => runtime.join("vibium"),
            (None, None) => self.host.join("run"),
        };
        let socket = directory.join("vibium.sock");
        if socket.as_os_str().len() <= MAX_SOCKET_PATH {
            return socket;
        }
        let mut hasher = DefaultHasher::new();
        socket.hash(&mut hasher);
        format!("/tmp/vibium-{}-{:x}/vibium.sock", geteuid(), hasher.finish()).into()
    }

    /// The same instance, with its state elsewhere.
    pub fn with_state_in(&self, dir: &Path) -> Self {
        Self { state: dir.into(), host: dir.into(), ..self.clone() }
    }

    pub fn state(&self) -> &Path {
        &self.state
    }

    pub fn lock(&self) -> PathBuf {
        self.host.join("service.lock")
    }

    pub fn log(&self) -> PathBuf {
        self.host.join("service.log")
    }

    /// Holds a directory for each ordinary session, which lasts until it is stopped or the machine reboots.
    pub fn sessions(&self) -> PathBuf {
        self.host.join("sessions")
    }

    /// Holds a directory for each `--persist` session. These outlive a change of the host's name.
    pub fn persistent(&self) -> PathBuf {
        self.state.join("persistent")
    }

    /// Holds the temporary profiles. They are not kept by session, because a spare browser has no session
    /// yet.
    pub fn profiles(&self) -> PathBuf {
        self.host.join("profiles")
    }

    /// A record of each browser's processes, for the sweep after a hard stop.
    pub fn claims(&self) -> PathBuf {
        self.host.join("browsers")
    }

    /// One record for each session that we hold on a WebDriver server.
    pub fn remote_sessions(&self) -> PathBuf {
        self.host.join("remote")
    }
}

/// The directory of this machine's state. With a `machine` id it does not depend on the host's `name`.
fn host_dir(state: &Path, name: &str, machine: Option<String>) -> PathBuf {
    let by_name = format!("host-{name}");
    let Some(by_id) = machine.map(|id| state.join(format!("host-{id}"))) else { return state.join(by_name) };
    // State that is stored under the name stays there, since it holds absolute paths. A link leads to it from now on.
    if by_id.symlink_metadata().is_err() && state.join(&by_name).is_dir() {
        let _ = std::os::unix::fs::symlink(&by_name, &by_id);
        return state.join(by_name);
    }
    by_id.read_link().map_or(by_id, |target| state.join(target))
}

/// A Mac takes its host name from whichever network it is on, so it is known by its hardware's id.
#[cfg(target_os = "macos")]
fn machine_id() -> Option<String> {
    let (mut uuid, patience) = ([0; 16], nix::libc::timespec { tv_sec: 5, tv_nsec: 0 });
    // SAFETY: the buffer has the 16 bytes of a `uuid_t`.
    let status = unsafe { nix::libc::gethostuuid(uuid.as_mut_ptr(), &patience) };
    // Only a part of it, because the socket's path has to stay short.
    (status == 0).then(|| uuid[..6].iter().map(|byte| format!("{byte:02x}")).collect())
}

/// Linux keeps the name: hosts and containers made from one image may have the same `/etc/machine-id`.
#[cfg(not(target_os = "macos"))]
fn machine_id() -> Option<String> {
    None
}

/// This user's runtime directory, if there is one that is really theirs.
pub fn runtime_dir() -> Option<PathBuf> {
    let is_ours =
        |dir: &PathBuf| dir.metadata().is_ok_and(|it| it.is_dir() && it.uid() == geteuid().as_raw());
    env_path("XDG_RUNTIME_DIR")
        .filter(is_ours)
        .or_else(|| Some(format!("/run/user/{}", geteuid()).into()).filter(is_ours))
}

/// Makes `dir` and its missing parents with mode 0700, and refuses one that another user put there.
pub fn make_private(dir: &Path) -> Result<()> {
    let make = || {
        DirBuilder::new().recursive(true).mode(0o700).create(dir)?;
        if dir.symlink_metadata()?.uid() != geteuid().as_raw() {
            return Err(std::io::Error::other("it belongs to another user"));
        }
        std::fs::set_permissions(dir, PermissionsExt::from_mode(0o700))
    };
    make().map_err(|reason| Error::io("use the directory", dir, reason))
}

/// Replaces a file in one step, with mode 0600, so that a crash leaves the old one or the new.
pub fn write_private(path: &Path, contents: &[u8], durable: bool) -> Result<()> {
    use std::io::Write;
    use std::os::unix::fs::OpenOptionsExt;
    let draft = path.with_extension("new");
    let write = || {
        let mut file =
            std::fs::File::options().write(true).create(true).truncate(true).mode(0o600).open(&draft)?;
        file.write_all(contents)?;
        if durable {
            file.sync_data()?;
        }
        std::fs::rename(&draft, path)
    };
    write()
        .inspect_err(|_| _ = std::fs::remove_file(&draft))
        .map_err(|reason| Error::io("write", path, reason))
}

/// Whether the disk that holds `dir` has too little room left for a browser to save its profile.
pub fn is_disk_full(dir: &Path) -> bool {
    const LEAST_BYTES: u64 = 1 << 20;
    // The types of these differ between systems. Some file systems report no size at all.
    #[allow(clippy::unnecessary_cast)]
    nix::sys::statvfs::statvfs(dir).is_ok_and(|disk| {
        disk.blocks() > 0
            && (disk.blocks_available() as u64).saturating_mul(disk.fragment_size() as u64) < LEAST_BYTES
    })
}

/// The entries of a directory that may not exist, in order.
pub fn entries(dir: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> =
        std::fs::read_dir(dir).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    entries.sort();
    entries
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_machine_with_an_id_keeps_its_directory_under_another_name() {
        let state = tempfile::tempdir().unwrap();
        let dir = |name, id: &str| host_dir(state.path(), name, Some(id.into()));
        make_private(&dir("at-home", "1")).unwrap();
        assert_eq!(dir("at-work", "1"), dir("at-home", "1"));
        assert_ne!(dir("at-home", "2"), dir("at-home", "1"));
    }

    #[test]
    fn state_that_was_stored_under_the_name_stays_in_use() {
        let state = tempfile::tempdir().unwrap();
        let stored = host_dir(state.path(), "at-home", None);
        make_private(&stored).unwrap();
        make_private(&host_dir(state.path(), "at-work", None)).unwrap();
        for name in ["at-home", "at-work", "on-the-train"] {
            assert_eq!(host_dir(state.path(), name, Some("1".into())), stored);
        }
    }
}
