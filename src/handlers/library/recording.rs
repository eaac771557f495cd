//! The session's recorder, as the libraries use it.

use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde_json::{Value, json};

use crate::command::RecordOptions;
use crate::command::library::{Params, RecordingMethod};
use crate::files;
use crate::handlers::job::Job;
use crate::handlers::recording::video_limits;
use crate::record::Saved;
use crate::wire::Result;

/// A ZIP that is wanted as bytes passes through `scratch`.
pub async fn run(job: &Job, method: RecordingMethod, params: &Params, scratch: &Path) -> Result<Value> {
    let Job { recorder, workspace, .. } = job;
    let path = params.text("path").ok().map(|path| job.path(path)).transpose()?;
    match method {
        RecordingMethod::Start => {
            let mut options = params.0.clone();
            if params.json("video").is_object() {
                options.insert("video".into(), true.into());
            }
            let video = params.json("video");
            let limits =
                video_limits(video["width"].as_f64(), video["height"].as_f64(), video["frameRate"].as_f64())?;
            recorder
                .start(workspace, RecordOptions::parse(&options)?, limits, path.unwrap_or(scratch.into()))
                .await?;
        }
        RecordingMethod::Stop => {
            let saved = recorder.stop(path).await?;
            let why_not = saved.video.is_none().then(|| saved.why_no_video());
            let mut result = deliver(job, saved, scratch).await?;
            if let Some(why_not) = why_not {
                result["videoUnavailable"] = why_not.into();
            }
            return Ok(result);
        }
        RecordingMethod::StopChunk => {
            return deliver(job, recorder.save_chunk(path.as_deref().unwrap_or(scratch)).await?, scratch)
                .await;
        }
        RecordingMethod::StartChunk => {
            recorder.start_chunk(workspace, params.optional("title")?.or(params.optional("name")?)).await?;
        }
        RecordingMethod::StartGroup => recorder.start_group(params.text("name")?)?,
        RecordingMethod::StopGroup => recorder.stop_group()?,
    }
    Ok(json!({}))
}

async fn deliver(
    job: &Job,
    Saved { path, steps, duration_ms, video, .. }: Saved,
    scratch: &Path,
) -> Result<Value> {
    let mut result = json!({"steps": steps, "durationMs": duration_ms});
    if let Some(video) = video {
        let context = job.frame.tab().id().clone();
        result["videos"] = json!([{"context": context, "durationMs": video.duration_ms, "width": video.width, "height": video.height}]);
    }
    if path == scratch {
        let take = |path: &Path| {
            let bytes = std::fs::read(path)?;
            let _ = std::fs::remove_file(path);
            Ok(BASE64_STANDARD.encode(bytes))
        };
        result["data"] = files::on_file("read", &path, take).await?.into();
    } else {
        result["path"] = path.to_string_lossy().into();
    }
    Ok(result)
}
