//! The messages on their way to the client.
//!
//! `contextCreated` names a tab's window, which Chrome tells only when asked. Until it has, that event
//! waits here, and so do all later messages, to keep their order.

use std::cell::RefCell;

use serde_json::Value;
use tokio::sync::mpsc;

use super::browsing_context::store::ContextInfo;
use super::envelope;
use super::events::CONTEXT_CREATED;
use super::ids::{FrameId, WindowId};
use super::json::to_json;

enum Message {
    Complete(Value),
    ContextCreated(ContextInfo),
}

pub struct Outbox {
    client: mpsc::UnboundedSender<Value>,
    /// How many tabs' windows have been asked for and are not known yet.
    awaited_windows: usize,
    held: RefCell<Vec<Message>>,
}

impl Outbox {
    pub fn new(client: mpsc::UnboundedSender<Value>) -> Self {
        Self { client, awaited_windows: 0, held: RefCell::default() }
    }

    pub fn send(&self, message: Value) {
        self.post(Message::Complete(message));
    }

    /// Sends `contextCreated`.
    pub fn announce(&self, context: ContextInfo) {
        self.post(Message::ContextCreated(context));
    }

    fn post(&self, message: Message) {
        if self.awaited_windows > 0 {
            return self.held.borrow_mut().push(message);
        }
        // If the client is gone, the event loop ends at its next turn.
        let _ = self.client.send(match message {
            Message::Complete(message) => message,
            Message::ContextCreated(context) => envelope::event(CONTEXT_CREATED, to_json(context)),
        });
    }

    /// Holds messages back until [`Self::window_found`].
    pub fn await_window(&mut self) {
        self.awaited_windows += 1;
    }

    /// `window` is `None` if the tab has none.
    pub fn window_found(&mut self, tab: &FrameId, window: Option<WindowId>) {
        self.awaited_windows -= 1;
        for mut message in self.held.take() {
            if let Some(window) = window
                && let Message::ContextCreated(created) = &mut message
                && created.context == *tab
            {
                created.client_window = window.to_string();
            }
            self.post(message);
        }
    }
}
