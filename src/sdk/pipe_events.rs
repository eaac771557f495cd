//! The browser's events, in the shape that the libraries count on. They subscribe to nothing and expect
//! everything.

use serde_json::{Value, json};

use super::outbox::{Outgoing, event_message};
use crate::bidi::protocol::script::ChannelMessage;
use crate::bidi::{ContextId, EventData, json};
use crate::handlers::library::SOCKET_CHANNEL;

/// `None` for one that is the service's own business.
pub fn translate(Outgoing { event, tab, .. }: Outgoing) -> Option<Value> {
    // A library's page heeds only its own id, and a frame's dialog or request would wait for ever.
    let (is_for_tab, download) = match &event.data {
        EventData::ChannelMessage(message) if message.channel == SOCKET_CHANNEL => {
            return websocket(message, tab?);
        }
        EventData::ChannelMessage(message) if message.is_ours() => return None,
        EventData::Sending(_) => return None,
        _ if event.socket().is_some() => return None,
        EventData::DownloadWillBegin(info) | EventData::DownloadEnd(info) => (true, info.download.as_ref()),
        EventData::UserPromptOpened(_) => (true, None),
        _ => (event.network().is_some_and(|request| request.is_blocked), None),
    };
    let mut params = event.params.as_object()?.clone();
    if let Some(tab) = tab.filter(|_| is_for_tab) {
        params.insert("context".into(), json!(tab));
    }
    // A library pairs a download's two events by their navigation, which a download link does not have.
    if let Some(id) = download {
        params.insert("navigation".into(), json!(id));
    }
    Some(event_message(&event.method, params.into()))
}

fn websocket(message: &ChannelMessage, tab: &ContextId) -> Option<Value> {
    let mut report = json::parse(message.data.value.as_str()?.as_bytes()).ok()?;
    let method = format!("vibium:ws.{}", report.as_object_mut()?.remove("event")?.as_str()?);
    report["context"] = json!(tab);
    Some(event_message(&method, report))
}
