//! The methods of a page that no command of ours matches.

use serde::Deserialize;
use serde_json::{Value, json};

use super::network::{self, SOCKET_CHANNEL};
use crate::command::Framing;
use crate::command::library::{PageMethod, Params};
use crate::driver::element::FrameInfo;
use crate::driver::{Call, Frame, Region, Shot};
use crate::handlers::emulation::settings::{self, MEDIA_FEATURES};
use crate::handlers::job::Job;
use crate::handlers::{capture, tabs};
use crate::model::Area;
use crate::wire::{Error, Result};

pub async fn run(job: &Job, method: PageMethod, params: &Params) -> Result<Value> {
    let Job { call, frame, .. } = job;
    match method {
        PageMethod::Frames => return Ok(json!({"frames": frames_below(call, frame).await?})),
        PageMethod::Frame => {
            return Ok(json!(tabs::pick_frame(&frames_below(call, frame).await?, params.text("nameOrUrl")?)));
        }
        PageMethod::Viewport => {
            let Area { width, height, .. } = frame.tab().metrics(call).await?.viewport;
            return Ok(json!({"width": width as u64, "height": height as u64}));
        }
        PageMethod::Screenshot => return Ok(Value::from_iter([("data", screenshot(job, params).await?)])),
        PageMethod::Intercept => return network::intercept(job, params).await,
        PageMethod::WatchWebSockets => frame.watch_websockets(call, SOCKET_CHANNEL).await?,
        PageMethod::WaitForLoad => match params.text("state") {
            Ok("interactive" | "domcontentloaded") => frame.usable(call).await?,
            Ok(state) if !["", "load", "complete"].contains(&state) => {
                return Err(Error::invalid(format!(
                    "invalid state value: {state} (use interactive or complete)"
                )));
            }
            _ => frame.loaded(call).await?,
        },
        PageMethod::EmulateMedia => {
            let given =
                |key: &str| params.0.get(key).map(|value| value.as_str().unwrap_or_default().to_owned());
            let features = MEDIA_FEATURES.iter().filter_map(|&(key, css)| Some((css.into(), given(key)?)));
            settings::set_media(job, given("media"), features.collect()).await?;
        }
        PageMethod::AddScript | PageMethod::AddStyle => {
            let is_script = matches!(method, PageMethod::AddScript);
            let tag =
                json!({"isScript": is_script, "url": params.json("url"), "content": params.json("content")});
            frame.usable(call).await?;
            frame.script_once::<()>(call, "addTag", &tag).await?;
        }
        PageMethod::Expose => {
            let script = format!("window[{}] = ({}\n);", json!(params.text("name")?), params.text("fn")?);
            frame.evaluate(call, &script).await?;
            settings::add_init_script(job, script).await?;
        }
    }
    Ok(json!({}))
}

/// Each frame is followed by those inside it.
async fn frames_below(call: &Call, frame: &Frame) -> Result<Vec<FrameInfo>> {
    let mut all = Vec::new();
    for child in frame.list_children(call).await? {
        let inside = frame.relative(&child.context);
        all.push(child);
        // A frame that has just gone has none.
        all.extend(Box::pin(frames_below(call, &inside)).await.unwrap_or_default());
    }
    Ok(all)
}

async fn screenshot(job: &Job, params: &Params) -> Result<String> {
    let full_page = params.optional("fullPage")?.unwrap_or(false);
    let clip = Option::<Area>::deserialize(params.json("clip"))
        .map_err(|reason| Error::invalid(format!("invalid clip: {reason}")))?;
    let tab = job.frame.tab();
    match clip {
        Some(clip) if full_page => {
            tab.screenshot(&job.call, Shot { region: Region::OfPage(clip), jpeg_quality: None }).await
        }
        Some(clip) => tab.screenshot_of(&job.call, clip).await,
        None => capture::screenshot(job, &Framing { full_page, ..Framing::default() }, None).await,
    }
}
