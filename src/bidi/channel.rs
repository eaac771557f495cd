//! Matches answers to commands, and hands events to listeners in the order they came.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use serde_json::Value;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use super::error::Error;
use super::event::Event;
use super::protocol::Command;
use crate::sync::Locked;

pub type Answer = oneshot::Sender<Result<Value, Error>>;
type Listener = Arc<dyn Fn(&Arc<Event>) + Send + Sync>;

/// The part of a connection that is the same for every vendor. Clones share it.
#[derive(Clone)]
pub struct Channel {
    shared: Arc<Shared>,
    closed: CancellationToken,
}

struct Shared {
    tx: mpsc::UnboundedSender<Value>,
    registry: Mutex<Registry>,
}

#[derive(Default)]
struct Registry {
    /// Numbers commands and listeners alike.
    last_id: u64,
    pending: HashMap<u64, Answer>,
    listeners: Vec<(u64, Listener)>,
}

/// Keeps a listener registered until it is dropped.
pub struct Listening(Weak<Shared>, u64);

impl Drop for Listening {
    fn drop(&mut self) {
        if let Some(shared) = self.0.upgrade() {
            // Drop the listener outside the lock, because it may own further listeners.
            let removed: Vec<_> =
                shared.registry.locked().listeners.extract_if(.., |(id, _)| *id == self.1).collect();
            drop(removed);
        }
    }
}

/// Forgets a command whose caller has stopped waiting.
struct Pending(Channel, u64);

impl Drop for Pending {
    fn drop(&mut self) {
        self.0.take_pending(self.1);
    }
}

impl Channel {
    pub(super) fn new(tx: mpsc::UnboundedSender<Value>, closed: CancellationToken) -> Self {
        Self { shared: Arc::new(Shared { tx, registry: Mutex::default() }), closed }
    }

    /// The same channel for another user, who can close it for itself alone. It closes with this one.
    pub(super) fn share(&self) -> Self {
        Self { shared: self.shared.clone(), closed: self.closed.child_token() }
    }

    /// Sends a command at once, not when the future is first polled, so that several can be in
    /// flight in a known order. Dropping the future gives up on the answer only.
    pub fn send<C: Command>(&self, command: C) -> impl Future<Output = Result<C::Reply, Error>> + use<C> {
        let malformed = |reason: serde_json::Error| Error::Malformed {
            method: C::METHOD.into(),
            reason: reason.to_string(),
        };
        let answer = serde_json::to_value(command).map(|params| self.send_raw(C::METHOD, params));
        async move { serde_json::from_value(answer.map_err(malformed)?.await?).map_err(malformed) }
    }

    /// [`Self::send`], for a command of someone else's that passes through untouched.
    pub fn send_raw(
        &self,
        method: &str,
        params: Value,
    ) -> impl Future<Output = Result<Value, Error>> + use<> {
        let (answer, answered) = oneshot::channel();
        let mut registry = self.shared.registry.locked();
        registry.last_id += 1;
        let id = registry.last_id;
        let message = Value::from_iter([("id", id.into()), ("method", method.into()), ("params", params)]);
        if !self.is_closed() && self.shared.tx.send(message).is_ok() {
            registry.pending.insert(id, answer);
        }
        let pending = Pending(self.clone(), id);
        async move {
            // Moves the whole guard in, and not only its channel.
            let pending = pending;
            tokio::select! {
                biased;
                answer = answered => answer.unwrap_or(Err(Error::Closed)),
                () = pending.0.closed() => Err(Error::Closed),
            }
        }
    }

    /// Calls `listener` for every event, before any answer that came after the event is delivered.
    /// It runs on the connection's task, so it must not block.
    pub fn listen(&self, listener: impl Fn(&Arc<Event>) + Send + Sync + 'static) -> Listening {
        let mut registry = self.shared.registry.locked();
        registry.last_id += 1;
        let id = registry.last_id;
        registry.listeners.push((id, Arc::new(listener)));
        Listening(Arc::downgrade(&self.shared), id)
    }

    /// Fails every command, those in flight included.
    pub fn close(&self) {
        self.closed.cancel();
    }

    pub fn is_closed(&self) -> bool {
        self.closed.is_cancelled()
    }

    pub async fn closed(&self) {
        self.closed.cancelled().await;
    }

    pub(super) fn take_pending(&self, id: u64) -> Option<Answer> {
        self.shared.registry.locked().pending.remove(&id)
    }

    pub(super) fn emit(&self, event: Event) {
        let listeners: Vec<_> =
            self.shared.registry.locked().listeners.iter().map(|(_, listener)| listener.clone()).collect();
        let event = Arc::new(event);
        listeners.iter().for_each(|listener| listener(&event));
    }
}
