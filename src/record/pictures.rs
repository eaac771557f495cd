//! What the page looks like between steps: screenshots and snapshots of the DOM. Both are given up
//! quickly, because a page that is stuck, loading or showing a dialog yields neither.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::time::timeout_at;

use super::trace::page_id;
use super::writer::Write;
use crate::bidi::protocol::network::Bytes;
use crate::bidi::{ContextId, json};
use crate::blocking;
use crate::command::RecordOptions;
use crate::driver::{Call, Frame, OnDialog, Region, Shot, Tab};
use crate::injected::DOM_SNAPSHOT;
use crate::model::Area;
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
    context: ContextId,
    #[serde(skip)]
    tab: ContextId,
    #[serde(skip, default = "Instant::now")]
    pub taken: Instant,
}

impl DomSnapshot {
    pub fn into_line(self, call: &str, name: &str, time: f64) -> Value {
        let mut line = json!({"type": "frame-snapshot", "snapshot": {
            "callId": call, "snapshotName": name, "pageId": page_id(Some(&self.tab)), "frameId": page_id(Some(&self.context)),
            "frameUrl": self.url, "doctype": self.doctype, "viewport": self.viewport,
            "isMainFrame": self.context == self.tab, "resourceOverrides": [],
            "timestamp": time, "wallTime": epoch_ms() - self.taken.elapsed().as_millis() as f64,
        }});
        line["snapshot"]["html"] = self.html;
        line
    }
}

/// One frame of the film strip.
pub struct Picture {
    page: String,
    name: String,
    base64: String,
    viewport: Area,
}

impl Picture {
    pub fn into_write(self, time: f64) -> Write {
        let line = json!({
            "type": "screencast-frame", "pageId": self.page, "sha1": self.name, "timestamp": time,
            "width": self.viewport.width as u64, "height": self.viewport.height as u64,
        });
        Write::Resource { name: self.name, bytes: Bytes::Base64(self.base64), line: Some(line) }
    }
}

fn brief_call() -> Call {
    Call::new(PATIENCE, OnDialog::Fail)
}

/// Runs `work` if the frame can be expected to answer.
async fn attempt<T>(call: &Call, frame: &Frame, work: impl Future<Output = Option<T>>) -> Option<T> {
    if !frame.is_scriptable() || frame.is_private() {
        return None;
    }
    timeout_at(call.deadline, frame.unless_dialog(call, work)).await.ok()?.ok()?
}

/// `{width, height}`, or null.
pub async fn viewport(tab: &Tab) -> Value {
    let call = brief_call();
    let metrics = attempt(&call, &tab.main_frame(), async { tab.metrics(&call).await.ok() }).await;
    let size = metrics.map(|metrics| metrics.viewport);
    size.map_or(Value::Null, |size| json!({"width": size.width as u64, "height": size.height as u64}))
}

pub async fn screenshot(tab: &Tab, options: &RecordOptions) -> Option<Picture> {
    let call = brief_call();
    let shot = Shot {
        region: Region::Viewport,
        jpeg_quality: (options.format == "jpeg").then_some(options.quality),
    };
    let both = async { tokio::try_join!(tab.screenshot(&call, shot), tab.metrics(&call)).ok() };
    let (base64, metrics) = attempt(&call, &tab.main_frame(), both).await?;
    let page = page_id(Some(tab.id()));
    let name = format!("{page}-{}.{}", epoch_ms(), options.format);
    Some(Picture { page, name, base64, viewport: metrics.viewport })
}

/// The tab's document, then those of its frames.
pub async fn dom(tab: &Tab) -> Vec<DomSnapshot> {
    let call = brief_call();
    let (mut waiting, mut snapshots) = (VecDeque::from([tab.main_frame()]), Vec::new());
    while let Some(frame) = waiting.pop_front().filter(|_| snapshots.len() < MAX_FRAMES) {
        if let Some((snapshot, children)) = attempt(&call, &frame, document(&frame)).await {
            snapshots.push(snapshot);
            waiting.extend(children);
        }
    }
    snapshots
}

/// The snapshot of one document, and its frames.
async fn document(frame: &Frame) -> Option<(DomSnapshot, Vec<Frame>)> {
    let mut answer = frame.call_function(DOM_SNAPSHOT, Vec::new()).await.ok()?.into_items().into_iter();
    let mut text = answer.next()?.into_string()?;
    let windows: Vec<_> = answer.take(MAX_FRAMES).map(|window| window.window()).collect();
    let children = windows.iter().flatten().map(|child| frame.relative(child)).collect();
    let snapshot = blocking::if_large(text.len(), move || {
        for (index, child) in windows.iter().enumerate().filter(|(_, child)| child.is_some()) {
            text = text.replace(
                &format!("\"/snapshot/#{index}\""),
                &format!("\"/snapshot/{}\"", page_id(child.as_ref())),
            );
        }
        DomSnapshot::deserialize(json::parse(text.as_bytes()).ok()?).ok()
    });
    let snapshot =
        DomSnapshot { context: frame.id().clone(), tab: frame.tab().id().clone(), ..snapshot.await? };
    Some((snapshot, children))
}
