//! Chrome's `goog:cdp` module, and the DevTools commands that we send through it.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::command::{Command, Empty};
use super::ids::{ContextId, DevToolsSessionId, ObjectHandle, RequestId, StreamId, UserContextId};
use super::macros::{commands, received};
use super::storage::PartitionKey;

commands! {
    "goog:cdp.getSession" => GetSession { pub context: ContextId } -> DevToolsSession;
}

received! {
    Attached { pub session_id: DevToolsSessionId }
    StreamHandle { pub stream: StreamId }
    /// In base64.
    StreamChunk { pub data: String }

    ScreencastEvent { pub session: DevToolsSessionId, pub params: ScreencastFrame }
    /// `data` is a picture in base64, and `session_id` what acknowledges it.
    ScreencastFrame { pub data: String, pub metadata: ScreencastMetadata, pub session_id: u64 }
    /// The viewport, in CSS pixels.
    ScreencastMetadata { pub device_width: f64, pub device_height: f64 }

    EventListeners { pub listeners: Vec<EventListener> }

    EventListener {
        #[serde(rename = "type")]
        pub kind: String,
        pub backend_node_id: u64,
    }

    /// A DevTools event about a WebSocket.
    SocketEvent { pub context: Option<ContextId>, pub session: Option<DevToolsSessionId>, pub params: SocketParams }
    SocketParams {
        pub request_id: RequestId,
        pub url: String,
        /// The frame, whichever way it goes.
        pub response: SocketFrame,
    }
    SocketFrame {
        /// 1 for text. Anything else is in base64.
        pub opcode: u8,
        pub payload_data: String,
    }

    /// A DevTools event about a request that is about to be sent, maybe because of a redirect.
    SendingEvent { pub context: Option<ContextId>, pub session: Option<DevToolsSessionId>, pub params: SendingParams }
    SendingParams { pub request_id: RequestId, pub redirect_response: Option<RedirectResponse> }
    RedirectResponse { pub status: u64, pub headers: BTreeMap<String, String> }

    DevToolsSession { pub session: Option<DevToolsSessionId> }

    /// The bridge names the tab; chromedriver names only its DevTools session.
    TargetCrashed { pub context: Option<ContextId>, pub session: Option<DevToolsSessionId> }
}

/// A DevTools command for the renderer of `session`, or without one for the browser.
#[serde_with::skip_serializing_none]
#[derive(Serialize)]
pub struct SendCommand {
    #[serde(flatten)]
    pub command: DevTools,
    pub session: Option<DevToolsSessionId>,
}

impl Command for SendCommand {
    const METHOD: &str = "goog:cdp.sendCommand";
    type Reply = Empty;
}

/// A [`SendCommand`] whose result is read as a `T`.
#[derive(Serialize)]
#[serde(transparent)]
pub struct Ask<T>(SendCommand, #[serde(skip)] PhantomData<fn() -> T>);

#[derive(Deserialize)]
pub struct Answer<T> {
    pub result: T,
}

impl<T> Ask<T> {
    pub fn new(command: DevTools, session: Option<DevToolsSessionId>) -> Self {
        Self(SendCommand { command, session }, PhantomData)
    }
}

impl<T: DeserializeOwned> Command for Ask<T> {
    const METHOD: &str = SendCommand::METHOD;
    type Reply = Answer<T>;
}

/// Chrome calls a user context a browser context, and knows it by the same id.
#[serde_with::skip_serializing_none]
#[derive(Serialize)]
#[serde(tag = "method", content = "params", rename_all_fields = "camelCase")]
pub enum DevTools {
    #[serde(rename = "Browser.resetPermissions")]
    ResetPermissions {},
    #[serde(rename = "Browser.setDownloadBehavior")]
    SetDownloadBehavior {
        behavior: DownloadBehavior,
        events_enabled: bool,
        download_path: Option<String>,
        browser_context_id: Option<UserContextId>,
    },
    #[serde(rename = "Browser.setPermission")]
    SetPermission { permission: Permission, setting: &'static str, browser_context_id: Option<UserContextId> },
    #[serde(rename = "DOMDebugger.getEventListeners")]
    GetEventListeners { object_id: ObjectHandle, depth: i32, pierce: bool },
    #[serde(rename = "Emulation.setEmulatedMedia")]
    SetEmulatedMedia { media: String, features: Vec<MediaFeature> },
    #[serde(rename = "Input.insertText")]
    InsertText { text: String },
    #[serde(rename = "IO.close")]
    CloseStream { handle: StreamId },
    #[serde(rename = "IO.read")]
    ReadStream { handle: StreamId },
    #[serde(rename = "Network.clearBrowserCache")]
    ClearBrowserCache {},
    #[serde(rename = "Network.clearBrowserCookies")]
    ClearBrowserCookies {},
    #[serde(rename = "Network.deleteCookies")]
    DeleteCookies { name: String, domain: String, path: String, partition_key: Option<PartitionKey> },
    #[serde(rename = "Page.resetNavigationHistory")]
    ResetNavigationHistory {},
    #[serde(rename = "Page.screencastFrameAck")]
    ScreencastFrameAck { session_id: u64 },
    #[serde(rename = "Page.startScreencast")]
    StartScreencast {
        format: &'static str,
        quality: u8,
        max_width: u32,
        max_height: u32,
        max_frames_in_flight: u8,
        send_last_frame: bool,
    },
    #[serde(rename = "Page.startScreenRecording")]
    StartScreenRecording { max_width: Option<u32>, max_height: Option<u32>, frame_rate: Option<u32> },
    #[serde(rename = "Page.stopScreenRecording")]
    StopScreenRecording {},
    #[serde(rename = "Page.setDocumentContent")]
    SetDocumentContent { frame_id: ContextId, html: String },
    #[serde(rename = "Runtime.disable")]
    DisableRuntime {},
    #[serde(rename = "Runtime.enable")]
    EnableRuntime {},
    #[serde(rename = "Runtime.terminateExecution")]
    TerminateExecution {},
    #[serde(rename = "Security.setIgnoreCertificateErrors")]
    SetIgnoreCertificateErrors { ignore: bool },
    #[serde(rename = "Storage.clearDataForOrigin")]
    ClearDataForOrigin { origin: &'static str, storage_types: &'static str },
    #[serde(rename = "Target.attachToTarget")]
    AttachToTarget { target_id: ContextId, flatten: bool },
    #[serde(rename = "Target.detachFromTarget")]
    DetachFromTarget { session_id: DevToolsSessionId },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum DownloadBehavior {
    Default,
    /// Saves each file under a random name.
    AllowAndName,
}

#[derive(Serialize)]
pub struct Permission {
    pub name: &'static str,
}

#[derive(Serialize)]
pub struct MediaFeature {
    pub name: String,
    pub value: String,
}
