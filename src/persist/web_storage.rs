//! Writes the storage of one document, and has documents report theirs as they go.

use serde::Serialize;

use super::items::{Items, Site, size_of_items};
use crate::bidi::protocol::script::{AddPreloadScript, ChannelMessage, LocalValue};
use crate::bidi::{Event, EventData, json};
use crate::blocking;
use crate::driver::{Browser, Frame};
use crate::injected::{SANDBOX, WEB_STORAGE};
use crate::wire::Result;

const CHANNEL: &str = "vibium:storage";
/// For an endpoint whose channels work only where the page could forge a report.
const EXPOSED_CHANNEL: &str = "vibium:exposed-storage";

/// The areas of a document to replace. One that is `None` stays as it is.
#[derive(Clone, Default, Serialize)]
pub struct Replacement {
    pub local: Option<Items>,
    pub session: Option<Items>,
}

impl Replacement {
    pub fn of_local(items: &Items) -> Self {
        Self { local: Some(items.clone()), session: None }
    }

    pub fn of_session(items: &Items) -> Self {
        Self { local: None, session: Some(items.clone()) }
    }

    fn bytes(&self) -> usize {
        self.local.iter().chain(&self.session).map(size_of_items).sum()
    }
}

/// Has each tab's document report its storage as it goes, since nothing can read it afterwards.
pub async fn report_on_unload(browser: &Browser) -> Result<()> {
    let is_sandboxed = browser.has_sandboxed_channels();
    let channel = if is_sandboxed { CHANNEL } else { EXPOSED_CHANNEL };
    let script = AddPreloadScript {
        function_declaration: WEB_STORAGE.into(),
        arguments: Some(vec![LocalValue::Channel { channel }]),
        sandbox: is_sandboxed.then_some(SANDBOX),
        ..AddPreloadScript::default()
    };
    browser.add_preload_script(script).await.map(drop)
}

/// The message in `event`, if it is a report that [`report_on_unload`] asked for.
pub fn as_report(event: &Event) -> Option<&ChannelMessage> {
    let EventData::ChannelMessage(message) = &event.data else { return None };
    [CHANNEL, EXPOSED_CHANNEL].contains(&message.channel.as_str()).then_some(message)
}

/// Reads a report from a tab that now shows `shown_origin`. A report may come after the next page, but
/// one that could be forged may not speak for another origin.
pub async fn read_report(report: &ChannelMessage, shown_origin: &str) -> Option<Site> {
    let site = parse(report.data.value.as_str()?.to_owned()).await?;
    (report.channel == CHANNEL || site.origin == shown_origin).then_some(site)
}

/// Replaces what `replacement` names.
pub async fn write(frame: &Frame, replacement: Replacement) -> Result<()> {
    let bytes = replacement.bytes();
    let text =
        blocking::if_large(bytes, move || serde_json::to_string(&replacement).unwrap_or_default()).await;
    frame.call_function(WEB_STORAGE, vec![LocalValue::String(text)]).await.map(drop)
}

async fn parse(text: String) -> Option<Site> {
    blocking::if_large(text.len(), move || serde_json::from_value(json::parse(text.as_bytes()).ok()?).ok())
        .await
}

/// An address for a stand-in that does no harm even if a service worker lets it through.
pub fn harmless_url(origin: &str) -> String {
    format!("{origin}/{}", if origin == "file://" { "" } else { "robots.txt" })
}
