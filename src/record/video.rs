//! Joins the segments of a video into one ordinary MP4, without encoding anything again.
//!
//! Each segment is a fragmented MP4 that begins with a key frame, in a file that is named after the millisecond at
//! which it began. The last frame before a gap stays until the next, so the video keeps the recording's time.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use mp4_atom::{
    Atom, Co64, Encode, Ftyp, Header, Mdat, Moof, Moov, ReadAtom, ReadFrom, StscEntry, Stss, StszSamples,
    SttsEntry,
};

/// The flag of a sample that is no key frame.
const IS_NOT_SYNC: u32 = 1 << 16;

/// The joined video counts in milliseconds.
const TIMESCALE: u32 = 1000;

pub struct Video {
    /// The first segment's header, which describes the codec.
    header: Moov,
    frames: Vec<Frame>,
    /// Where the frames' bytes are: each file with the starts and lengths of its fragments' data.
    data: Vec<(PathBuf, Vec<(u64, u64)>)>,
    end_ms: u64,
}

struct Frame {
    at_ms: u64,
    size: u32,
    is_key: bool,
}

#[derive(Clone, Copy)]
pub struct VideoSummary {
    pub duration_ms: u64,
    pub width: u16,
    pub height: u16,
}

#[derive(Default)]
struct SegmentIndex {
    header: Option<Moov>,
    frames: Vec<Frame>,
    data: Vec<(u64, u64)>,
}

impl Video {
    /// `None` if the segments in `directory` hold no frame. The video lasts at least until `end_ms`.
    pub fn of_segments(directory: &Path, end_ms: u64) -> Option<Self> {
        let named = |path: PathBuf| Some((path.file_name()?.to_str()?.parse::<u64>().ok()?, path));
        let mut segments: Vec<_> = crate::paths::entries(directory).into_iter().filter_map(named).collect();
        segments.sort();
        let (mut header, mut frames, mut data) = (None, Vec::<Frame>::new(), Vec::new());
        for (began_ms, path) in segments {
            let mut index = SegmentIndex::default();
            // One that still grows, or was cut short by a crash, counts up to its last whole fragment.
            let _ = index.read(&path, began_ms);
            for mut frame in index.frames {
                frame.at_ms = frames.last().map_or(0, |last| frame.at_ms.max(last.at_ms + 1));
                frames.push(frame);
            }
            header = header.or(index.header);
            data.push((path, index.data));
        }
        let end_ms = end_ms.max(frames.last()?.at_ms + 1);
        Some(Self { header: header?, frames, data, end_ms })
    }

    pub fn summary(&self) -> VideoSummary {
        let track = &self.header.trak[0].tkhd;
        VideoSummary {
            duration_ms: self.end_ms,
            width: track.width.integer(),
            height: track.height.integer(),
        }
    }

    pub fn write(&self, out: &mut impl Write) -> io::Result<()> {
        // The header holds the place of the data, which comes after it. Its length does not depend on that.
        let length = self.encode_header(0).map_err(io::Error::other)?.len();
        out.write_all(&self.encode_header(length as u64).map_err(io::Error::other)?)?;
        for (path, fragments) in &self.data {
            let mut file = File::open(path)?;
            for &(start, length) in fragments {
                file.seek(SeekFrom::Start(start))?;
                io::copy(&mut (&file).take(length), out)?;
            }
        }
        Ok(())
    }

    /// Everything before the first frame's bytes.
    fn encode_header(&self, data_offset: u64) -> mp4_atom::Result<Vec<u8>> {
        let mut moov = Moov { mvex: None, ..self.header.clone() };
        (moov.mvhd.timescale, moov.mvhd.duration) = (TIMESCALE, self.end_ms);
        let track = &mut moov.trak[0];
        track.tkhd.duration = self.end_ms;
        (track.mdia.mdhd.timescale, track.mdia.mdhd.duration) = (TIMESCALE, self.end_ms);

        let (table, frames) = (&mut track.mdia.minf.stbl, &self.frames);
        let ends = frames.iter().skip(1).map(|frame| frame.at_ms).chain([self.end_ms]);
        let lasting = |(frame, end): (&Frame, u64)| SttsEntry {
            sample_count: 1,
            sample_delta: (end - frame.at_ms) as u32,
        };
        table.stts.entries = frames.iter().zip(ends).map(lasting).collect();
        let keys = frames.iter().zip(1..).filter(|(frame, _)| frame.is_key).map(|(_, number)| number);
        table.stss = Some(Stss { entries: keys.collect() });
        table.stsz.samples =
            StszSamples::Different { sizes: frames.iter().map(|frame| frame.size).collect() };
        table.stsc.entries = vec![StscEntry {
            first_chunk: 1,
            samples_per_chunk: frames.len() as u32,
            sample_description_index: 1,
        }];
        (table.stco, table.co64) = (None, Some(Co64 { entries: vec![data_offset] }));

        let mut bytes = Vec::new();
        let compatible_brands = vec![b"isom".into(), b"av01".into(), b"mp41".into()];
        Ftyp { major_brand: b"isom".into(), minor_version: 0, compatible_brands }.encode(&mut bytes)?;
        moov.encode(&mut bytes)?;
        Header { kind: Mdat::KIND, size: Some(frames.iter().map(|frame| frame.size as usize).sum()) }
            .encode(&mut bytes)?;
        Ok(bytes)
    }
}

impl SegmentIndex {
    /// Reads on until it fails, at the latest at the file's end.
    fn read(&mut self, path: &Path, began_ms: u64) -> Option<()> {
        let mut file = BufReader::new(File::open(path).ok()?);
        let (length, mut described) = (file.get_ref().metadata().ok()?.len(), Vec::new());
        loop {
            let header = Header::read_from(&mut file).ok()?;
            let (start, size) = (file.stream_position().ok()?, header.size? as u64);
            if start + size > length {
                return None;
            }
            match header.kind {
                Moov::KIND => {
                    self.header = Moov::read_atom(&header, &mut file).ok().filter(|it| it.trak.len() == 1)
                }
                Moof::KIND => {
                    described = self.frames_of(&Moof::read_atom(&header, &mut file).ok()?, began_ms)?
                }
                Mdat::KIND
                    if described.iter().map(|frame: &Frame| u64::from(frame.size)).sum::<u64>() == size =>
                {
                    self.frames.append(&mut described);
                    self.data.push((start, size));
                }
                Mdat::KIND => return None,
                _ => {}
            }
            file.seek(SeekFrom::Start(start + size)).ok()?;
        }
    }

    fn frames_of(&self, fragment: &Moof, began_ms: u64) -> Option<Vec<Frame>> {
        let timescale = u64::from(self.header.as_ref()?.trak[0].mdia.mdhd.timescale);
        let (track, mut frames) = (fragment.traf.first()?, Vec::new());
        let (defaults, mut time) = (&track.tfhd, track.tfdt.as_ref()?.base_media_decode_time);
        for sample in track.trun.iter().flat_map(|run| run.samples.iter()) {
            frames.push(Frame {
                at_ms: began_ms + (time * u64::from(TIMESCALE)).checked_div(timescale)?,
                size: sample.size.or(defaults.default_sample_size)?,
                is_key: sample.flags.or(defaults.default_sample_flags)? & IS_NOT_SYNC == 0,
            });
            time += u64::from(sample.duration.or(defaults.default_sample_duration)?);
        }
        Some(frames)
    }
}
