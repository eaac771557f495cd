//! What goes out to a client: its answers, and the session's events. Events wait in the session's log,
//! which is bounded, so a client that stops reading cannot grow the service.

use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::bidi::{ContextId, Event};
use crate::events::{Cursor, EventLog, Next};
use crate::model::SessionEvent;

/// How many answers may wait for the client before its next commands have to.
const MAX_ANSWERS: usize = 16;

/// Takes answers.
pub struct Outbox {
    log: EventLog,
    /// Each with the head of the log at its time.
    answers: mpsc::Sender<(u64, Value)>,
}

/// Merges the answers with the events.
pub struct Delivery {
    cursor: Cursor,
    answers: mpsc::Receiver<(u64, Value)>,
    client: mpsc::Sender<Value>,
    is_browser_closed: bool,
}

/// An event of the browser's, on its way to a client.
pub struct Outgoing<'a> {
    pub event: &'a Event,
    /// The tab that held its context.
    pub tab: Option<&'a ContextId>,
    pub sequence: u64,
}

pub fn open(log: &EventLog, client: mpsc::Sender<Value>) -> (Outbox, Delivery) {
    let (sender, answers) = mpsc::channel(MAX_ANSWERS);
    let cursor =
        log.cursor(|event| matches!(event, SessionEvent::Protocol { .. } | SessionEvent::BrowserClosed));
    (
        Outbox { log: log.clone(), answers: sender },
        Delivery { cursor, answers, client, is_browser_closed: false },
    )
}

pub fn event_message(method: &str, params: Value) -> Value {
    Value::from_iter([("type", "event".into()), ("method", method.into()), ("params", params)])
}

/// `result` has the code and the message of a failure.
pub fn answer_message(id: Value, result: Result<Value, (String, String)>) -> Value {
    match result {
        Ok(result) => Value::from_iter([("id", id), ("type", "success".into()), ("result", result)]),
        Err((code, message)) => json!({"id": id, "type": "error", "error": code, "message": message}),
    }
}

impl Outbox {
    /// The client gets `message` after every event that has come so far.
    pub async fn send(&self, message: Value) {
        let _ = self.answers.send((self.log.head(), message)).await;
    }
}

impl Delivery {
    /// Returns when the client has gone, the outbox is dropped, or the browser has closed and the answers
    /// so far are out. `translate` gives the message for an event, if the client is to have one.
    pub async fn run(&mut self, mut translate: impl FnMut(Outgoing) -> Option<Value>) -> Option<()> {
        self.is_browser_closed = false;
        while !self.is_browser_closed || !self.answers.is_empty() {
            tokio::select! {
                biased;
                answer = self.answers.recv() => {
                    let (head, answer) = answer?;
                    while self.has_event_before(head) {
                        self.deliver_event(&mut translate).await?;
                    }
                    self.client.send(answer).await.ok()?;
                }
                () = self.cursor.ready() => self.deliver_event(&mut translate).await?,
            }
        }
        Some(())
    }

    fn has_event_before(&self, sequence: u64) -> bool {
        self.cursor
            .peek()
            .is_some_and(|next| !matches!(next, Next::Entry(entry) if entry.sequence >= sequence))
    }

    async fn deliver_event(&mut self, translate: &mut impl FnMut(Outgoing) -> Option<Value>) -> Option<()> {
        // The event stays in the log until the client has room for it.
        let room = self.client.reserve().await.ok()?;
        let message = match self.cursor.try_next()? {
            Next::Missed(count) => Some(event_message("vibium:events.missed", json!({"count": count}))),
            Next::Entry(entry) => match &entry.event {
                SessionEvent::Protocol { event, tab } => {
                    translate(Outgoing { event, tab: tab.as_ref(), sequence: entry.sequence })
                }
                _ => {
                    self.is_browser_closed = true;
                    None
                }
            },
        };
        if let Some(message) = message {
            room.send(message);
        }
        Some(())
    }
}
