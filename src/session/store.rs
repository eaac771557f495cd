//! A session's directory: its checkpoint, and the way to its profile.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use crate::browser::Profile;
use crate::os::{self, Identity};
use crate::page::Snapshot;
use crate::paths::{self, Paths};
use crate::wire::{Code, Error, LaunchRequest, Result, frame};

/// A later format needs a higher number, and a migration from this one.
const VERSION: u32 = 1;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Checkpoint {
    version: u32,
    /// The boot in which it was written. Only persistent sessions outlive theirs.
    #[serde(default)]
    pub boot: String,
    #[serde(default)]
    pub owner: Option<Identity>,
    /// A persistent session that was stopped.
    #[serde(default)]
    pub stopped: bool,
    #[serde(default)]
    pub launch: LaunchRequest,
    pub snapshot: Snapshot,
}

impl Checkpoint {
    pub fn new(owner: Option<Identity>, launch: LaunchRequest, snapshot: Snapshot) -> Self {
        Self { version: VERSION, boot: os::boot_id(), owner, stopped: false, launch, snapshot }
    }
}

#[derive(Clone, Debug)]
pub struct Store {
    dir: PathBuf,
    pub persistent: bool,
}

impl Store {
    /// A persistent session of this name, if there is one, is the session of this name.
    pub fn open(paths: &Paths, name: &str, persist: bool) -> Self {
        let kept = paths.persistent().join(name);
        let persistent = persist || kept.exists();
        Self { dir: if persistent { kept } else { paths.sessions().join(name) }, persistent }
    }

    /// Every session on disk, by name.
    pub fn all(paths: &Paths) -> Vec<(String, Self)> {
        let stores = |root: PathBuf, persistent| {
            paths::entries(&root).into_iter().map(move |dir| Self { dir, persistent })
        };
        let named = |store: Self| Some((store.dir.file_name()?.to_str()?.to_owned(), store));
        stores(paths.sessions(), false).chain(stores(paths.persistent(), true)).filter_map(named).collect()
    }

    pub fn dir(&self) -> &Path {
        &self.dir
    }

    fn file(&self) -> PathBuf {
        self.dir.join("checkpoint.json")
    }

    /// The profile that this session has used, or that it must use because it is persistent.
    pub fn profile(&self) -> Option<Profile> {
        let entry = self.dir.join("profile");
        if self.persistent { Some(Profile(entry)) } else { entry.read_link().ok().map(Profile) }
    }

    pub fn adopt(&self, profile: &Profile) -> Result<()> {
        paths::make_private(&self.dir)?;
        if self.profile().as_ref() == Some(profile) {
            return Ok(());
        }
        std::os::unix::fs::symlink(&profile.0, self.dir.join("profile"))
            .map_err(|reason| Error::io("write in", &self.dir, reason))
    }

    /// Keeps a service on another host of the same home from using a persistent profile meanwhile.
    pub fn lock(&self) -> Result<std::fs::File> {
        paths::make_private(&self.dir)?;
        let path = self.dir.join("lock");
        let file = std::fs::File::create(&path).map_err(|reason| Error::io("write", &path, reason))?;
        let in_use = "this persistent session is in use on another machine; stop it there first";
        file.try_lock().map(|()| file).map_err(|_| Error::new(Code::InvalidState, in_use))
    }

    /// Kept as the checkpoint's own time, so that an idle session rewrites nothing.
    pub fn mark_awake(&self) {
        let _ = std::fs::File::open(self.file()).and_then(|file| file.set_modified(SystemTime::now()));
    }

    /// `None` without a checkpoint.
    pub fn last_awake(&self) -> Option<SystemTime> {
        self.file().metadata().and_then(|it| it.modified()).ok()
    }

    /// The error says why the checkpoint cannot be used.
    pub fn load(&self) -> Result<Option<Checkpoint>, String> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let bytes = match std::fs::read(self.file()) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(None),
            bytes => bytes.map_err(|error| error.to_string())?,
        };
        // serde's own message may quote the file, which holds cookies.
        let damaged = |_| "it is damaged".to_owned();
        match serde_json::from_slice::<Header>(&bytes).map_err(damaged)?.version {
            VERSION => serde_json::from_slice(&bytes).map(Some).map_err(damaged),
            other => Err(format!("it has format version {other}, and this release reads {VERSION}")),
        }
    }

    pub fn set_aside(&self) -> PathBuf {
        let aside = self.dir.join("checkpoint.damaged");
        let _ = std::fs::rename(self.file(), &aside);
        aside
    }

    pub fn save(&self, checkpoint: &Checkpoint) -> Result<()> {
        paths::make_private(&self.dir)?;
        // Only a persistent session has to survive a power cut.
        paths::write_private(&self.file(), &frame::encode(checkpoint)?, self.persistent)
    }

    /// What `stop` does. A persistent session keeps its profile, and its login with it: session
    /// cookies are in no profile.
    pub fn end(&self) -> Result<()> {
        if !self.persistent {
            return self.remove();
        }
        let _not_in_use_elsewhere = self.lock()?;
        let Ok(Some(last)) = self.load() else { return Ok(()) };
        // The profile suits only the engine that made it.
        let launch = LaunchRequest { engine: last.launch.engine, ..LaunchRequest::default() };
        self.save(&Checkpoint {
            stopped: true,
            ..Checkpoint::new(None, launch, last.snapshot.without_tabs())
        })
    }

    pub fn remove(&self) -> Result<()> {
        let lock = self.persistent.then(|| self.lock()).transpose()?;
        // The login goes first, should this be cut short.
        let _ = std::fs::remove_file(self.file());
        self.profile().iter().for_each(Profile::remove);
        // NFS cannot delete a file that is open.
        drop(lock);
        match std::fs::remove_dir_all(&self.dir) {
            Err(reason) if self.dir.exists() => Err(Error::io("remove", &self.dir, reason)),
            _ => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_1_checkpoint_opens_whole() {
        let sample = include_str!("../../tests/samples/checkpoint-v1.json");
        let dir = tempfile::tempdir().unwrap();
        let store = Store { dir: dir.path().into(), persistent: false };
        std::fs::write(store.file(), sample).unwrap();
        let loaded = serde_json::to_value(store.load().unwrap().unwrap()).unwrap();
        assert_holds(&loaded, &serde_json::from_str(sample).unwrap());
    }

    /// Later releases may add fields, but lose none.
    fn assert_holds(whole: &serde_json::Value, part: &serde_json::Value) {
        match part {
            serde_json::Value::Object(fields) => {
                fields.iter().for_each(|(key, part)| assert_holds(&whole[key], part))
            }
            serde_json::Value::Array(items) => {
                items.iter().enumerate().for_each(|(at, part)| assert_holds(&whole[at], part))
            }
            _ => assert_eq!(whole, part),
        }
    }
}
