//! A request that has ended, as an entry of an HTTP Archive.

use std::time::Instant;

use serde_json::{Value, json};

use super::secrets::MASK;
use super::trace::{page_id, page_text};
use crate::bidi::protocol::network::{Header, NetworkEvent};
use crate::time::{epoch_ms, iso};

/// A header whose name holds one of these carries a login.
const SECRET_HEADERS: &[&str] = &["cookie", "authorization", "token", "api-key", "secret", "password"];

/// `time` is `began` on the trace's own clock.
pub fn entry(event: &NetworkEvent, began: Instant, ended: Instant, time: f64) -> Value {
    let (request, response) = (&event.request, event.response.clone().unwrap_or_default());
    let size = |size: Option<f64>| size.map_or(-1, |size| size as i64);
    let (duration, version) = ((ended - began).as_millis() as f64, page_text(&response.protocol));
    let mut entry = json!({
        "_frameref": page_id(event.context.as_ref()), "_monotonicTime": time,
        "startedDateTime": iso(epoch_ms() - began.elapsed().as_millis() as f64), "time": duration, "cache": {},
        "timings": {"send": 0, "wait": duration, "receive": 0},
        "request": {
            "method": page_text(&request.method), "url": page_text(&request.url), "httpVersion": version,
            "headers": headers(&request.headers), "cookies": [], "queryString": [],
            "headersSize": size(request.headers_size), "bodySize": size(request.body_size),
        },
        "response": {
            "status": response.status.unwrap_or(-1), "statusText": page_text(&response.status_text),
            "httpVersion": version, "headers": headers(&response.headers), "cookies": [], "redirectURL": "",
            "headersSize": size(response.headers_size), "bodySize": size(response.body_size),
            "content": {"size": size(response.content.size), "mimeType": page_text(&response.mime_type)},
        },
    });
    if let Some(failure) = &event.error_text {
        entry["response"]["_failureText"] = page_text(failure).into();
    }
    entry
}

fn headers(listed: &[Header]) -> Vec<Value> {
    let header = |Header { name, value }: &Header| {
        let is_secret = SECRET_HEADERS.iter().any(|word| name.to_ascii_lowercase().contains(word));
        json!({"name": name, "value": if is_secret { MASK.into() } else { page_text(&value.to_text()) }})
    };
    listed.iter().map(header).collect()
}
