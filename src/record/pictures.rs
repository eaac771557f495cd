//! What the page looks like between steps: screenshots and snapshots of the DOM. Both are given up
//! quickly, because a page that is stuck, loading or showing a dialog yields neither.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout_at;

use super::{Recorder, page_id};
use crate::bidi::json;
use crate::injected::DOM_SNAPSHOT;
use crate::page::{Call, Pages, capture};
use crate::time::epoch_ms;

const PATIENCE: Duration = Duration::from_secs(3);
const MAX_FRAMES: usize = 20;

/// One document.
#[derive(Deserialize)]
pub struct DomSnapshot {
    url: String,
    doctype: Option<String>,
    html: Value,
    viewport: Value,
    /// What its password fields hold. In `html` they are masked.
    pub passwords: Vec<String>,
    #[serde(skip)]
    context: String,
    #[serde(skip)]
    tab: String,
    #[serde(skip, default = "Instant::now")]
    pub taken: Instant,
}

impl DomSnapshot {
    pub fn into_line(self, call: &str, name: &str, time: f64) -> Value {
        let mut line = json!({"type": "frame-snapshot", "snapshot": {
            "callId": call, "snapshotName": name, "pageId": page_id(&self.tab), "frameId": page_id(&self.context),
            "frameUrl": self.url, "doctype": self.doctype, "viewport": self.viewport,
            "isMainFrame": self.context == self.tab, "resourceOverrides": [],
            "timestamp": time, "wallTime": epoch_ms() - self.taken.elapsed().as_millis() as f64,
        }});
        line["snapshot"]["html"] = self.html;
        line
    }
}

pub fn current_tab(pages: &Pages) -> Call {
    let call = Call::new(pages, PATIENCE, None);
    call.on(&call.tab())
}

/// Runs `work` if the tab can be expected to answer.
async fn attempt<T>(call: &Call, work: impl Future<Output = Option<T>>) -> Option<T> {
    if !call.pages.is_scriptable(call.context()) {
        return None;
    }
    timeout_at(call.deadline, call.unless_dialog(work)).await.ok()?.ok()?
}

/// `{width, height}`, or null.
pub async fn viewport(pages: &Pages) -> Value {
    let call = current_tab(pages);
    let metrics = attempt(&call, async { capture::metrics(&call).await.ok() }).await;
    let size = metrics.map(|metrics| metrics.viewport);
    size.map_or(Value::Null, |size| json!({"width": size.width as u64, "height": size.height as u64}))
}

/// The current tab's document, then those of its frames.
pub async fn dom(pages: &Pages) -> Vec<DomSnapshot> {
    let call = current_tab(pages);
    let (mut waiting, mut snapshots) = (VecDeque::from([call.tab()]), Vec::new());
    while let Some(context) = waiting.pop_front().filter(|_| snapshots.len() < MAX_FRAMES) {
        if let Some((snapshot, frames)) = attempt(&call.on(&context), document(&call, &context)).await {
            snapshots.push(snapshot);
            waiting.extend(frames);
        }
    }
    snapshots
}

/// The snapshot of one document, and the contexts of its frames.
async fn document(call: &Call, context: &str) -> Option<(DomSnapshot, Vec<String>)> {
    let answer = call.pages.call_function(context, DOM_SNAPSHOT, json!([])).await.ok()?;
    let (text, windows) = answer["value"].as_array()?.split_first()?;
    let mut text = text["value"].as_str()?.to_owned();
    let mut frames = Vec::new();
    for (index, window) in windows.iter().enumerate().take(MAX_FRAMES) {
        let Some(frame) = window["value"]["context"].as_str() else { continue };
        text = text.replace(&format!("\"/snapshot/#{index}\""), &format!("\"/snapshot/{}\"", page_id(frame)));
        frames.push(frame.into());
    }
    let snapshot = DomSnapshot::deserialize(json::parse(text.as_bytes()).ok()?).ok()?;
    Some((DomSnapshot { context: context.into(), tab: call.tab(), ..snapshot }, frames))
}

impl Recorder {
    /// Adds a picture of the current tab to the film strip.
    pub(super) async fn take_frame(&self, pages: &Pages) {
        let Ok(options) = self.with(|recording| recording.options.clone()) else { return };
        if !options.screenshots {
            return;
        }
        let call = current_tab(pages);
        let shot = capture::Shot {
            region: capture::Region::Viewport,
            jpeg_quality: (options.format == "jpeg").then_some(options.quality),
        };
        let both = async { tokio::try_join!(capture::screenshot(&call, shot), capture::metrics(&call)).ok() };
        let Some((image, metrics)) = attempt(&call, both).await else { return };
        let Ok(image) = BASE64_STANDARD.decode(image) else { return };
        let page = page_id(call.context());
        let name = format!("{page}-{}.{}", epoch_ms(), options.format);
        let _ = self.with(|recording| {
            if recording.spool.resource(&name, &image) {
                recording.spool.trace(json!({
                    "type": "screencast-frame", "pageId": page, "sha1": name, "timestamp": recording.spool.now(),
                    "width": metrics.viewport.width as u64, "height": metrics.viewport.height as u64,
                }));
            }
        });
    }
}
