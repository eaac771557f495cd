//! Saves a recording that a killed service has left on disk.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::archive::{self, Chunk};
use super::secrets::Secrets;
use super::writer::{MANIFEST, NETWORK, TRACE};
use crate::secrets::Mask;

/// What only the service knew of a chunk. It lies with the chunk's files, which are not masked yet either.
#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub destination: PathBuf,
    pub number: usize,
    pub secrets: Vec<String>,
}

/// Packs the latest chunk below `directory`, and removes that. Returns what to tell the session, if there was one.
/// It blocks.
pub fn salvage(directory: &Path, stored: &Mask) -> Option<String> {
    let read = |spool: PathBuf| {
        let manifest: Manifest = serde_json::from_slice(&std::fs::read(spool.join(MANIFEST)).ok()?).ok()?;
        Some((spool, manifest))
    };
    let chunks = crate::paths::entries(directory).into_iter().filter_map(read);
    let (spool, manifest) = chunks.max_by_key(|(_, manifest)| manifest.number)?;
    let saved = pack(&spool, &manifest, stored);
    let _ = std::fs::remove_dir_all(directory);
    let destination = manifest.destination.display();
    Some(match saved {
        Ok(()) => {
            format!("the service died during a recording, which was saved up to that point as {destination}")
        }
        Err(reason) => format!(
            "the service died during a recording, which could not be saved as {destination}: {reason}"
        ),
    })
}

fn pack(spool: &Path, manifest: &Manifest, stored: &Mask) -> io::Result<()> {
    let mut secrets = Secrets::default();
    manifest.secrets.iter().for_each(|secret| secrets.add(secret));
    let chunk = Chunk {
        number: manifest.number,
        lengths: [whole_lines(&spool.join(TRACE))?, whole_lines(&spool.join(NETWORK))?],
        duration_ms: 0,
        closing: Vec::new(),
        secrets: secrets.with(stored),
    };
    archive::write(&manifest.destination, spool, &chunk).map(drop)
}

/// The length of a file without a last line that was cut short.
fn whole_lines(path: &Path) -> io::Result<u64> {
    let (mut file, mut line, mut length) = (BufReader::new(File::open(path)?), Vec::new(), 0);
    while file.read_until(b'\n', &mut line)? > 0 && line.ends_with(b"\n") {
        length += line.len() as u64;
        line.clear();
    }
    Ok(length)
}
