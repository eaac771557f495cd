//! The requests that pages have made. Each hop of a redirect is one.

use serde::Serialize;

use super::latest::{Latest, MAX_CHARS};
use crate::bidi::protocol::goog::{RedirectResponse, SendingParams};
use crate::bidi::protocol::ids::RequestId;
use crate::bidi::protocol::network::{Bytes, Header, NetworkEvent, RequestData, Timings};
use crate::bidi::{ContextId, Event, EventData};
use crate::model::Settler;
use crate::text::cut;

/// How much of a request's headers is kept, and as much of its response's.
const MAX_HEADER_CHARS: usize = 16 << 10;
/// How many bytes of posted bodies a session keeps. The oldest go first.
pub const POSTED_BUDGET: usize = 4 << 20;
pub const TYPES: [&str; 9] =
    ["document", "fetch", "xhr", "script", "stylesheet", "image", "font", "media", "other"];

/// Serializes as `requests --json` prints it.
#[derive(Clone, Serialize)]
pub struct Request {
    #[serde(skip)]
    pub hop: (RequestId, u64),
    #[serde(skip)]
    context: Option<ContextId>,
    pub method: String,
    pub url: String,
    pub status: Option<u64>,
    pub error: Option<String>,
    time: f64,
    pub duration_ms: Option<f64>,
    pub id: usize,
    #[serde(rename = "type")]
    pub kind: &'static str,
    settled_by: Option<Settler>,
    /// How many actions had begun when its response came.
    #[serde(skip)]
    pub answered_after: Option<u64>,
    #[serde(skip)]
    pub details: Details,
}

#[derive(Clone, Default)]
pub struct Details {
    /// One `Name: value` to a line.
    pub request_headers: Box<str>,
    pub response_headers: Box<str>,
    pub has_body: bool,
    pub posted: Option<Bytes>,
    pub timings: Timings,
    pub is_from_cache: bool,
}

#[derive(Default)]
pub struct Requests {
    pub latest: Latest<Request>,
    /// No id is given twice, whatever is forgotten.
    pub last_id: usize,
    pub actions: u64,
}

impl Request {
    fn new(id: usize, event: &NetworkEvent) -> Self {
        let request = &event.request;
        Self {
            hop: event.hop(),
            context: event.context.clone(),
            method: cut(&request.method, MAX_CHARS),
            url: cut(&request.url, MAX_CHARS),
            status: None,
            error: None,
            time: event.timestamp,
            duration_ms: None,
            id,
            kind: type_of(request),
            settled_by: None,
            answered_after: None,
            details: Details {
                request_headers: lines(&request.headers),
                has_body: request.has_body(),
                posted: request.posted(),
                ..Details::default()
            },
        }
    }

    pub fn has_failed(&self) -> bool {
        self.error.is_some() || self.status >= Some(400)
    }

    /// Browsers ask every site for an icon, which few pages miss.
    fn is_for_icon(&self) -> bool {
        self.url.ends_with("/favicon.ico")
    }

    /// Whether it has ended, and failed in a way that matters.
    pub(super) fn has_ended_badly(&self) -> bool {
        self.duration_ms.is_some() && self.has_failed() && !self.is_for_icon()
    }

    pub fn is_unanswered(&self) -> bool {
        self.status.is_none() && self.error.is_none()
    }

    pub fn is_from(&self, frames: &[ContextId]) -> bool {
        self.context.as_ref().is_some_and(|context| frames.contains(context))
    }

    pub fn line(&self) -> String {
        let end = self.error.clone().or(self.status.map(|status| status.to_string()));
        let time = self.duration_ms.map(|duration| format!(" {duration}ms")).unwrap_or_default();
        let by = if self.settled_by == Some(Settler::Route) { " (route)" } else { "" };
        format!("{} {} {}{time}{by}", self.method, self.url, end.as_deref().unwrap_or("pending"))
    }

    pub fn line_with_id(&self) -> String {
        format!("{} id={}", self.line(), self.id)
    }
}

fn lines(headers: &[Header]) -> Box<str> {
    let lines: Vec<_> =
        headers.iter().map(|header| format!("{}: {}", header.name, header.value.to_text())).collect();
    cut(&lines.join("\n"), MAX_HEADER_CHARS).into()
}

/// One of [`TYPES`].
fn type_of(request: &RequestData) -> &'static str {
    let named = TYPES.into_iter().find(|name| name.eq_ignore_ascii_case(&request.resource_type));
    named.unwrap_or(match (request.destination.as_str(), request.initiator_type.as_str()) {
        ("document" | "iframe" | "frame", _) => "document",
        ("script" | "worker" | "sharedworker" | "serviceworker", _) => "script",
        ("style", _) => "stylesheet",
        ("image", _) => "image",
        ("font", _) => "font",
        ("audio" | "video" | "track", _) => "media",
        (_, "fetch") => "fetch",
        (_, "xmlhttprequest") => "xhr",
        _ => "other",
    })
}

