//! The `record` commands.

use std::path::PathBuf;

use serde_json::json;

use super::job::Job;
use crate::bidi::VideoLimits;
use crate::blocking;
use crate::command::{RecordOptions, Recording};
use crate::driver::Call;
use crate::record::Saved;
use crate::wire::{Args, Error, NoticeKind, Outcome, Result};

pub async fn run(job: &Job, command: Recording, args: &Args) -> Result<Outcome> {
    let Job { call, recorder, workspace, .. } = job;
    match command {
        Recording::Start { output, video_size, video_width, video_height, video_fps, video_remote } => {
            let options = RecordOptions::parse(args)?;
            let path = match output {
                Some(output) => job.path(&output)?,
                None => unused_path(job, &options.name).await?,
            };
            let RecordOptions { name, screenshots, snapshots, .. } = &options;
            let video = if options.video { "on" } else { "unavailable" };
            let shown = path.display().to_string();
            let text = format!(
                "Recording {name:?} started (video: {video}, screenshots: {screenshots}, snapshots: {snapshots}), saving to {shown}"
            );
            let has_video_options = video_size.is_some()
                || video_remote.is_some()
                || video_width.or(video_height).or(video_fps).is_some();
            if options.sources || has_video_options && !options.video {
                call.notify(
                    NoticeKind::Other,
                    "--sources has no effect, nor have the video options without --video",
                );
            }
            let limits = match video_size.filter(|_| options.video) {
                Some(size) => {
                    let sides = size
                        .split_once(['x', 'X'])
                        .and_then(|(a, b)| a.trim().parse().ok().zip(b.trim().parse().ok()));
                    let (width, height) = sides.ok_or_else(|| {
                        Error::invalid(format!("invalid video size {size:?}: use one such as 1280x720"))
                    })?;
                    video_limits(Some(width), Some(height), video_fps)?
                }
                None if options.video => video_limits(video_width, video_height, video_fps)?,
                None => VideoLimits::default(),
            };
            recorder.start(workspace, options, limits, path).await?;
            Ok(Outcome::new(text, json!({"path": shown})))
        }
        Recording::Stop { output } => {
            let saved = recorder.stop(output.map(|output| job.path(&output)).transpose()?).await?;
            let (path, steps) = (saved.path.display(), saved.steps);
            let text = match saved.video {
                Some(video) => format!(
                    "Saved {path} ({steps} steps, {:.1}s of video)",
                    video.duration_ms as f64 / 1000.0
                ),
                None => format!("Saved {path} ({steps} steps) — video unavailable: {}", saved.why_no_video()),
            };
            Ok(report(call, text, saved))
        }
        Recording::StartGroup { name } => {
            recorder.start_group(&name).map(|()| Outcome::text(format!("Started group {name:?}")))
        }
        Recording::StopGroup {} => recorder.stop_group().map(|()| Outcome::text("Stopped group")),
        Recording::StartChunk { name, title } => {
            let unsaved = recorder.start_chunk(workspace, title.or(name)).await?;
            if unsaved > 0 {
                let message =
                    format!("{unsaved} earlier steps were dropped; `record chunk stop` saves a chunk");
                call.notify(NoticeKind::Truncated, message);
            }
            Ok(Outcome::text("Started new recording chunk"))
        }
        Recording::StopChunk { output } => {
            let saved = recorder.save_chunk(&job.path(output.as_deref().unwrap_or("chunk.zip"))?).await?;
            let shown = output.map_or("chunk.zip".into(), |_| saved.path.display().to_string());
            Ok(report(call, format!("Chunk saved to {shown}"), saved))
        }
    }
}

/// A limit of 0 is none, as agents fill in numbers that they do not mean.
pub(super) fn video_limits(
    width: Option<f64>,
    height: Option<f64>,
    frame_rate: Option<f64>,
) -> Result<VideoLimits> {
    let check = |name: &str, given: Option<f64>, least: f64, most: f64| match given.filter(|it| *it != 0.0) {
        Some(number) if !(least..=most).contains(&number) => {
            Err(Error::invalid(format!("invalid video {name}: {number} (use {least} to {most})")))
        }
        given => Ok(given.map(|number| number as u32)),
    };
    Ok(VideoLimits {
        width: check("width", width, 16.0, 4096.0)?,
        height: check("height", height, 16.0, 4096.0)?,
        frame_rate: check("frame rate", frame_rate, 1.0, 60.0)?,
    })
}

fn report(call: &Call, text: String, saved: Saved) -> Outcome {
    if let Some(gap) = saved.gap {
        call.notify(NoticeKind::Truncated, format!("the recording is incomplete: {gap}"));
    }
    let mut data = json!({"path": saved.path.display().to_string(), "steps": saved.steps});
    if let Some(video) = saved.video {
        data["video"] =
            json!({"duration_ms": video.duration_ms, "width": video.width, "height": video.height});
    }
    Outcome::new(text, data)
}

/// `NAME-YYYYMMDD-HHMMSS.zip` in UTC, with a number if a recording of the same second is there.
async fn unused_path(job: &Job, name: &str) -> Result<PathBuf> {
    let name = name.replace(|c: char| !c.is_alphanumeric() && c != '-', "_");
    let stem = format!("{name}-{}", crate::time::stamp());
    let mut path = job.path(&format!("{stem}.zip"))?;
    Ok(blocking::run(move || {
        let mut number = 1;
        while path.exists() {
            number += 1;
            path.set_file_name(format!("{stem}-{number}.zip"));
        }
        path
    })
    .await)
}
