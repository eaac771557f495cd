//! A request that has ended, as an entry of HAR 1.2.

use serde_json::{Value, json};

use crate::bidi::protocol::network::{Header, NetworkEvent};
use crate::secrets::MASK;
use crate::time::iso;

/// A header whose name holds one of these carries a login.
const LOGIN_HEADERS: &[&str] = &["cookie", "authorization", "token", "api-key", "secret", "password"];

pub fn holds_login(header_name: &str) -> bool {
    LOGIN_HEADERS.iter().any(|word| header_name.to_ascii_lowercase().contains(word))
}

/// Without bodies. `started` is in milliseconds since 1970.
pub fn entry(event: &NetworkEvent, started: f64, duration: f64) -> Value {
    let (request, response) = (&event.request, event.response.clone().unwrap_or_default());
    let size = |size: Option<f64>| size.map_or(-1, |size| size as i64);
    let version =
        if response.protocol.is_empty() { "HTTP/1.1".into() } else { response.protocol.to_uppercase() };
    let url = request.url.split('#').next().unwrap_or_default();
    let parsed = url::Url::parse(url).ok();
    let query: Vec<_> =
        parsed.iter().flat_map(|url| url.query_pairs()).map(|(name, value)| pair(&name, &value)).collect();
    let location = Header::find(&response.headers, "location")
        .and_then(|location| parsed.as_ref()?.join(&location).ok());
    let mut entry = json!({
        "startedDateTime": iso(started), "time": duration, "cache": {}, "timings": timings(event, duration),
        "request": {
            "method": request.method, "url": url, "httpVersion": version,
            "headers": headers(&request.headers), "cookies": cookies(&request.headers), "queryString": query,
            "headersSize": size(request.headers_size), "bodySize": size(request.body_size),
        },
        "response": {
            "status": response.status.unwrap_or(-1), "statusText": response.status_text,
            "httpVersion": version, "headers": headers(&response.headers), "cookies": cookies(&response.headers),
            "redirectURL": location.map(String::from).unwrap_or_default(),
            "headersSize": size(response.headers_size), "bodySize": size(response.body_size),
            "content": {"size": size(response.content.size), "mimeType": response.mime_type},
        },
    });
    if let Some(failure) = &event.error_text {
        entry["response"]["_failureText"] = failure.as_str().into();
    }
    entry
}

/// They add up to `duration`, as the format wants.
fn timings(event: &NetworkEvent, duration: f64) -> Value {
    let (mut timings, mut rest) = (json!({"send": 0, "wait": 0, "receive": 0}), duration);
    for (name, time) in event.request.timings.phases() {
        let Some(time) = time.map(|time| time.min(rest)) else { continue };
        timings[name] = time.into();
        rest -= time;
    }
    timings["blocked"] = rest.into();
    timings
}

fn pair(name: &str, value: &str) -> Value {
    json!({"name": name, "value": value})
}

fn headers(listed: &[Header]) -> Vec<Value> {
    listed.iter().map(|Header { name, value }| pair(name, &value.to_text())).collect()
}

fn cookies(headers: &[Header]) -> Vec<Value> {
    let mut cookies = Vec::new();
    for Header { name, value } in headers {
        // After a `Set-Cookie`'s first pair come its attributes.
        let count = match name.to_ascii_lowercase().as_str() {
            "cookie" => usize::MAX,
            "set-cookie" => 1,
            _ => continue,
        };
        let text = value.to_text();
        cookies.extend(
            text.split(';')
                .take(count)
                .filter_map(|it| it.trim().split_once('='))
                .map(|(name, value)| pair(name, value)),
        );
    }
    cookies
}

pub fn mask_logins(entry: &mut Value) {
    for side in ["request", "response"] {
        for list in ["headers", "cookies"] {
            for pair in entry[side][list].as_array_mut().into_iter().flatten() {
                if list == "cookies" || pair["name"].as_str().is_some_and(holds_login) {
                    pair["value"] = MASK.into();
                }
            }
        }
    }
}
