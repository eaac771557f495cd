//! Requests, responses and headers in BiDi's shapes, converted from Chrome's.

use serde::{Deserialize, Serialize};

use super::challenges::{self, AuthChallenge};
use crate::bridge::cdp::network::{HeaderEntry, InitiatorType, RequestWillBeSent, ResourceTiming, Response};
use crate::bridge::ids::RequestId;
use crate::bridge::json::Bytes;
use crate::bridge::macros::outgoing;
use crate::bridge::storage::cookie::Cookie;

/// A `network.Header`, or a `network.CookieHeader`.
#[derive(Serialize, Deserialize)]
pub struct Header {
    pub name: String,
    pub value: Bytes,
}

impl Header {
    pub fn to_cdp(&self) -> HeaderEntry {
        HeaderEntry { name: self.name.clone(), value: self.value.to_text() }
    }
}

outgoing! {
    /// The header fields of a request or a response.
    struct HeaderList { headers_size: usize, headers: Vec<Header> }

    /// A `network.RequestData`.
    struct RequestData {
        request: RequestId,
        url: String,
        method: String,
        cookies: Vec<Cookie>,
        body_size: Option<u64>,
        destination: &'static str,
        initiator_type: Option<&'static str>,
        timings: Timings,
        #[serde(rename = "goog:resourceType")]
        resource_type: Option<String>,
        #[serde(flatten)]
        header_list: HeaderList,
    }

    /// A `network.FetchTimingInfo`: milliseconds after `time_origin`, and 0 for what did not happen.
    #[derive(Default)]
    struct Timings {
        time_origin: f64,
        request_time: u32,
        redirect_start: u32,
        redirect_end: u32,
        fetch_start: f64,
        dns_start: f64,
        dns_end: f64,
        connect_start: f64,
        connect_end: f64,
        tls_start: f64,
        request_start: f64,
        response_start: f64,
        response_end: f64,
    }

    /// A `network.ResponseData`.
    struct ResponseData {
        url: String,
        protocol: String,
        status: i64,
        status_text: String,
        from_cache: bool,
        mime_type: String,
        #[serde(flatten)]
        header_list: HeaderList,
        bytes_received: u64,
        body_size: u64,
        content: ResponseContent,
    } optional { auth_challenges: Vec<AuthChallenge> }
    struct ResponseContent { size: u64 }
}

impl From<Vec<HeaderEntry>> for HeaderList {
    fn from(entries: Vec<HeaderEntry>) -> Self {
        let headers_size = entries.iter().map(|it| it.name.len() + it.value.len() + ": \r\n".len()).sum();
        let to_bidi = |HeaderEntry { name, value }| Header { name, value: Bytes::String(value) };
        Self { headers_size, headers: entries.into_iter().map(to_bidi).collect() }
    }
}

impl RequestData {
    /// Takes the headers out of `event`.
    pub fn new(event: &mut RequestWillBeSent, is_in_frame: bool) -> Self {
        let by_parser = event.initiator.r#type == InitiatorType::Parser;
        let (destination, initiator_type) = match event.r#type.as_deref().unwrap_or_default() {
            "Document" if is_in_frame => ("iframe", Some("iframe")),
            "Document" => ("document", None),
            "Script" => ("script", Some("script")),
            "Stylesheet" => ("style", Some("link")),
            // The parser of style sheets gives no line.
            "Image" if by_parser && event.initiator.line_number.is_none() => ("image", Some("css")),
            "Image" => ("image", Some(if by_parser { "img" } else { "other" })),
            "Font" => ("font", Some("css")),
            "Manifest" => ("manifest", Some("link")),
            "Fetch" => ("", Some("fetch")),
            "XHR" => ("", Some("xmlhttprequest")),
            "Ping" => ("", Some("beacon")),
            _ => ("", None),
        };
        let request = &mut event.request;
        let body_size = match &request.body {
            Some(body) => Some(body.len() as u64),
            None if request.has_post_data => None,
            None => Some(0),
        };
        Self {
            request: event.request_id.clone(),
            url: format!("{}{}", request.url, request.url_fragment),
            method: request.method.clone(),
            cookies: Vec::new(),
            body_size,
            destination,
            initiator_type,
            timings: Timings { time_origin: event.wall_time * 1000.0, ..Timings::default() },
            resource_type: event.r#type.clone(),
            header_list: std::mem::take(&mut request.headers.0).into(),
        }
    }
}

impl Timings {
    /// Chrome's `timing` counts from a start of its own, which is `fetch_start` after the origin.
    pub fn update(&mut self, timing: &ResourceTiming, fetch_start: f64) {
        let at = |time: Option<f64>| time.filter(|time| *time >= 0.0).map_or(0.0, |time| time + fetch_start);
        *self = Self {
            fetch_start,
            dns_start: at(timing.dns_start),
            dns_end: at(timing.dns_end),
            connect_start: at(timing.connect_start),
            connect_end: at(timing.connect_end),
            tls_start: at(timing.ssl_start),
            request_start: at(timing.send_start),
            response_start: at(timing.receive_headers_start),
            response_end: at(timing.receive_headers_end),
            ..*self
        };
    }
}

impl ResponseData {
    pub fn new(url: &str, response: Response) -> Self {
        let auth_challenges = challenges::of_response(response.status, &response.headers.0);
        let bytes_received = response.encoded_data_length as u64;
        Self {
            url: url.into(),
            protocol: response.protocol,
            status: response.status,
            status_text: response.status_text,
            from_cache: response.from_disk_cache || response.from_prefetch_cache,
            mime_type: response.mime_type,
            header_list: response.headers.0.into(),
            bytes_received,
            body_size: bytes_received,
            content: ResponseContent { size: 0 },
            auth_challenges,
        }
    }

    pub fn set_size(&mut self, on_the_wire: u64, decoded: u64) {
        self.bytes_received = on_the_wire;
        self.body_size = on_the_wire;
        self.content.size = decoded;
    }
}
