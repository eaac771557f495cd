//! The responses of one route. Their bodies stay on disk, in one file.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::files::{self, Readers};

/// Chrome takes no message of over 100 MB, and base64 adds a third.
pub const MAX_BODY: usize = 64 << 20;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Recorded {
    /// The request that it answers, if it comes from a HAR file.
    pub method: String,
    pub url: String,
    pub posted: Option<String>,
    /// 0 for a request that failed.
    pub status: u16,
    pub headers: Vec<(String, String)>,
    /// Where its body begins in the file, and how long it is.
    pub body: (u64, usize),
}

impl Recorded {
    /// `stem` is the one that it was written under. It blocks.
    pub fn read_body(&self, stem: &Path) -> io::Result<Vec<u8>> {
        let mut body = vec![0; self.body.1];
        File::open(stem.with_extension("bodies"))?.read_exact_at(&mut body, self.body.0)?;
        Ok(body)
    }
}

/// Writes the two files that begin with one stem. Every method blocks.
pub struct Responses {
    bodies: File,
    length: u64,
    all: Vec<Recorded>,
}

impl Responses {
    pub fn create(stem: &Path) -> io::Result<Self> {
        Ok(Self {
            bodies: File::options()
                .write(true)
                .create(true)
                .truncate(true)
                .mode(0o600)
                .open(stem.with_extension("bodies"))?,
            length: 0,
            all: Vec::new(),
        })
    }

    pub fn add(&mut self, response: Recorded, body: &[u8]) -> io::Result<()> {
        if body.len() > MAX_BODY {
            return Err(io::Error::other("a body is larger than 64 MiB"));
        }
        self.bodies.write_all(body)?;
        self.all.push(Recorded { body: (self.length, body.len()), ..response });
        self.length += body.len() as u64;
        Ok(())
    }

    pub fn finish(self, stem: &Path) -> io::Result<Vec<Recorded>> {
        files::replace(&stem.with_extension("json"), Readers::Owner, |file| {
            file.write_all(&serde_json::to_vec(&self.all)?)
        })?;
        Ok(self.all)
    }

    pub fn load(stem: &Path) -> io::Result<Vec<Recorded>> {
        Ok(serde_json::from_slice(&std::fs::read(stem.with_extension("json"))?)?)
    }

    pub fn remove(stem: &Path) {
        ["json", "bodies"]
            .iter()
            .for_each(|extension| _ = std::fs::remove_file(stem.with_extension(extension)));
    }
}
