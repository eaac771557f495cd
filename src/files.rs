//! Reads and writes the files that users name, off the runtime's thread.

use std::fs::{File, OpenOptions, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;

use crate::wire::{Error, Result};

const MAX_TEXT_BYTES: u64 = 64 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Readers {
    /// Whoever the umask allows.
    Usual,
    /// The owner alone, also if the file was there before.
    Owner,
}

/// Runs `work` on a thread that may block, and names `path` in its error.
pub async fn on_file<T: Send + 'static>(
    verb: &str,
    path: &Path,
    work: impl FnOnce(&Path) -> io::Result<T> + Send + 'static,
) -> Result<T> {
    let owned = path.to_owned();
    let result = tokio::task::spawn_blocking(move || work(&owned)).await;
    result.unwrap_or_else(|panic| Err(io::Error::other(panic))).map_err(|error| Error::io(verb, path, error))
}

pub async fn save(path: &Path, bytes: Vec<u8>, readers: Readers) -> Result<()> {
    on_file("write", path, move |path| {
        if path == Path::new("/dev/null") { Ok(()) } else { create(path, readers)?.write_all(&bytes) }
    })
    .await
}

/// Opens an empty file, making its directories.
pub fn create(path: &Path, readers: Readers) -> io::Result<File> {
    refuse_special(path)?;
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    let mode = if readers == Readers::Owner { 0o600 } else { 0o666 };
    let file = OpenOptions::new().write(true).create(true).truncate(true).mode(mode).open(path)?;
    if readers == Readers::Owner {
        file.set_permissions(Permissions::from_mode(mode))?;
    }
    Ok(file)
}

pub async fn read_text(path: &Path) -> Result<String> {
    on_file("read", path, |path| {
        refuse_special(path)?;
        let mut bytes = Vec::new();
        if File::open(path)?.take(MAX_TEXT_BYTES + 1).read_to_end(&mut bytes)? as u64 > MAX_TEXT_BYTES {
            return Err(io::Error::other("it is larger than 64 MiB"));
        }
        crate::text::decode(&bytes).map_err(io::Error::other)
    })
    .await
}

/// A pipe would block for ever, and `/dev/stdout` would be the service's, not the client's.
pub fn refuse_special(path: &Path) -> io::Result<()> {
    let is_own_stream = ["/dev/stdin", "/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self"]
        .iter()
        .any(|stream| path.starts_with(stream));
    match path.metadata() {
        Ok(found) if found.is_dir() => Err(io::Error::other("it is a directory")),
        found if is_own_stream || found.as_ref().is_ok_and(|found| !found.is_file()) => {
            Err(io::Error::other("it is not a regular file"))
        }
        _ => Ok(()),
    }
}
