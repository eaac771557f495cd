//! A session's directory: its checkpoint, and the way to its profile. Every method here blocks on the disk.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::checkpoint::Checkpoint;
use super::parts::{Index, Parts};
use crate::browser::Profile;
use crate::paths::{self, Paths};
use crate::wire::{Code, Error, Result, frame};

/// Keeps a service on another host of the same home from using a persistent profile.
pub struct ProfileLock(std::fs::File);

impl Drop for ProfileLock {
    /// Closing would not do: a process that is being forked holds the file too, until its `exec`.
    fn drop(&mut self) {
        let _ = self.0.unlock();
    }
}

#[derive(Clone, Debug)]
pub struct Store {
    dir: PathBuf,
    parts: Parts,
    pub persistent: bool,
}

impl Store {
    fn new(dir: PathBuf, persistent: bool) -> Self {
        Self { parts: Parts::new(dir.join("checkpoint.parts")), dir, persistent }
    }

    /// A persistent session of this name, if there is one, is the session of this name.
    pub fn open(paths: &Paths, name: &str, persist: bool) -> Self {
        let kept = paths.persistent().join(name);
        let persistent = persist || kept.exists();
        Self::new(if persistent { kept } else { paths.sessions().join(name) }, persistent)
    }

    /// Every session on disk, by name.
    pub fn all(paths: &Paths) -> Vec<(String, Self)> {
        let stores = |root: PathBuf, persistent| {
            paths::entries(&root).into_iter().map(move |dir| Self::new(dir, persistent))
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

    /// Holds its routes, headers, HTTP logins and HAR recording.
    pub fn network_dir(&self) -> PathBuf {
        self.dir.join("network")
    }

    /// Holds a recording until it is saved.
    pub fn recording_dir(&self) -> PathBuf {
        self.dir.join("recording")
    }

    /// Holds the files that a person has given to its pages.
    pub fn uploads_dir(&self) -> PathBuf {
        self.dir.join("uploads")
    }

    /// Where downloads go until the user chooses a directory.
    pub fn downloads_dir(&self) -> PathBuf {
        self.dir().join("downloads")
    }

    /// Apart from the checkpoint, so that setting a damaged one aside does not open the fence.
    fn fence_file(&self) -> PathBuf {
        self.dir.join("allowed-domains")
    }

    /// The list of hosts to which it has been confined.
    pub fn fence(&self) -> Result<Option<String>> {
        match std::fs::read_to_string(self.fence_file()) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
            list => list.map(Some).map_err(|reason| Error::io("read", &self.fence_file(), reason)),
        }
    }

    pub fn keep_fence(&self, list: &str) -> Result<()> {
        self.make()?;
        paths::write_private(&self.fence_file(), list.as_bytes(), self.persistent)
    }

    /// The profile that this session has used, or that it must use because it is persistent.
    pub fn profile(&self) -> Option<Profile> {
        let entry = self.dir.join("profile");
        if self.persistent { Some(Profile(entry)) } else { entry.read_link().ok().map(Profile) }
    }

    pub fn make(&self) -> Result<()> {
        paths::make_private(&self.dir)
    }

    pub fn adopt(&self, profile: &Profile) -> Result<()> {
        self.make()?;
        if self.profile().as_ref() == Some(profile) {
            return Ok(());
        }
        std::os::unix::fs::symlink(&profile.0, self.dir.join("profile"))
            .map_err(|reason| Error::io("write in", &self.dir, reason))
    }

    pub fn lock(&self) -> Result<ProfileLock> {
        self.make()?;
        let path = self.dir.join("lock");
        let file = std::fs::File::create(&path).map_err(|reason| Error::io("write", &path, reason))?;
        let in_use = "this persistent session is in use on another machine; stop it there first";
        file.try_lock().map(|()| ProfileLock(file)).map_err(|_| Error::new(Code::InvalidState, in_use))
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
        self.peek()?.map(|divided| divided.joined(&self.parts)).transpose()
    }

    /// [`Self::load`], without the storage that is large.
    pub fn peek(&self) -> Result<Option<Checkpoint>, String> {
        match std::fs::read(self.file()) {
            Ok(bytes) if bytes.is_empty() => Err("the disk had no room for it".into()),
            Ok(bytes) => Checkpoint::decode(&bytes).map(Some),
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error.to_string()),
        }
    }

    pub fn set_aside(&self) -> PathBuf {
        let aside = self.dir.join("checkpoint.damaged");
        let _ = std::fs::rename(self.file(), &aside);
        let parts_aside = self.dir.join("checkpoint.damaged.parts");
        let _ = std::fs::remove_dir_all(&parts_aside);
        let _ = std::fs::rename(self.parts.dir(), parts_aside);
        aside
    }

    pub fn save(&self, checkpoint: &Checkpoint) -> Result<()> {
        // The old one must not stay: it may hold a login that has been ended. Its room may be enough for the new.
        self.replace(checkpoint).or_else(|error| {
            let emptied = std::fs::File::options().write(true).truncate(true).open(self.file());
            self.parts.keep_only(&Index::new());
            let mut file = emptied.map_err(|_| error.clone())?;
            file.write_all(&frame::encode(checkpoint)?)
                .inspect_err(|_| _ = file.set_len(0))
                .map_err(|_| error)
        })
    }

    /// The old checkpoint is whole until the new one is.
    fn replace(&self, checkpoint: &Checkpoint) -> Result<()> {
        self.make()?;
        // Only a persistent session has to survive a power cut.
        let divided = checkpoint.divided(&self.parts, self.persistent)?;
        paths::write_private(&self.file(), &frame::encode(&divided)?, self.persistent)?;
        self.parts.keep_only(&divided.parts);
        Ok(())
    }

    /// Whether [`Self::save`] had to give up the old checkpoint without room for the new. The profile is then as
    /// likely to be out of date.
    pub fn is_void(&self) -> bool {
        self.file().metadata().is_ok_and(|file| file.len() == 0)
    }

    /// What `stop` does. A persistent session keeps its profile, and its login with it.
    pub fn end(&self) -> Result<()> {
        if !self.persistent {
            return self.remove();
        }
        let _not_in_use_elsewhere = self.lock()?;
        // The fence stays with the login that it guards.
        let _ = std::fs::remove_dir_all(self.network_dir());
        let _ = std::fs::remove_dir_all(self.uploads_dir());
        let Ok(Some(last)) = self.load() else { return Ok(()) };
        self.save(&last.into_stopped())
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
