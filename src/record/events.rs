//! Writes down what the browser reports while a recording is on: the network, the console, and
//! the comings and goings of pages.

use std::collections::VecDeque;
use std::time::Instant;

use serde_json::{Value, json};

use super::har;
use super::spool::Spool;
use super::trace::{page_id, page_text};
use super::writer::Write;
use crate::bidi::protocol::ids::RequestId;
use crate::bidi::protocol::log::LogEntry;
use crate::bidi::protocol::network::NetworkEvent;
use crate::bidi::{Event, EventData};
use crate::driver::{BodyCollector, Browser};
use crate::events::{ConsoleMessage, Level};
use crate::time::epoch_ms;

const MAX_OPEN_REQUESTS: usize = 1000;
const MAX_BODY_BYTES: usize = 2 << 20;

#[derive(Default)]
pub struct EventTracer {
    /// Whether every event gets a line, and not only those of tabs and frames.
    traces_all: bool,
    /// When the requests that have not ended began, oldest first.
    open: VecDeque<((RequestId, u64), Instant)>,
    collector: Option<BodyCollector>,
    bodies: u64,
}

impl EventTracer {
    pub fn new(traces_all: bool) -> Self {
        Self { traces_all, ..Self::default() }
    }

    /// Keeps the styles, images and fonts that `browser` loads, which DOM snapshots need to be drawn.
    pub fn collect_bodies(&mut self, browser: &Browser) {
        self.collector = Some(browser.collect_bodies(MAX_BODY_BYTES));
    }

    /// `event` came at the time `at`.
    pub fn trace(&mut self, spool: &Spool, event: &Event, at: Instant) {
        let time = spool.time_of(at);
        match &event.data {
            EventData::LogEntry(entry) => spool.write(Write::Detail(log_line(entry, time))),
            EventData::BeforeRequestSent(request) => self.began(request, at),
            EventData::ResponseCompleted(request) | EventData::FetchError(request) => {
                self.ended(spool, request, at)
            }
            _ => {}
        }
        if self.traces_all || event.method.starts_with("browsingContext.") {
            // The rest of an event can hold headers, storage or the answer to a prompt.
            let params = json!({"context": event.context(), "url": event.url().map(page_text)});
            spool.write(Write::Detail(event_line(&event.method, params, time)));
        }
    }

    fn began(&mut self, event: &NetworkEvent, at: Instant) {
        if event.request.url.starts_with("data:") {
            return;
        }
        if self.open.len() == MAX_OPEN_REQUESTS {
            self.open.pop_front();
        }
        self.open.push_back((event.hop(), at));
    }

    fn ended(&mut self, spool: &Spool, event: &NetworkEvent, at: Instant) {
        let hop = event.hop();
        let index = self.open.iter().rposition(|(open, _)| *open == hop);
        let began = match index.and_then(|index| self.open.remove(index)) {
            Some((_, began)) => began,
            // chromedriver may report only the end of the hop that follows a redirect.
            None if event.redirect_count > 0 => at,
            None => return,
        };
        let mut entry = har::entry(event, began, at, spool.time_of(began));
        if let Some(name) = self.keep_body(spool, event) {
            entry["response"]["content"]["_sha1"] = name.into();
        }
        spool.write(Write::Network(json!({"type": "resource-snapshot", "snapshot": entry})));
    }

    /// Returns the name of the body's file. Only what is drawn is kept: other bodies hold the user's data.
    fn keep_body(&mut self, spool: &Spool, event: &NetworkEvent) -> Option<String> {
        let kind = &event.response.as_ref()?.mime_type;
        let is_drawn = kind == "text/css" || kind.starts_with("image/") || kind.contains("font");
        let body = self.collector.as_ref().filter(|_| is_drawn)?.body(event.request.request.clone());
        self.bodies += 1;
        let name = format!("body-{}-{}", epoch_ms(), self.bodies);
        spool.write_when_ready(name.clone(), body);
        Some(name)
    }
}

fn event_line(method: &str, params: Value, time: f64) -> Value {
    json!({"type": "event", "class": "BrowserContext", "method": method, "params": params, "time": time})
}

fn log_line(entry: &LogEntry, time: f64) -> Value {
    let message = ConsoleMessage::new(entry);
    if message.is_exception() {
        let error = json!({"error": {"error": {"name": "Error", "message": message.text, "stack": ""}}});
        return event_line("pageError", error, time);
    }
    let frame = entry.stack_trace.call_frames.first().cloned().unwrap_or_default();
    let level = if message.level == Level::Warn { "warning" } else { message.level.name() };
    json!({
        "type": "console", "messageType": level, "text": message.text,
        "location": {
            "url": page_text(&frame.url),
            "lineNumber": frame.line_number.max(0), "columnNumber": frame.column_number.max(0),
        },
        "pageId": page_id(entry.source.context.as_ref()), "time": time,
    })
}
