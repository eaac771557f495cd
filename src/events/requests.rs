//! The requests that pages have made. Each hop of a redirect is one.

use serde::Serialize;

use super::latest::{Latest, MAX_CHARS};
use crate::bidi::protocol::ids::RequestId;
use crate::bidi::protocol::network::NetworkEvent;
use crate::bidi::{ContextId, Event, EventData};
use crate::text::cut;

/// Serializes as `requests --json` prints it.
#[derive(Serialize)]
pub struct Request {
    #[serde(skip)]
    hop: (RequestId, u64),
    #[serde(skip)]
    context: Option<ContextId>,
    method: String,
    url: String,
    status: Option<u64>,
    error: Option<String>,
    time: f64,
    duration_ms: Option<f64>,
}

impl Request {
    fn new(event: &NetworkEvent) -> Self {
        Self {
            hop: event.hop(),
            context: event.context.clone(),
            method: cut(&event.request.method, MAX_CHARS),
            url: cut(&event.request.url, MAX_CHARS),
            status: None,
            error: None,
            time: event.timestamp,
            duration_ms: None,
        }
    }

    pub fn has_failed(&self) -> bool {
        self.error.is_some() || self.status >= Some(400)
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
        format!("{} {} {}{time}", self.method, self.url, end.as_deref().unwrap_or("pending"))
    }
}

impl Latest<Request> {
    pub(super) fn apply(&mut self, event: &Event) {
        let Some(network) = event.network().filter(|it| !it.request.url.starts_with("data:")) else { return };
        if matches!(event.data, EventData::BeforeRequestSent(_)) {
            return self.push(Request::new(network));
        }
        let hop = network.hop();
        let mut index = self.entries.iter().rposition(|entry| entry.hop == hop);
        // chromedriver may report only the end of the hop that follows a redirect.
        if index.is_none() && network.redirect_count > 0 {
            self.push(Request::new(network));
            index = Some(self.entries.len() - 1);
        }
        let Some(entry) = index.map(|index| &mut self.entries[index]) else { return };
        entry.status = network.status().or(entry.status);
        entry.error = network.error_text.as_ref().map(|reason| cut(reason, MAX_CHARS));
        let has_ended = !matches!(event.data, EventData::ResponseStarted(_));
        entry.duration_ms = has_ended.then(|| (network.timestamp - entry.time).max(0.0).round());
    }

    pub(super) fn forget_tab(&mut self, tab: &ContextId) {
        self.entries.retain(|request| request.context.as_ref() != Some(tab));
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_response_without_its_request_is_listed_only_after_a_redirect() {
        for (redirects, lines) in [(1, vec!["GET /next 404 0ms"]), (0, vec![])] {
            let request = json!({"request": "r", "method": "GET", "url": "/next"});
            let params = json!({"redirectCount": redirects, "request": request, "response": {"status": 404}});
            let mut requests = Latest::default();
            requests.apply(&Event::decode("network.responseCompleted".into(), params));
            assert_eq!(requests.entries.iter().map(Request::line).collect::<Vec<_>>(), lines);
        }
    }
}
