//! The `Network` domain.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Number, Value};

use super::command::{Empty, commands};
use super::runtime::StackTrace;
use super::storage::Cookie;
use crate::bridge::ids::{FrameId, LoaderId, RequestId};
use crate::bridge::macros::{incoming, incoming_enums, outgoing};

commands! {
    ConfigureDurableMessages = "Network.configureDurableMessages" => Empty;
    EmulateNetworkConditions = "Network.emulateNetworkConditions" => Empty;
    Enable = "Network.enable" => Empty;
    GetCookies = "Network.getCookies" => Empty;
    GetRequestPostData = "Network.getRequestPostData" => Body;
    GetResponseBody = "Network.getResponseBody" => Body;
    SetCacheDisabled = "Network.setCacheDisabled" => Empty;
    SetExtraHttpHeaders = "Network.setExtraHTTPHeaders" => Empty;
    SetUserAgentOverride = "Network.setUserAgentOverride" => Empty;
}

outgoing! {
    /// Has the network process keep the bodies of responses, as they came and beyond their pages.
    struct ConfigureDurableMessages { max_total_buffer_size: u64, max_resource_buffer_size: u64 }
    /// A throughput of -1 has no limit.
    #[derive(Clone, Copy)]
    struct EmulateNetworkConditions {
        offline: bool,
        latency: u32,
        download_throughput: i32,
        upload_throughput: i32,
    }
    #[derive(Default)]
    struct Enable { max_total_buffer_size: u64, max_resource_buffer_size: u64 }
        optional { max_post_data_size: u64 }
    struct GetCookies { urls: &'static [&'static str] }
    struct GetRequestPostData { request_id: RequestId }
    struct GetResponseBody { request_id: RequestId }
    struct SetCacheDisabled { cache_disabled: bool }
    struct SetExtraHttpHeaders { headers: Headers }
    /// An empty string removes the override.
    struct SetUserAgentOverride { user_agent: String }
        optional { accept_language: String, user_agent_metadata: Map<String, Value> }
}

impl EmulateNetworkConditions {
    pub const NORMAL: Self =
        Self { offline: false, latency: 0, download_throughput: -1, upload_throughput: -1 };
}

/// Headers in their order. Chrome writes them as an object, with the values of a repeated header on
/// the lines of one string.
#[derive(Debug, Default, Deserialize)]
#[serde(from = "Map<String, Value>")]
pub struct Headers(pub Vec<HeaderEntry>);

impl From<Map<String, Value>> for Headers {
    fn from(object: Map<String, Value>) -> Self {
        let mut entries = Vec::with_capacity(object.len());
        for (name, values) in &object {
            let lines = values.as_str().unwrap_or_default().split('\n');
            entries.extend(lines.map(|line| HeaderEntry { name: name.clone(), value: line.into() }));
        }
        Self(entries)
    }
}

/// Of several headers with one name, the last is written.
impl Serialize for Headers {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let pairs = self.0.iter().map(|header| (header.name.clone(), Value::from(header.value.as_str())));
        pairs.collect::<Map<_, _>>().serialize(serializer)
    }
}

/// Decodes a request's body along with its message, which is on the blocking pool if it is large.
fn decode_post_data<'de, D: Deserializer<'de>>(entries: D) -> Result<Option<Arc<Vec<u8>>>, D::Error> {
    let mut body = Vec::new();
    for entry in Vec::<PostDataEntry>::deserialize(entries)? {
        let is_whole = entry.bytes.is_some_and(|bytes| BASE64_STANDARD.decode_vec(bytes, &mut body).is_ok());
        if !is_whole {
            return Ok(None);
        }
    }
    Ok(Some(Arc::new(body)))
}

incoming! {
    struct Body {
        #[serde(alias = "postData")]
        body: String,
        base64_encoded: bool,
    }
    #[derive(Clone, Serialize)]
    struct HeaderEntry { name: String, value: String }
    struct Request {
        /// Without its fragment.
        url: String,
        url_fragment: String,
        method: String,
        headers: Headers,
        has_post_data: bool,
        /// The body, if the event had room for all of it.
        #[serde(rename = "postDataEntries", deserialize_with = "decode_post_data")]
        body: Option<Arc<Vec<u8>>>,
    }
    struct PostDataEntry { bytes: Option<String> }
    struct Response {
        status: i64,
        status_text: String,
        protocol: String,
        mime_type: String,
        headers: Headers,
        from_disk_cache: bool,
        from_prefetch_cache: bool,
        encoded_data_length: f64,
        timing: ResourceTiming,
    }
    /// `request_time` is in seconds on Chrome's monotonic clock. The others are milliseconds after
    /// it, and negative for what did not happen.
    struct ResourceTiming {
        request_time: f64,
        dns_start: Option<f64>,
        dns_end: Option<f64>,
        connect_start: Option<f64>,
        connect_end: Option<f64>,
        ssl_start: Option<f64>,
        send_start: Option<f64>,
        receive_headers_start: Option<f64>,
        receive_headers_end: Option<f64>,
    }
    /// BiDi's `network.Initiator` is this with two fields renamed.
    #[derive(Serialize)]
    struct Initiator {
        r#type: InitiatorType,
        #[serde(skip_serializing_if = "Option::is_none")]
        line_number: Option<Number>,
        #[serde(skip_serializing_if = "Option::is_none")]
        column_number: Option<Number>,
        #[serde(rename(serialize = "request"), skip_serializing_if = "Option::is_none")]
        request_id: Option<RequestId>,
        #[serde(rename(serialize = "stackTrace"), skip_serializing_if = "Option::is_none")]
        stack: Option<StackTrace>,
    }
}

incoming_enums! {
    #[derive(Serialize)]
    #[serde(rename_all = "camelCase")]
    enum InitiatorType { Parser, Script, Preflight }
}

// Events. Each `timestamp` is in seconds on Chrome's monotonic clock.
incoming! {
    struct DataReceived { request_id: RequestId, data_length: u64 }
    struct LoadingFailed { request_id: RequestId, error_text: String }
    struct LoadingFinished { request_id: RequestId, timestamp: f64, encoded_data_length: f64 }
    struct RequestServedFromCache { request_id: RequestId }
    struct RequestWillBeSent {
        request_id: RequestId,
        loader_id: LoaderId,
        frame_id: Option<FrameId>,
        request: Request,
        /// The type of the resource, such as `Document`.
        r#type: Option<String>,
        initiator: Initiator,
        timestamp: f64,
        /// Seconds since the epoch.
        wall_time: f64,
        redirect_response: Option<Response>,
    }
    struct RequestExtraInfo {
        request_id: RequestId,
        headers: Headers,
        associated_cookies: Vec<AssociatedCookie>,
    }
    struct AssociatedCookie { cookie: Cookie, blocked_reasons: Vec<IgnoredAny> }
    struct ResponseReceived { request_id: RequestId, response: Response, has_extra_info: bool }
    struct ResponseExtraInfo { request_id: RequestId, headers: Headers, status_code: i64 }
}