impl Requests {
    /// Returns the request, if `event` tells of its answer or its end.
    pub(super) fn apply(&mut self, event: &Event) -> Option<&Request> {
        if let EventData::Sending(sending) = &event.data {
            self.correct_redirect(&sending.params);
        }
        let network = event.network().filter(|it| !it.request.url.starts_with("data:"))?;
        let actions = self.actions;
        match event.data {
            EventData::BeforeRequestSent(_) => {
                self.push(network);
                return None;
            }
            EventData::AuthRequired(_) => return None,
            // chromedriver may report only the end of the hop that follows a redirect.
            _ if network.redirect_count > 0 && self.find(&network.hop()).is_none() => self.push(network),
            _ => {}
        }
        let entry = self.find(&network.hop()).filter(|entry| entry.settled_by != Some(Settler::Fence))?;
        entry.status = network.status().or(entry.status);
        entry.answered_after = entry.answered_after.or(entry.status.map(|_| actions));
        entry.error = network.error_text.as_ref().map(|reason| cut(reason, MAX_CHARS));
        let has_ended = !matches!(event.data, EventData::ResponseStarted(_));
        entry.duration_ms = has_ended.then(|| (network.timestamp - entry.time).max(0.0).round());
        // By now the headers are those that crossed the wire.
        entry.details.request_headers = lines(&network.request.headers);
        entry.details.timings = network.request.timings;
        if let Some(response) = &network.response {
            entry.details.response_headers = lines(&response.headers);
            entry.details.is_from_cache = response.from_cache;
        }
        Some(entry)
    }

    /// Gives the hop that has just ended in a redirect the response that the browser itself reports.
    fn correct_redirect(&mut self, SendingParams { request_id, redirect_response }: &SendingParams) {
        let Some(RedirectResponse { status, headers }) = redirect_response else { return };
        let has_just_ended = |it: &&mut Request| it.hop.0 == *request_id && it.duration_ms.is_some();
        let ended = self.latest.entries.iter_mut().rfind(has_just_ended);
        if let Some(entry) = ended.filter(|entry| entry.status != Some(*status)) {
            entry.status = Some(*status);
            let headers: Vec<_> = headers.iter().map(|(name, value)| Header::new(name, value)).collect();
            entry.details.response_headers = lines(&headers);
        }
    }

    /// Whether a beacon or a `keepalive` fetch may still be on its way. Those outlive their page, and the browser
    /// reports them as any other request that the page has left behind.
    pub fn has_unanswered_fetch(&self) -> bool {
        let is_loose = |it: &Request| {
            it.status.is_none() && it.settled_by.is_none() && matches!(it.kind, "fetch" | "other")
        };
        self.latest.entries.iter().any(|it| is_loose(it) && !it.is_for_icon())
    }

    pub(super) fn has(&self, event: &NetworkEvent) -> bool {
        let hop = event.hop();
        self.latest.entries.iter().rev().any(|entry| entry.hop == hop)
    }

    fn find(&mut self, hop: &(RequestId, u64)) -> Option<&mut Request> {
        self.latest.entries.iter_mut().rfind(|entry| entry.hop == *hop)
    }

    fn push(&mut self, event: &NetworkEvent) {
        self.last_id += 1;
        self.latest.push(Request::new(self.last_id, event));
        if event.request.has_body() {
            let mut total = 0;
            for posted in self.latest.entries.iter_mut().rev().map(|entry| &mut entry.details.posted) {
                total += posted.as_ref().map_or(0, Bytes::size);
                posted.take_if(|_| total > POSTED_BUDGET);
            }
        }
    }

    pub(super) fn settled(&mut self, hop: &(RequestId, u64), by: Settler) {
        let Some(entry) = self.find(hop) else { return };
        entry.settled_by = Some(by);
        if by == Settler::Fence {
            entry.error = Some("blocked".into());
        }
    }

    pub(super) fn forget_tab(&mut self, tab: &ContextId) {
        self.latest.entries.retain(|request| request.context.as_ref() != Some(tab));
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_redirect_that_was_given_the_next_hops_response_is_corrected() {
        let request = json!({"request": "1", "method": "POST", "url": "http://a.test/moved"});
        let redirect = json!({"status": 303, "headers": {"Location": "/missing"}});
        let mut requests = Requests::default();
        for (method, params) in [
            ("network.beforeRequestSent", json!({"request": request})),
            ("network.responseCompleted", json!({"request": request, "response": {"status": 404}})),
            (
                "goog:cdp.Network.requestWillBeSent",
                json!({"params": {"requestId": "1", "redirectResponse": redirect}}),
            ),
        ] {
            requests.apply(&Event::decode(method.into(), params));
        }
        let entry = &requests.latest.entries[0];
        assert_eq!((entry.status, &*entry.details.response_headers), (Some(303), "Location: /missing"));
    }
}
