//! The messages on their way to the client.
//!
//! `contextCreated` names a tab's window, which Chrome tells only when asked. Until it has, that event
//! waits here, and so do all later messages, to keep their order.

use std::cell::RefCell;

use serde_json::Value;
use tokio::sync::mpsc;

use super::events::CONTEXT_CREATED;
use super::ids::{FrameId, WindowId};

pub struct Outbox {
    client: mpsc::UnboundedSender<Value>,
    /// How many tabs' windows have been asked for and are not known yet.
    awaited_windows: usize,
    held: RefCell<Vec<Value>>,
}

impl Outbox {
    pub fn new(client: mpsc::UnboundedSender<Value>) -> Self {
        Self { client, awaited_windows: 0, held: RefCell::default() }
    }

    pub fn send(&self, message: Value) {
        if self.awaited_windows > 0 {
            self.held.borrow_mut().push(message);
        } else {
            // If the client is gone, the event loop ends at its next turn.
            let _ = self.client.send(message);
        }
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
                && message["method"] == CONTEXT_CREATED
                && message["params"]["context"] == tab.to_string()
            {
                message["params"]["clientWindow"] = window.to_string().into();
            }
            self.send(message);
        }
    }
}
