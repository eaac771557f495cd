//! An endpoint's event, decoded once.

use serde::Deserialize;
use serde_json::{Value, json};

use super::protocol::browsing_context::{ContextInfo, DownloadInfo, NavigationInfo, UserPrompt};
use super::protocol::goog::{ScreencastEvent, SendingEvent, SocketEvent, TargetCrashed};
use super::protocol::ids::ContextId;
use super::protocol::input::FileDialog;
use super::protocol::log::LogEntry;
use super::protocol::network::NetworkEvent;
use super::protocol::script::ChannelMessage;

#[derive(Clone, Debug)]
pub struct Event {
    pub method: String,
    /// The parameters as the endpoint sent them, for the clients that get events unchanged.
    pub params: Value,
    pub data: EventData,
}

macro_rules! events {
    ($($(#[doc = $doc:literal])* $variant:ident($params:ty) = $method:literal,)+) => {
        #[derive(Clone, Debug)]
        pub enum EventData {
            $($(#[doc = $doc])* $variant($params),)+
            /// An event that we do not read, or whose parameters make no sense.
            Other,
        }

        impl EventData {
            fn decode(method: &str, params: &Value) -> serde_json::Result<Self> {
                match method {
                    $($method => Deserialize::deserialize(params).map(Self::$variant),)+
                    _ => Ok(Self::Other),
                }
            }
        }
    };
}

events! {
    ContextCreated(ContextInfo) = "browsingContext.contextCreated",
    ContextDestroyed(ContextInfo) = "browsingContext.contextDestroyed",
    NavigationStarted(NavigationInfo) = "browsingContext.navigationStarted",
    NavigationCommitted(NavigationInfo) = "browsingContext.navigationCommitted",
    DomContentLoaded(NavigationInfo) = "browsingContext.domContentLoaded",
    Load(NavigationInfo) = "browsingContext.load",
    NavigationFailed(NavigationInfo) = "browsingContext.navigationFailed",
    NavigationAborted(NavigationInfo) = "browsingContext.navigationAborted",
    FragmentNavigated(NavigationInfo) = "browsingContext.fragmentNavigated",
    HistoryUpdated(NavigationInfo) = "browsingContext.historyUpdated",
    DownloadWillBegin(DownloadInfo) = "browsingContext.downloadWillBegin",
    DownloadEnd(DownloadInfo) = "browsingContext.downloadEnd",
    UserPromptOpened(UserPrompt) = "browsingContext.userPromptOpened",
    UserPromptClosed(UserPrompt) = "browsingContext.userPromptClosed",
    BeforeRequestSent(Box<NetworkEvent>) = "network.beforeRequestSent",
    ResponseStarted(Box<NetworkEvent>) = "network.responseStarted",
    ResponseCompleted(Box<NetworkEvent>) = "network.responseCompleted",
    FetchError(Box<NetworkEvent>) = "network.fetchError",
    AuthRequired(Box<NetworkEvent>) = "network.authRequired",
    LogEntry(LogEntry) = "log.entryAdded",
    ChannelMessage(ChannelMessage) = "script.message",
    FileDialogOpened(FileDialog) = "input.fileDialogOpened",
    /// Chrome's word that a renderer died. Its quirks turn this into [`Self::Crashed`].
    TargetCrashed(TargetCrashed) = "goog:cdp.Inspector.targetCrashed",
    ScreencastFrame(ScreencastEvent) = "goog:cdp.Page.screencastFrame",
    Sending(SendingEvent) = "goog:cdp.Network.requestWillBeSent",
    SocketOpened(SocketEvent) = "goog:cdp.Network.webSocketCreated",
    SocketSent(SocketEvent) = "goog:cdp.Network.webSocketFrameSent",
    SocketReceived(SocketEvent) = "goog:cdp.Network.webSocketFrameReceived",
    SocketClosed(SocketEvent) = "goog:cdp.Network.webSocketClosed",
    /// Our own event, since the standard has none for a renderer that died.
    Crashed(NavigationInfo) = "vibium:context.crashed",
}

impl Event {
    pub fn decode(method: String, params: Value) -> Self {
        let data = EventData::decode(&method, &params).unwrap_or_else(|_| {
            // Only the name is logged: serde's message may quote what a page said.
            tracing::debug!("the browser's event {method} makes no sense");
            EventData::Other
        });
        Self { method, params, data }
    }

    pub(super) fn crashed(context: &ContextId) -> Self {
        Self::decode("vibium:context.crashed".into(), json!({"context": context}))
    }

    /// The tab or frame that the event is about, if it is one that we read.
    pub fn context(&self) -> Option<&ContextId> {
        use EventData as Data;
        match &self.data {
            Data::ContextCreated(info) | Data::ContextDestroyed(info) => Some(&info.context),
            Data::DownloadWillBegin(info) | Data::DownloadEnd(info) => Some(&info.context),
            Data::UserPromptOpened(prompt) | Data::UserPromptClosed(prompt) => Some(&prompt.context),
            Data::LogEntry(entry) => entry.source.context.as_ref(),
            Data::ChannelMessage(message) => message.source.context.as_ref(),
            Data::FileDialogOpened(dialog) => Some(&dialog.context),
            Data::Sending(sending) => sending.context.as_ref(),
            _ => match self.navigation() {
                Some(info) => Some(&info.context),
                None => {
                    self.socket().map_or_else(|| self.network()?.context.as_ref(), |it| it.context.as_ref())
                }
            },
        }
    }

    /// The parameters of any event that tells how a navigation goes.
    pub fn navigation(&self) -> Option<&NavigationInfo> {
        use EventData as Data;
        match &self.data {
            Data::NavigationStarted(info)
            | Data::NavigationCommitted(info)
            | Data::DomContentLoaded(info)
            | Data::Load(info)
            | Data::NavigationFailed(info)
            | Data::NavigationAborted(info)
            | Data::FragmentNavigated(info)
            | Data::HistoryUpdated(info)
            | Data::Crashed(info) => Some(info),
            _ => None,
        }
    }

    /// The parameters of any event of the `network` module.
    pub fn network(&self) -> Option<&NetworkEvent> {
        use EventData as Data;
        match &self.data {
            Data::BeforeRequestSent(event)
            | Data::ResponseStarted(event)
            | Data::ResponseCompleted(event)
            | Data::FetchError(event)
            | Data::AuthRequired(event) => Some(event),
            _ => None,
        }
    }

    /// The parameters of any event about a WebSocket.
    pub fn socket(&self) -> Option<&SocketEvent> {
        use EventData as Data;
        match &self.data {
            Data::SocketOpened(event)
            | Data::SocketSent(event)
            | Data::SocketReceived(event)
            | Data::SocketClosed(event) => Some(event),
            _ => None,
        }
    }

    /// The same event of a request that nobody has to answer any more.
    pub fn unblocked(&self) -> Self {
        let mut params = self.params.clone();
        params["isBlocked"] = false.into();
        if let Some(fields) = params.as_object_mut() {
            fields.remove("intercepts");
        }
        Self::decode(self.method.clone(), params)
    }

    /// The address of the page, download or request that the event is about.
    pub fn url(&self) -> Option<&str> {
        match &self.data {
            EventData::ContextCreated(info) | EventData::ContextDestroyed(info) => Some(&info.url),
            EventData::DownloadWillBegin(info) | EventData::DownloadEnd(info) => Some(&info.url),
            _ => self.navigation().map(|info| &*info.url).or_else(|| Some(&self.network()?.request.url)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn null_missing_and_unknown_fields_do_not_cost_an_event() {
        let params =
            json!({"context": null, "request": {"url": "http://a.test/", "bodySize": null, "new": 1}});
        assert_eq!(Event::decode("network.fetchError".into(), params).url(), Some("http://a.test/"));
    }

    #[test]
    fn an_event_that_we_cannot_read_keeps_its_parameters() {
        for method in ["bluetooth.requestDevicePromptUpdated", "browsingContext.load"] {
            let event = Event::decode(method.into(), json!({"context": 7}));
            assert!(matches!(event.data, EventData::Other), "{method}");
            assert_eq!(event.params, json!({"context": 7}));
        }
    }
}
