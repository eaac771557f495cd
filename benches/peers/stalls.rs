//! Whether one session's large saves hold up another session's commands.

use std::path::Path;
use std::time::{Duration, Instant};

use crate::report::{Report, percentile};
use crate::support::{Site, eventually};
use crate::tools::{Kind, Tool};

const TARGET_MS: f64 = 20.0;

/// Saves are repeated until this many `title` commands have overlapped them, so that the 99th percentile
/// does not hang on one or two of them.
const MIN_SAMPLES: usize = 500;
const MIN_SAVES: usize = 3;
/// Bounds the run where saves are so quick that few commands overlap each.
const MAX_SAVES: usize = 60;

const RECORDING_BYTES: u64 = 50_000_000;
const CHECKPOINT_BYTES: u64 = 5_000_000;

/// Just under the time that the service lets pass between a command and its checkpoint. Nothing is timed
/// during it, since those idle samples would dilute the percentile.
const CHECKPOINT_DELAY: Duration = Duration::from_millis(190);

/// The session that saves. The default session is the one that is timed.
const SAVER: &str = "saver";

/// Covers the viewport with new noise, so that no archive can compress or share its screenshots.
const DRAW_NOISE: &str = "{
    const canvas = Object.assign(document.createElement('canvas'), { width: 1280, height: 720 });
    const image = new ImageData(1280, 720);
    const pixels = new Uint32Array(image.data.buffer);
    for (let i = 0; i < pixels.length; i++) pixels[i] = 0xff000000 | (Math.random() * 0x1000000);
    canvas.getContext('2d').putImageData(image, 0, 0);
    document.body.replaceChildren(canvas);
}";

/// Stores five million new characters, which is just within the browser's quota.
pub const FILL_STORAGE: &str = "for (let i = 0; i < 1000; i++) localStorage['item' + i] = Math.random().toFixed(10).slice(2).repeat(500)";

pub fn run(site: &Site, report: &mut Report) {
    let tool = Tool::new(Kind::Ours);
    tool.run(&["open", &site.url("/")]);
    in_saver(&tool, &["go", &site.url("/")]);
    in_saver(&tool, &["viewport", "1280", "720"]);
    tool.settle();

    let idle: Vec<_> = (0..MIN_SAMPLES).map(|_| time_title(&tool)).collect();
    println!("title, other session idle: {} {:.2}", summary(&idle), percentile(&idle, 99));

    measure(report, "recording", RECORDING_BYTES, || save_recording(&tool));

    in_saver(&tool, &["go", &site.url("/")]);
    in_saver(&tool, &["eval", FILL_STORAGE]);
    tool.home.await_checkpoint(SAVER, "item999");
    measure(report, "checkpoint", CHECKPOINT_BYTES, || save_checkpoint(&tool));
}

/// One save by the other session.
struct Save {
    bytes: u64,
    took: Duration,
    /// The time of each `title` that ran meanwhile.
    titles: Vec<Duration>,
}

fn measure(report: &mut Report, what: &str, min_bytes: u64, save_once: impl Fn() -> Save) {
    let mut saves = Vec::new();
    let mut titles = Vec::new();
    while saves.len() < MIN_SAVES || (titles.len() < MIN_SAMPLES && saves.len() < MAX_SAVES) {
        let mut save = save_once();
        assert!(save.bytes >= min_bytes, "the {what} has only {} bytes", save.bytes);
        titles.append(&mut save.titles);
        saves.push(save);
    }
    let megabytes = saves.iter().map(|save| save.bytes).min().unwrap() as f64 / 1e6;
    let took = percentile(&saves.iter().map(|save| save.took).collect::<Vec<_>>(), 50);
    println!("{what}: {} saves of at least {megabytes:.1} MB, median {took:.0} ms", saves.len());
    let line = format!("title, other session saving a {what}: {}", summary(&titles));
    report.at_most(&line, percentile(&titles, 99), TARGET_MS);
}

/// The start of a line that ends in the 99th percentile.
fn summary(times: &[Duration]) -> String {
    let (median, max) = (percentile(times, 50), percentile(times, 100));
    format!("{} samples, p50 {median:.1} ms, max {max:.1} ms; p99, ms:", times.len())
}

fn save_recording(tool: &Tool) -> Save {
    let file = tool.home.path("recording.zip");
    in_saver(tool, &["record", "start", "--format", "png"]);
    // A PNG of noise takes three bytes a pixel. The page's margin hides a little of the canvas.
    for _ in 0..RECORDING_BYTES.div_ceil(3 * 1250 * 690) {
        in_saver(tool, &["eval", DRAW_NOISE]);
    }
    tool.settle();
    let save = time_titles_during(tool, &file, || {
        in_saver(tool, &["record", "stop", "-o", file.to_str().unwrap()]);
    });
    std::fs::remove_file(file).unwrap();
    save
}

/// A checkpoint follows shortly after a command that may change the page, and replaces the old file.
fn save_checkpoint(tool: &Tool) -> Save {
    let file = tool.home.state(&format!("sessions/{SAVER}/checkpoint.json"));
    let version = || std::fs::read(&file).unwrap();
    let old = version();
    in_saver(tool, &["eval", FILL_STORAGE]);
    std::thread::sleep(CHECKPOINT_DELAY);
    let save =
        time_titles_during(tool, &file, || eventually("the checkpoint is replaced", || version() != old));
    Save { bytes: tool.home.checkpoint(SAVER).len() as u64, ..save }
}

/// Runs `title` back to back until `save` returns, by when it must have written `file`.
fn time_titles_during(tool: &Tool, file: &Path, save: impl FnOnce() + Send) -> Save {
    let started = Instant::now();
    let mut titles = Vec::new();
    std::thread::scope(|scope| {
        let saving = scope.spawn(save);
        while !saving.is_finished() {
            titles.push(time_title(tool));
        }
    });
    Save { bytes: file.metadata().unwrap().len(), took: started.elapsed(), titles }
}

fn time_title(tool: &Tool) -> Duration {
    let (took, output) = tool.run(&["title"]);
    assert_eq!(output, "Bench\n");
    took
}

fn in_saver(tool: &Tool, work: &[&str]) {
    tool.run(&[&["--session", SAVER], work].concat());
}
