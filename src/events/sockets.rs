//! What pages have sent and received on WebSockets.

use std::collections::VecDeque;

use serde::Serialize;

use super::latest::{Latest, MAX_CHARS, MAX_ENTRIES};
use crate::bidi::protocol::ids::RequestId;
use crate::bidi::{Event, EventData};
use crate::model::urls::brief;
use crate::text::cut;

/// Serializes as `websockets --json` prints it.
#[derive(Serialize)]
pub struct SocketMessage {
    url: String,
    /// `opened`, `sent`, `received` or `closed`.
    event: &'static str,
    data: String,
    /// `data` is then in base64.
    binary: bool,
    time: f64,
}

impl SocketMessage {
    /// Further lines are indented, so that a server cannot forge an entry.
    pub fn line(&self) -> String {
        let encoding = if self.binary { "base64:" } else { "" };
        format!("{} {} {encoding}{}", self.url, self.event, self.data)
            .trim_end()
            .replace(['\n', '\r'], "\n    ")
    }
}

#[derive(Default)]
pub struct Sockets {
    pub latest: Latest<SocketMessage>,
    /// The URLs of those that are open, oldest first. One that goes with its page is not always reported.
    open: VecDeque<(RequestId, String)>,
}

impl Sockets {
    pub(super) fn apply(&mut self, event: &Event) {
        let Some(params) = event.socket().map(|socket| &socket.params) else { return };
        let name = match event.data {
            EventData::SocketOpened(_) => "opened",
            EventData::SocketSent(_) => "sent",
            EventData::SocketReceived(_) => "received",
            _ => "closed",
        };
        if name == "opened" {
            self.open.drain(..self.open.len().saturating_sub(MAX_ENTRIES));
            self.open.push_back((params.request_id.clone(), brief(&params.url)));
        }
        let known = self.open.iter().rposition(|(id, _)| *id == params.request_id);
        let url = known.map_or("(unknown)".into(), |index| self.open[index].1.clone());
        if let Some(index) = known.filter(|_| name == "closed") {
            self.open.remove(index);
        }
        let (data, binary) = (cut(&params.response.payload_data, MAX_CHARS), params.response.opcode > 1);
        self.latest.push(SocketMessage { url, event: name, data, binary, time: crate::time::epoch_ms() });
    }
}
