//! Sends DevTools commands, decodes what Chrome sends, and matches replies to their commands.
//!
//! A message is read twice: once for its header, which tells its type, and once as that type. The
//! first pass only skips over the body, so no tree of JSON values is ever built for it.

use std::any::Any;
use std::collections::HashMap;
use std::marker::PhantomData;
use std::pin::Pin;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, ready};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::AsyncWrite;
use tokio::sync::oneshot;

use super::command::{Command, Empty};
use super::error::{ChromeError, ErrorReply};
use super::event::{Event, EventMessage, decode_json, decode_params};
use super::pipe::Writer;
use super::runtime::GetIsolateId;
use crate::bridge::ids::SessionId;
use crate::sync::Locked;

/// A decoded reply. [`Reply`] knows its type.
type AnyReply = Result<Box<dyn Any + Send>, ChromeError>;

/// A decoded message from Chrome.
pub enum Incoming {
    Reply {
        id: u32,
        reply: AnyReply,
    },
    Event(Box<EventMessage>),
    /// A reply that nobody waits for.
    Ignored,
}

/// Clones share the pipe, which closes when the last is dropped.
#[derive(Clone)]
pub struct Cdp(Arc<Shared>);

struct Shared {
    pipe: Writer,
    calls: Mutex<Calls>,
}

#[derive(Default)]
struct Calls {
    pending: HashMap<u32, PendingCall>,
}

struct PendingCall {
    session: SessionId,
    decode: fn(&[u8]) -> AnyReply,
    caller: oneshot::Sender<AnyReply>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct CommandMessage<'a, C> {
    id: u32,
    method: &'a str,
    params: &'a C,
    #[serde(skip_serializing_if = "SessionId::is_browser")]
    session_id: SessionId,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Header {
    id: Option<i64>,
    error: Option<ErrorReply>,
    method: String,
    session_id: SessionId,
}

fn decode_reply<T: DeserializeOwned + Send + 'static>(message: &[u8]) -> AnyReply {
    #[derive(Deserialize)]
    struct Body<T> {
        result: T,
    }
    match decode_json::<Body<T>>(message) {
        Ok(body) => Ok(Box::new(body.result)),
        Err(reason) => Err(ChromeError::MalformedReply(reason.to_string())),
    }
}

/// No two bridges use an id at once, since several may share a connection.
static CALLS: AtomicU32 = AtomicU32::new(0);

pub fn next_id() -> u32 {
    // Chrome reads an id as a signed 32-bit number.
    CALLS.fetch_add(1, Ordering::Relaxed) % i32::MAX as u32 + 1
}

/// Skips the ids that the service used before an upgrade.
pub fn use_ids_from(first: u32) {
    CALLS.fetch_max(first, Ordering::Relaxed);
}

impl Cdp {
    pub fn new(to_chrome: impl AsyncWrite + Unpin + Send + 'static) -> Self {
        Self(Arc::new(Shared { pipe: Writer::new(to_chrome), calls: Mutex::default() }))
    }

    /// Sends a command at once, not when the reply is first polled.
    pub fn send<C: Command>(&self, session: &SessionId, command: C) -> Reply<C::Reply> {
        let id = next_id();
        let (caller, receiver) = oneshot::channel();
        let call = PendingCall { session: session.clone(), decode: decode_reply::<C::Reply>, caller };
        self.0.calls.locked().pending.insert(id, call);
        self.write(id, session, command);
        Reply { cdp: self.clone(), id, receiver, reply_type: PhantomData }
    }

    /// Sends a command whose reply does not matter.
    pub fn post(&self, session: &SessionId, command: impl Command) {
        self.write(next_id(), session, command);
    }

    /// Replies once the renderer has run all earlier commands and sent their events.
    pub fn round_trip(&self, session: &SessionId) -> Reply {
        self.send(session, GetIsolateId {})
    }

    /// Returns when every command so far is in the pipe, and whether that worked.
    pub async fn flush(&self) -> bool {
        self.0.pipe.flush().await
    }

    fn write(&self, id: u32, session: &SessionId, command: impl Command) {
        let session_id = session.clone();
        self.0.pipe.write(command.size(), move || {
            let message = CommandMessage { id, method: command.method(), params: &command, session_id };
            serde_json::to_vec(&message).expect("commands have only strings as keys")
        });
    }

    /// Decodes a message without acting on it, so it may run on any thread. An event keeps its
    /// parameters as JSON too if `is_forwarded` says so of its method. Fails only on what is not JSON.
    pub fn decode(
        &self,
        message: &[u8],
        is_forwarded: impl Fn(&str) -> bool,
    ) -> serde_json::Result<Incoming> {
        let Header { id, error, method, session_id } = decode_json(message)?;
        let Some(id) = id else {
            let event = Event::decode(&method, message).unwrap_or_else(|reason| {
                tracing::warn!(method, %reason, "the browser sent an event that makes no sense");
                Event::Other
            });
            let raw_params = if is_forwarded(&method) { Some(decode_params(message)?) } else { None };
            return Ok(Incoming::Event(Box::new(EventMessage {
                session: session_id,
                method,
                event,
                raw_params,
            })));
        };
        let Ok(id) = u32::try_from(id) else { return Ok(Incoming::Ignored) };
        let decode = self.0.calls.locked().pending.get(&id).map(|call| call.decode);
        Ok(match (decode, error) {
            (None, _) => Incoming::Ignored,
            (Some(_), Some(error)) => Incoming::Reply { id, reply: Err(error.into()) },
            (Some(decode), None) => Incoming::Reply { id, reply: decode(message) },
        })
    }

    /// Hands a decoded reply to whoever still waits for it.
    pub fn deliver(&self, id: u32, reply: AnyReply) {
        if let Some(call) = self.0.calls.locked().pending.remove(&id) {
            let _ = call.caller.send(reply);
        }
    }

    /// Fails the pending commands of a session, which Chrome will never answer.
    pub fn fail_session(&self, session: &SessionId, error: ChromeError) {
        for (_, call) in self.0.calls.locked().pending.extract_if(|_, call| call.session == *session) {
            let _ = call.caller.send(Err(error.clone()));
        }
    }

    /// Fails every pending command with [`ChromeError::PipeClosed`].
    pub fn fail_all(&self) {
        self.0.calls.locked().pending.clear();
    }
}

/// The reply to a command that has been sent. Dropping it gives up on the reply only.
pub struct Reply<T = Empty> {
    cdp: Cdp,
    id: u32,
    receiver: oneshot::Receiver<AnyReply>,
    reply_type: PhantomData<fn() -> T>,
}

impl<T: 'static> Future for Reply<T> {
    type Output = Result<T, ChromeError>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Self::Output> {
        let reply =
            ready!(Pin::new(&mut self.receiver).poll(context)).unwrap_or(Err(ChromeError::PipeClosed));
        Poll::Ready(reply.map(|reply| *reply.downcast().expect("`send` chose the decoder for this type")))
    }
}

impl<T> Drop for Reply<T> {
    fn drop(&mut self) {
        self.cdp.0.calls.locked().pending.remove(&self.id);
    }
}
