//! The DevTools events that the bridge acts on.

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::command::Empty;
use super::{browser, fetch, network, page, preload, runtime, target, web_authn};
use crate::bridge::ids::SessionId;

pub struct EventMessage {
    pub session: SessionId,
    pub method: String,
    pub event: Event,
    /// The parameters as Chrome sent them, if a client wants them through `goog:cdp`.
    pub raw_params: Option<Value>,
}

macro_rules! events {
    ($($variant:ident($params:ty) = $method:literal,)*) => {
        pub enum Event {
            $($variant($params),)*
            Other,
        }

        impl Event {
            pub fn decode(method: &str, message: &[u8]) -> serde_json::Result<Self> {
                match method {
                    $($method => decode_params(message).map(Self::$variant),)*
                    _ => Ok(Self::Other),
                }
            }
        }
    };
}

events! {
    DownloadProgress(browser::DownloadProgress) = "Browser.downloadProgress",
    DownloadWillBegin(browser::DownloadWillBegin) = "Browser.downloadWillBegin",

    AuthRequired(fetch::AuthRequired) = "Fetch.authRequired",
    RequestPaused(fetch::RequestPaused) = "Fetch.requestPaused",

    TargetCrashed(Empty) = "Inspector.targetCrashed",
    TargetReloadedAfterCrash(Empty) = "Inspector.targetReloadedAfterCrash",

    DataReceived(network::DataReceived) = "Network.dataReceived",
    LoadingFailed(network::LoadingFailed) = "Network.loadingFailed",
    LoadingFinished(network::LoadingFinished) = "Network.loadingFinished",
    RequestServedFromCache(network::RequestServedFromCache) = "Network.requestServedFromCache",
    RequestWillBeSent(Box<network::RequestWillBeSent>) = "Network.requestWillBeSent",
    RequestExtraInfo(network::RequestExtraInfo) = "Network.requestWillBeSentExtraInfo",
    ResponseReceived(network::ResponseReceived) = "Network.responseReceived",
    ResponseExtraInfo(network::ResponseExtraInfo) = "Network.responseReceivedExtraInfo",

    DocumentOpened(page::DocumentOpened) = "Page.documentOpened",
    FileChooserOpened(page::FileChooserOpened) = "Page.fileChooserOpened",
    FrameAttached(page::FrameAttached) = "Page.frameAttached",
    FrameDetached(page::FrameDetached) = "Page.frameDetached",
    FrameNavigated(page::FrameNavigated) = "Page.frameNavigated",
    FrameRequestedNavigation(page::FrameRequestedNavigation) = "Page.frameRequestedNavigation",
    FrameStartedNavigating(page::FrameStartedNavigating) = "Page.frameStartedNavigating",
    FrameStoppedLoading(page::FrameStoppedLoading) = "Page.frameStoppedLoading",
    FrameSubtreeWillBeDetached(page::FrameSubtreeWillBeDetached) = "Page.frameSubtreeWillBeDetached",
    DialogClosed(page::DialogClosed) = "Page.javascriptDialogClosed",
    DialogOpening(page::DialogOpening) = "Page.javascriptDialogOpening",
    Lifecycle(page::Lifecycle) = "Page.lifecycleEvent",
    NavigatedWithinDocument(page::NavigatedWithinDocument) = "Page.navigatedWithinDocument",

    PrefetchStatusUpdated(preload::PrefetchStatusUpdated) = "Preload.prefetchStatusUpdated",

    ConsoleApiCalled(runtime::ConsoleApiCalled) = "Runtime.consoleAPICalled",
    ExceptionThrown(Box<runtime::ExceptionThrown>) = "Runtime.exceptionThrown",
    ExecutionContextCreated(runtime::ExecutionContextCreated) = "Runtime.executionContextCreated",
    ExecutionContextDestroyed(runtime::ExecutionContextDestroyed) = "Runtime.executionContextDestroyed",
    ExecutionContextsCleared(Empty) = "Runtime.executionContextsCleared",

    AttachedToTarget(target::AttachedToTarget) = "Target.attachedToTarget",
    TargetCreated(target::TargetCreated) = "Target.targetCreated",
    DetachedFromTarget(target::DetachedFromTarget) = "Target.detachedFromTarget",
    CredentialAdded(web_authn::CredentialChanged) = "WebAuthn.credentialAdded",
    CredentialAsserted(web_authn::CredentialChanged) = "WebAuthn.credentialAsserted",
    CredentialUpdated(web_authn::CredentialChanged) = "WebAuthn.credentialUpdated",
    CredentialDeleted(web_authn::CredentialDeleted) = "WebAuthn.credentialDeleted",
}

/// Reads the `params` of an event's whole message.
pub fn decode_params<T: DeserializeOwned + Default>(message: &[u8]) -> serde_json::Result<T> {
    #[derive(Deserialize)]
    struct Body<T> {
        #[serde(default)]
        params: T,
    }
    decode_json(message).map(|body: Body<T>| body.params)
}

/// Reads a message, which is first repaired if it has lone surrogates or too deep a nesting.
pub fn decode_json<T: DeserializeOwned>(message: &[u8]) -> serde_json::Result<T> {
    match serde_json::from_slice(message) {
        Err(error) if !error.is_data() => serde_json::from_slice(&repair(message)?),
        decoded => decoded,
    }
}

/// Goes back to bytes so that each type needs only one deserializer in the binary.
fn repair(message: &[u8]) -> serde_json::Result<Vec<u8>> {
    serde_json::to_vec(&crate::bidi::json::parse(message)?)
}
