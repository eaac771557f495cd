//! The `network` module: requests, interception and response bodies.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};

use super::command::Empty;
use super::ids::{CollectorId, ContextId, InterceptId, NavigationId, RequestId};
use super::macros::{commands, received};

commands! {
    "network.addDataCollector" => AddDataCollector {
        pub data_types: Vec<DataType>,
        pub max_encoded_data_size: usize,
    } -> AddedCollector;

    "network.addIntercept" => AddIntercept {
        pub phases: Vec<InterceptPhase>,
        pub contexts: Vec<ContextId>,
    } -> AddedIntercept;

    "network.continueRequest" => ContinueRequest {
        pub request: RequestId,
        pub url: Option<String>,
        pub method: Option<String>,
        pub headers: Option<Vec<Header>>,
        pub body: Option<Bytes>,
    } -> Empty;

    "network.failRequest" => FailRequest { pub request: RequestId } -> Empty;

    "network.getData" => GetData { pub data_type: DataType, pub request: RequestId } -> Data;

    "network.provideResponse" => ProvideResponse {
        pub request: RequestId,
        pub status_code: usize,
        pub headers: Vec<Header>,
        /// Without a body, Chrome would ask the server after all.
        pub body: Bytes,
    } -> Empty;

    "network.removeDataCollector" => RemoveDataCollector { pub collector: CollectorId } -> Empty;

    "network.removeIntercept" => RemoveIntercept { pub intercept: InterceptId } -> Empty;
}

received! {
    AddedCollector { pub collector: CollectorId }

    AddedIntercept { pub intercept: InterceptId }

    Data { pub bytes: Bytes }

    /// The parameters of every event of this module.
    NetworkEvent {
        pub context: Option<ContextId>,
        pub navigation: Option<NavigationId>,
        pub is_blocked: bool,
        pub redirect_count: u64,
        pub request: RequestData,
        pub response: Option<ResponseData>,
        pub error_text: Option<String>,
        pub timestamp: f64,
    }

    RequestData {
        pub request: RequestId,
        pub method: String,
        pub url: String,
        pub headers: Vec<Header>,
        pub headers_size: Option<f64>,
        pub body_size: Option<f64>,
    }

    ResponseData {
        /// Negative where chromedriver does not know it.
        pub status: Option<i64>,
        pub status_text: String,
        pub protocol: String,
        pub mime_type: String,
        pub headers: Vec<Header>,
        pub headers_size: Option<f64>,
        pub body_size: Option<f64>,
        pub content: Content,
    }

    Content { pub size: Option<f64> }

    #[derive(Serialize)]
    Header { pub name: String, pub value: Bytes }
}

impl NetworkEvent {
    pub fn status(&self) -> Option<u64> {
        self.response.as_ref()?.status?.try_into().ok()
    }

    /// Names one hop of a request, since its redirects share its id.
    pub fn hop(&self) -> (RequestId, u64) {
        (self.request.request.clone(), self.redirect_count)
    }
}

impl Header {
    pub fn new(name: &str, value: &str) -> Self {
        Self { name: name.into(), value: Bytes::String(value.into()) }
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum DataType {
    Response,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum InterceptPhase {
    BeforeRequestSent,
}

/// A `network.BytesValue`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", content = "value", rename_all = "camelCase")]
pub enum Bytes {
    String(String),
    Base64(String),
}

impl Default for Bytes {
    fn default() -> Self {
        Self::String(String::new())
    }
}

impl Bytes {
    /// `None` if it claims to be base64 and is not.
    pub fn into_bytes(self) -> Option<Vec<u8>> {
        match self {
            Self::String(text) => Some(text.into_bytes()),
            Self::Base64(encoded) => BASE64_STANDARD.decode(encoded).ok(),
        }
    }

    pub fn to_text(&self) -> String {
        String::from_utf8_lossy(&self.clone().into_bytes().unwrap_or_default()).into()
    }
}
