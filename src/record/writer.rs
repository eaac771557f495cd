//! The files of one chunk. A thread of their own writes them, so the service never waits for the disk.

use std::fs::{self, File};
use std::io::{self, Write as _};
use std::os::unix::fs::FileExt;
use std::path::Path;
use std::sync::{Arc, mpsc};

use serde_json::Value;
use tempfile::TempDir;
use tokio::sync::oneshot;

use crate::bidi::protocol::network::Bytes;

/// Past this, only the steps themselves are kept: a page can log and fetch without end.
const MAX_BYTES: u64 = 1 << 30;

pub const TRACE: &str = "trace";
pub const NETWORK: &str = "network";
pub const RESOURCES: &str = "resources";
pub const SEGMENTS: &str = "video";
pub const MANIFEST: &str = "manifest.json";

pub enum Write {
    /// A line that is kept however large the chunk is.
    Trace(Value),
    /// A line whose number or size is up to the page.
    Detail(Value),
    Network(Value),
    /// A file, and a line that is added only if the file is kept.
    Resource {
        name: String,
        bytes: Bytes,
        line: Option<Value>,
    },
    /// More of the video's segment that began at this millisecond.
    Video {
        began_ms: u64,
        bytes: Bytes,
    },
    /// Replaces the manifest.
    Manifest(Value),
    /// Something is missing from the chunk, for this reason.
    Gap(String),
    /// Asks what is on disk once all earlier writes are.
    Report(oneshot::Sender<Written>),
}

/// A chunk's files at one moment. They may grow meanwhile, and stay for as long as this does.
pub struct Written {
    pub directory: Arc<TempDir>,
    pub trace_length: u64,
    pub network_length: u64,
    /// What is missing, and why.
    pub gap: Option<String>,
}

struct Writer {
    directory: Arc<TempDir>,
    trace: Lines,
    network: Lines,
    resource_bytes: u64,
    is_full: bool,
    gap: Option<String>,
}

struct Lines {
    file: File,
    /// Up to the end of the last whole line.
    length: u64,
}

/// Makes the files in a new directory below `parent`, which blocks. The directory is removed once the
/// sender and every [`Written`] are gone.
pub fn start(parent: &Path) -> io::Result<mpsc::Sender<Write>> {
    fs::create_dir_all(parent)?;
    let directory = Arc::new(tempfile::tempdir_in(parent)?);
    fs::create_dir(directory.path().join(RESOURCES))?;
    fs::create_dir(directory.path().join(SEGMENTS))?;
    let lines = |name| File::create(directory.path().join(name)).map(|file| Lines { file, length: 0 });
    let (trace, network) = (lines(TRACE)?, lines(NETWORK)?);
    let mut writer = Writer { directory, trace, network, resource_bytes: 0, is_full: false, gap: None };
    let (sender, writes) = mpsc::channel();
    std::thread::Builder::new().spawn(move || {
        for write in writes {
            if let Err(error) = writer.carry_out(write) {
                writer.is_full = true;
                writer.gap = Some(format!("it could not be written in full: {error}"));
            }
        }
    })?;
    Ok(sender)
}

impl Writer {
    fn carry_out(&mut self, write: Write) -> io::Result<()> {
        match write {
            Write::Trace(line) => self.trace.append(line)?,
            Write::Gap(reason) => drop(self.gap.get_or_insert(reason)),
            Write::Report(asker) => drop(asker.send(Written {
                directory: self.directory.clone(),
                trace_length: self.trace.length,
                network_length: self.network.length,
                gap: self.gap.clone(),
            })),
            Write::Manifest(manifest) => {
                let path = self.directory.path().join(MANIFEST);
                crate::paths::write_private(&path, manifest.to_string().as_bytes(), false)
                    .map_err(io::Error::other)?;
            }
            _ if !self.has_room() => {}
            Write::Detail(line) => self.trace.append(line)?,
            Write::Network(line) => self.network.append(line)?,
            Write::Video { began_ms, bytes } => {
                let (bytes, directory) =
                    (bytes.into_bytes().unwrap_or_default(), self.directory.path().join(SEGMENTS));
                self.resource_bytes += bytes.len() as u64;
                File::options()
                    .append(true)
                    .create(true)
                    .open(directory.join(began_ms.to_string()))?
                    .write_all(&bytes)?;
            }
            Write::Resource { name, bytes, line } => {
                let Some(bytes) = bytes.into_bytes() else { return Ok(()) };
                self.resource_bytes += bytes.len() as u64;
                fs::write(self.directory.path().join(RESOURCES).join(name), bytes)?;
                line.into_iter().try_for_each(|line| self.trace.append(line))?;
            }
        }
        Ok(())
    }

    fn has_room(&mut self) -> bool {
        if !self.is_full && self.trace.length + self.network.length + self.resource_bytes > MAX_BYTES {
            self.is_full = true;
            self.gap = Some("past 1 GiB, only the steps were kept".into());
        }
        !self.is_full
    }
}

impl Lines {
    /// The viewer gives up on a file with one broken line, so after a failure the next line takes
    /// the same place.
    fn append(&mut self, mut line: Value) -> io::Result<()> {
        if let Some(fields) = line.as_object_mut() {
            fields.retain(|_, value| !value.is_null());
        }
        let text = format!("{line}\n");
        self.file.write_all_at(text.as_bytes(), self.length)?;
        self.length += text.len() as u64;
        Ok(())
    }
}
