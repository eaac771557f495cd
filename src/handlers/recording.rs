//! The `record` commands.

use std::path::PathBuf;

use serde_json::json;

use super::job::Job;
use crate::blocking;
use crate::command::{RecordOptions, Recording};
use crate::driver::Call;
use crate::record::{NO_VIDEO, Saved};
use crate::wire::{Args, NoticeKind, Outcome, Result};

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
            let shown = path.display().to_string();
            let text = format!(
                "Recording {name:?} started (video: unavailable, screenshots: {screenshots}, snapshots: {snapshots}), saving to {shown}"
            );
            let has_video_options =
                video_size.or(video_remote).is_some() || video_width.or(video_height).or(video_fps).is_some();
            let is_ignored = options.sources || has_video_options;
            recorder.start(workspace, options, path).await?;
            if is_ignored {
                call.notify(NoticeKind::Other, "--sources and the video options have no effect");
            }
            Ok(Outcome::new(text, json!({"path": shown})))
        }
        Recording::Stop { output } => {
            let saved = recorder.stop(output.map(|output| job.path(&output)).transpose()?).await?;
            let text = format!(
                "Saved {} ({} steps) — video unavailable: {NO_VIDEO}",
                saved.path.display(),
                saved.steps
            );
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

fn report(call: &Call, text: String, saved: Saved) -> Outcome {
    if let Some(gap) = saved.gap {
        call.notify(NoticeKind::Truncated, format!("the recording is incomplete: {gap}"));
    }
    Outcome::new(text, json!({"path": saved.path.display().to_string(), "steps": saved.steps}))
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
