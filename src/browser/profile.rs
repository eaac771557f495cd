//! A browser's profile directory.

use std::path::{Path, PathBuf};

use super::confinement::Confinement;
use crate::paths::{self, Paths};
use crate::wire::{Error, Result};

/// An entry in the state directory: the profile itself, or a link to where a snap or Flatpak can use it.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Profile(pub PathBuf);

impl Profile {
    /// A place for a new profile that is not persistent.
    pub fn fresh(paths: &Paths) -> Self {
        Self(paths.profiles().join(unique_name()))
    }

    /// Makes the profile if it is new, and returns the path to give `program`.
    pub fn prepare(&self, program: &Path, paths: &Paths) -> Result<PathBuf> {
        if !self.0.exists() {
            let _ = std::fs::remove_file(&self.0);
            paths::make_private(self.0.parent().unwrap_or(&self.0))?;
            match Confinement::of(program) {
                None => paths::make_private(&self.0)?,
                Some(confinement) => {
                    let real = confinement.own_dir(&paths.home).join(format!("vibium-{}", unique_name()));
                    std::os::unix::fs::symlink(&real, &self.0)
                        .map_err(|reason| Error::io("make", &self.0, reason))?;
                    paths::make_private(&real)?;
                }
            }
        }
        let real = self.real();
        // Left by a browser that was killed. They name a pid, which may be someone else's by now.
        for name in ["SingletonLock", "SingletonSocket", "SingletonCookie"] {
            let _ = std::fs::remove_file(real.join(name));
        }
        Ok(real)
    }

    /// If `program` is confined, checks that it can reach the profile `in_use`, and makes the empty directory through
    /// which its uploads and downloads pass. That is in this profile, so that it is removed along with it.
    pub fn prepare_staging(&self, program: &Path, in_use: &Path, paths: &Paths) -> Result<Option<PathBuf>> {
        let Some(confinement) = Confinement::of(program) else { return Ok(None) };
        confinement.check_profile(in_use, &paths.home)?;
        let staging = self.prepare(program, paths)?.join("vibium-staging");
        let _ = std::fs::remove_dir_all(&staging);
        paths::make_private(&staging)?;
        Ok(Some(staging))
    }

    pub fn remove(&self) {
        let _ = std::fs::remove_dir_all(self.real());
        let _ = std::fs::remove_file(&self.0);
    }

    fn real(&self) -> PathBuf {
        self.0.read_link().unwrap_or_else(|_| self.0.clone())
    }
}

pub(super) fn unique_name() -> String {
    use std::hash::BuildHasher;
    format!("{:016x}", std::hash::RandomState::new().hash_one(std::process::id()))
}
