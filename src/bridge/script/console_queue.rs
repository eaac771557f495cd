//! The log entries and channel messages that wait to be sent, in a queue for each session.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use serde_json::Value;

use super::store::Realm;
use crate::bridge::events;
use crate::bridge::ids::SessionId;
use crate::bridge::log::{ConsoleEntry, ErrorEntry};

pub enum EntryKind {
    Console(ConsoleEntry),
    Error(ErrorEntry),
    Message { channel: Option<String> },
}

impl EntryKind {
    pub fn event(&self) -> &'static str {
        match self {
            Self::Console(_) | Self::Error(_) => events::LOG_ENTRY_ADDED,
            Self::Message { .. } => events::SCRIPT_MESSAGE,
        }
    }
}

pub struct Entry {
    pub id: u64,
    pub kind: EntryKind,
    pub realm: Arc<Realm>,
    /// The remote values of the arguments. An object is a preview until it has been fetched.
    pub values: Vec<Value>,
    pub is_ready: bool,
}

#[derive(Default)]
pub struct Queue {
    pub entries: VecDeque<Entry>,
    /// Chrome is releasing all that was logged. No object is fetched until it has.
    pub is_discarding: bool,
}

#[derive(Default)]
pub struct ConsoleQueues {
    pub by_session: HashMap<SessionId, Queue>,
    last_id: u64,
}

impl ConsoleQueues {
    pub fn forget_session(&mut self, session: &SessionId) {
        self.by_session.remove(session);
    }

    pub fn queue(&mut self, session: &SessionId) -> &mut Queue {
        self.by_session.entry(session.clone()).or_default()
    }

    pub fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }
}
