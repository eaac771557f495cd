//! Copies uploads to where a confined browser, such as a snap, can read them.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use crate::bidi::Connection;
use crate::files::on_file;
use crate::sync::Locked;
use crate::wire::Result;

/// A directory with the copy of one upload, which is deleted on drop.
struct StagedUpload(PathBuf);

impl Drop for StagedUpload {
    fn drop(&mut self) {
        let directory = std::mem::take(&mut self.0);
        std::thread::spawn(move || std::fs::remove_dir_all(directory));
    }
}

/// The copies of one workspace. They last as long as it does, since a page may read a file long after it was given it.
#[derive(Default)]
pub struct StagedUploads(Mutex<Vec<StagedUpload>>);

impl StagedUploads {
    /// The paths under which the browser can read `files`.
    pub async fn readable_paths(&self, bidi: &Connection, files: &[PathBuf]) -> Result<Vec<PathBuf>> {
        let Some(staging) = bidi.staging() else { return Ok(files.to_vec()) };
        let mut copies = Vec::new();
        for file in files {
            let staging = staging.to_owned();
            let (staged, copy) = on_file("copy", file, move |file| stage(file, &staging)).await?;
            self.0.locked().push(staged);
            copies.push(copy);
        }
        Ok(copies)
    }
}

fn stage(file: &Path, staging: &Path) -> io::Result<(StagedUpload, PathBuf)> {
    let real = file.canonicalize()?;
    if staging.canonicalize()?.starts_with(&real) {
        return Err(io::Error::other("it holds the browser's own profile"));
    }
    let staged = StagedUpload(tempfile::tempdir_in(staging)?.keep());
    let copy = staged.0.join(file.file_name().or(real.file_name()).unwrap_or_default());
    copy_tree(&real, &copy)?;
    Ok((staged, copy))
}

/// Keeps the time of each file, which pages can see. Leaves out special files, and links to folders, which may loop.
fn copy_tree(from: &Path, to: &Path) -> io::Result<()> {
    if from.is_file() {
        let (mut original, mut copy) = (std::fs::File::open(from)?, std::fs::File::create_new(to)?);
        io::copy(&mut original, &mut copy)?;
        copy.set_modified(original.metadata()?.modified()?)?;
    } else if from.symlink_metadata()?.is_dir() {
        std::fs::create_dir(to)?;
        for entry in from.read_dir()? {
            let name = entry?.file_name();
            copy_tree(&from.join(&name), &to.join(&name))?;
        }
    }
    Ok(())
}
