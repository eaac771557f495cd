//! The `network` module: requests, interception and response bodies.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};

use super::command::Empty;
use super::ids::{CollectorId, ContextId, InterceptId, NavigationId, RequestId, UserContextId};
use super::macros::{commands, received};

commands! {
    "network.addDataCollector" => AddDataCollector {
        pub data_types: Vec<DataType>,
        pub max_encoded_data_size: usize,
        /// The bridge's own: that size is the budget of each tab's bodies, which then outlast their pages.
        #[serde(rename = "vibium:durable")]
        pub durable: Option<bool>,
    } -> AddedCollector;

    "network.addIntercept" => AddIntercept {
        pub phases: Vec<InterceptPhase>,
        pub contexts: Option<Vec<ContextId>>,
        /// The bridge's own.
        pub user_contexts: Option<Vec<UserContextId>>,
        /// The bridge's own: no request is answered from a cache, where the intercept would miss it.
        #[serde(rename = "vibium:bypassCache")]
        pub bypass_cache: Option<bool>,
    } -> AddedIntercept;

    "network.continueRequest" => ContinueRequest {
        pub request: RequestId,
        pub url: Option<String>,
        pub method: Option<String>,
        pub headers: Option<Vec<Header>>,
        pub body: Option<Bytes>,
    } -> Empty;

    "network.continueResponse" => ContinueResponse { pub request: RequestId } -> Empty;
    "network.continueWithAuth" => ContinueWithAuth { pub request: RequestId, #[serde(flatten)] pub action: AuthAction } -> Empty;
    "network.setCacheBehavior" => SetCacheBehavior { pub cache_behavior: &'static str } -> Empty;
    "network.failRequest" => FailRequest { pub request: RequestId } -> Empty;

    "network.getData" => GetData { pub data_type: DataType, pub request: RequestId } -> Data;

    "network.provideResponse" => ProvideResponse {
        pub request: RequestId,
        pub status_code: usize,
        /// Chrome refuses a status that it does not know unless it has one.
        pub reason_phrase: Option<String>,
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
        pub intercepts: Vec<InterceptId>,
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
        pub destination: String,
        pub initiator_type: String,
        #[serde(rename = "goog:resourceType")]
        pub resource_type: String,
        /// What is posted, if the endpoint sends it along with `beforeRequestSent`.
        #[serde(rename = "vibium:body")]
        pub body: Option<Bytes>,
        #[serde(rename = "goog:postData")]
        pub post_data: Option<String>,
        pub timings: Timings,
    }

    /// In milliseconds from one start, and 0 for what did not happen.
    #[derive(Copy)]
    Timings {
        pub dns_start: f64,
        pub dns_end: f64,
        pub connect_start: f64,
        pub connect_end: f64,
        pub request_start: f64,
        pub response_start: f64,
        pub response_end: f64,
    }

    ResponseData {
        /// Negative where chromedriver does not know it.
        pub status: Option<i64>,
        pub status_text: String,
        pub protocol: String,
        pub from_cache: bool,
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

    /// Whether its response asks the browser for a name and password.
    pub fn is_challenge(&self) -> bool {
        let name = match self.status() {
            Some(401) => "www-authenticate",
            Some(407) => "proxy-authenticate",
            _ => return false,
        };
        let is_challenge = |header: &Header| {
            header.name.eq_ignore_ascii_case(name) && !header.value.to_text().starts_with("Bearer")
        };
        self.response.iter().flat_map(|response| &response.headers).any(is_challenge)
    }

    /// Names one hop of a request, since its redirects share its id.
    pub fn hop(&self) -> (RequestId, u64) {
        (self.request.request.clone(), self.redirect_count)
    }
}

impl RequestData {
    pub fn posted(&self) -> Option<Bytes> {
        self.body.clone().or_else(|| self.post_data.clone().map(Bytes::String))
    }

    /// Whether it posts something, be its size known or not.
    pub fn has_body(&self) -> bool {
        self.body_size.map_or(!matches!(self.method.as_str(), "GET" | "HEAD" | "OPTIONS"), |size| size > 0.0)
    }
}

impl Timings {
    /// How long looking up the host, connecting, waiting for the answer and receiving it took, where they happened.
    pub fn phases(self) -> [(&'static str, Option<f64>); 4] {
        let span = |start: f64, end: f64| {
            (start > 0.0 && end >= start).then(|| ((end - start) * 10.0).round() / 10.0)
        };
        [
            ("dns", span(self.dns_start, self.dns_end)),
            ("connect", span(self.connect_start, self.connect_end)),
            ("wait", span(self.request_start, self.response_start)),
            ("receive", span(self.response_start, self.response_end)),
        ]
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename = "password")]
pub struct Credentials {
    pub username: String,
    pub password: String,
}

/// Without the password.
impl std::fmt::Debug for Credentials {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.username)
    }
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "action", rename_all = "camelCase")]
pub enum AuthAction {
    /// The browser asks whoever sits before it.
    Default,
    Cancel,
    ProvideCredentials {
        credentials: Credentials,
    },
}

impl Header {
    /// The value of the first of `headers` that is called `name`.
    pub fn find(headers: &[Self], name: &str) -> Option<String> {
        headers
            .iter()
            .find(|header| header.name.eq_ignore_ascii_case(name))
            .map(|header| header.value.to_text())
    }

    pub fn new(name: &str, value: &str) -> Self {
        Self { name: name.into(), value: Bytes::String(value.into()) }
    }
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum DataType {
    Request,
    Response,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum InterceptPhase {
    BeforeRequestSent,
    AuthRequired,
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
    /// As text if it is that.
    pub fn of(bytes: Vec<u8>) -> Self {
        String::from_utf8(bytes)
            .map_or_else(|error| Self::Base64(BASE64_STANDARD.encode(error.as_bytes())), Self::String)
    }

    /// As it is encoded.
    pub fn size(&self) -> usize {
        let (Self::String(text) | Self::Base64(text)) = self;
        text.len()
    }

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
