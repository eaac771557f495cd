//! Packs a chunk into a ZIP, a line at a time.

use std::fs::{self, File};
use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::Path;

use serde_json::Value;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::secrets::Secrets;
use super::video::{Video, VideoSummary};
use super::writer::{NETWORK, RESOURCES, SEGMENTS, TRACE};
use crate::files::{self, Readers};

/// What an archive needs besides the files.
pub struct Chunk {
    /// Counts the chunks from 0.
    pub number: usize,
    /// How much of the trace and of the network file belongs to it.
    pub lengths: [u64; 2],
    pub duration_ms: u64,
    /// Lines that end what is still open.
    pub closing: Vec<Value>,
    pub secrets: Secrets,
}

/// Finds out at the start what would otherwise fail only at the stop.
pub fn check_destination(path: &Path) -> io::Result<()> {
    files::refuse_special(path)?;
    let parent = path.parent().unwrap_or(path);
    fs::create_dir_all(parent)?;
    tempfile::tempfile_in(parent).map(drop)
}

/// Secrets are masked here, at the end: a page may log a password before it is known to be one.
pub fn write(path: &Path, spool: &Path, chunk: &Chunk) -> io::Result<Option<VideoSummary>> {
    files::replace(path, Readers::Owner, |file| pack(file, spool, chunk))
}

fn pack(file: &mut File, spool: &Path, chunk: &Chunk) -> io::Result<Option<VideoSummary>> {
    let Chunk { number, lengths: [trace_length, network_length], duration_ms, closing, secrets } = chunk;
    let stem = if *number == 0 { "trace".into() } else { number.to_string() };
    let mut zip = ZipWriter::new(BufWriter::new(file));
    let packed = SimpleFileOptions::default().compression_method(CompressionMethod::Deflated);
    for (name, length, closing) in [(TRACE, *trace_length, &closing[..]), (NETWORK, *network_length, &[])] {
        zip.start_file(format!("{stem}.{name}"), packed)?;
        for line in BufReader::new(File::open(spool.join(name))?.take(length)).lines() {
            writeln!(zip, "{}", secrets.mask_line(line?))?;
        }
        closing.iter().try_for_each(|line| writeln!(zip, "{line}"))?;
    }
    // Pictures and fonts are packed already.
    let stored = packed.compression_method(CompressionMethod::Stored);
    for resource in fs::read_dir(spool.join(RESOURCES))? {
        let resource = resource?;
        zip.start_file(format!("{RESOURCES}/{}", resource.file_name().to_string_lossy()), stored)?;
        io::copy(&mut File::open(resource.path())?, &mut zip)?;
    }
    let video = Video::of_segments(&spool.join(SEGMENTS), *duration_ms);
    if let Some(video) = &video {
        zip.start_file("video.mp4", stored)?;
        video.write(&mut zip)?;
    }
    zip.finish()?.flush().map(|()| video.map(|video| video.summary()))
}
