//! Which files on disk are a session's downloads. A directory that the user has chosen holds other files too.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::handle::Session;
use crate::model::split_file_name;
use crate::paths;

/// What is known of them without a look at the disk.
#[derive(Default)]
pub struct Downloaded {
    /// The session's own directory for them, where every file is one.
    own_dir: PathBuf,
    /// Where they arrive now.
    dirs: Vec<PathBuf>,
    saved: Vec<PathBuf>,
    /// The id and the name of each that is arriving.
    arriving: Vec<(String, String)>,
}

pub struct DownloadedFile {
    pub path: PathBuf,
    pub bytes: u64,
    /// It is unfinished, and surely the session's.
    pub is_disposable: bool,
}

impl Session {
    /// With those of the sessions that have joined it. `None` unless it is at work in a browser of its own.
    pub fn downloaded(&self) -> Option<Downloaded> {
        let dirs = self.work().filter(|_| self.terms.joined.is_none())?.workspace().download_dirs();
        let mut known = Downloaded { own_dir: self.store.downloads_dir(), dirs, ..Downloaded::default() };
        for storage in self.guests().iter().map(|guest| guest.work()).chain([self.work()]).flatten() {
            let model = storage.workspace().model();
            known.saved.extend(model.downloads.saved().cloned());
            known.arriving.extend(model.downloads.arriving());
        }
        Some(known)
    }
}

impl Downloaded {
    /// It reads the disk.
    pub fn files(&self) -> Vec<DownloadedFile> {
        let searched = self.dirs.iter().filter(|_| !self.arriving.is_empty());
        let arriving = searched
            .flat_map(|dir| paths::entries(dir))
            .filter(|file| self.has_id_of(file) || self.has_name_of(file));
        let all: BTreeSet<_> =
            arriving.chain(paths::entries(&self.own_dir)).chain(self.saved.iter().cloned()).collect();
        let describe = |path: PathBuf| {
            let is_own = self.has_id_of(&path) || self.has_name_of(&path) && path.starts_with(&self.own_dir);
            Some(DownloadedFile { bytes: path.symlink_metadata().ok()?.len(), is_disposable: is_own, path })
        };
        all.into_iter().filter_map(describe).collect()
    }

    /// Chrome names an unfinished file after its download's id.
    fn has_id_of(&self, file: &Path) -> bool {
        self.arriving
            .iter()
            .any(|(id, _)| file.file_name().is_some_and(|name| *name == *format!("{id}.crdownload")))
    }

    /// Firefox puts `a.zip` in `a.RANDOM.zip.part`.
    fn has_name_of(&self, file: &Path) -> bool {
        let file = file.file_name().unwrap_or_default().to_string_lossy();
        self.arriving.iter().map(|(_, name)| split_file_name(name)).any(|(stem, extension)| {
            let middle =
                file.strip_prefix(stem).and_then(|rest| rest.strip_suffix(".part")?.strip_suffix(extension));
            middle.is_some_and(|middle| middle.starts_with('.'))
        })
    }
}
