//! Reads and writes the files that users name, off the runtime's thread.

use std::fs::{File, OpenOptions, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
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
        if path == Path::new("/dev/null") {
            Ok(())
        } else {
            replace(path, readers, |file| file.write_all(&bytes))
        }
    })
    .await
}

/// Has `fill` write a file, which then takes the place of any at `path` in one step. If anything fails, that one stays as
/// it was. It makes the directories, and writes through a symbolic link.
pub fn replace<T>(
    path: &Path,
    readers: Readers,
    fill: impl FnOnce(&mut File) -> io::Result<T>,
) -> io::Result<T> {
    refuse_special(path)?;
    // This refuses a file that is read-only, and a loop of links.
    let old = match OpenOptions::new().write(true).open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        opened => Some(opened?.metadata()?.permissions()),
    };
    // Unlike `canonicalize`, this follows a link to a file that is not there yet.
    let mut path = path.to_owned();
    while let Ok(target) = path.read_link() {
        path.pop();
        path.push(target);
    }
    let directory = path.parent().unwrap_or(&path);
    std::fs::create_dir_all(directory)?;
    let mode = Permissions::from_mode(if readers == Readers::Owner { 0o600 } else { 0o666 });
    let mut draft = tempfile::Builder::new().prefix(".vibium-").permissions(mode).tempfile_in(directory)?;
    if let Some(old) = old.filter(|_| readers == Readers::Usual) {
        draft.as_file().set_permissions(old)?;
    }
    let filled = fill(draft.as_file_mut())?;
    draft.persist(&path)?;
    Ok(filled)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_that_fails_leaves_the_old_file_and_nothing_else() {
        let dir = tempfile::tempdir().unwrap();
        let path = dir.path().join("shot.png");
        std::fs::write(&path, "old").unwrap();
        let fail =
            |file: &mut File| file.write_all(b"half").and(Err::<(), _>(io::ErrorKind::StorageFull.into()));
        assert!(replace(&path, Readers::Usual, fail).is_err());
        assert_eq!(
            (std::fs::read_to_string(&path).unwrap(), crate::paths::entries(dir.path())),
            ("old".into(), vec![path])
        );
    }

    #[test]
    fn a_link_stays_a_link_and_its_file_keeps_its_mode_unless_it_is_to_be_private() {
        let dir = tempfile::tempdir().unwrap();
        let (link, file) = (dir.path().join("link"), dir.path().join("file"));
        std::os::unix::fs::symlink("file", &link).unwrap();
        let write = |readers| {
            replace(&link, readers, |file| file.write_all(b"new")).unwrap();
            file.metadata().unwrap().permissions().mode() & 0o777
        };
        write(Readers::Usual);
        std::fs::set_permissions(&file, Permissions::from_mode(0o640)).unwrap();
        assert_eq!([write(Readers::Usual), write(Readers::Owner)], [0o640, 0o600]);
        assert!(link.is_symlink());
    }
}
