//! What a page sends unasked: log entries, and messages on channels.
//!
//! Chrome only points to objects, and they are fetched before their event is sent. Later events
//! wait their turn. A page that logs faster than that gets Chrome's previews instead.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::join_all;
use serde_json::Value;

use super::channel;
use super::console_queue::{Entry, EntryKind};
use super::remote_value::{IDENTITY, Serialization, serialize_through, shallow};
use super::store::{Realm, Source};
use crate::bridge::cdp::runtime::{ConsoleApiCalled, ExceptionThrown, ReleaseObjectGroup, RemoteObject};
use crate::bridge::ids::{ObjectId, SessionId};
use crate::bridge::json::{to_json, with_field};
use crate::bridge::log::{ConsoleEntry, ErrorEntry};
use crate::bridge::macros::outgoing;
use crate::bridge::state::{Bridge, State};
use crate::injected::ABRIDGE;

/// How many events of one renderer may wait for their objects.
const MAX_BACKLOG: usize = 256;

/// How long a script's answer waits for the entries that it logged. The page may be stuck by then.
const PENDING_ENTRIES_TIMEOUT: Duration = Duration::from_millis(250);

pub fn called(state: &mut State, session: &SessionId, mut call: ConsoleApiCalled) {
    let Some(realm) = state.realms.by_execution_context(session, call.execution_context_id).cloned() else {
        return;
    };
    let arguments = std::mem::take(&mut call.args);
    if channel::is_message(&call) {
        let (properties, message) = channel::read_message(arguments);
        let kind = EntryKind::Message { channel: properties.channel };
        enqueue(state, realm, kind, vec![message], properties.serialization);
    } else {
        let kind = EntryKind::Console(ConsoleEntry::new(call, &arguments, realm.source()));
        enqueue(state, realm, kind, arguments, Serialization::default());
    }
}

pub fn exception_thrown(state: &mut State, session: &SessionId, event: ExceptionThrown) {
    let details = &event.exception_details;
    let named = details.execution_context_id.and_then(|id| state.realms.by_execution_context(session, id));
    let realm = named.or_else(|| state.realms.all().find(|realm| realm.session == *session));
    let Some(realm) = realm.cloned() else { return };
    realm.release(&state.cdp, details.exception.as_ref().and_then(|thrown| thrown.object_id.as_ref()));
    let kind = EntryKind::Error(ErrorEntry::new(event, realm.source()));
    enqueue(state, realm, kind, Vec::new(), Serialization::default());
}

fn enqueue(
    state: &mut State,
    realm: Arc<Realm>,
    kind: EntryKind,
    arguments: Vec<RemoteObject>,
    serialization: Serialization,
) {
    // The arguments that are objects, each with its position.
    let objects: Vec<_> =
        arguments.iter().enumerate().filter_map(|(index, it)| Some((index, it.object_id.clone()?))).collect();
    if !state.is_subscribed(kind.event(), &realm.context) {
        return objects.iter().for_each(|(_, object)| realm.release(&state.cdp, Some(object)));
    }
    if state.console.queue(&realm.session).entries.len() >= MAX_BACKLOG {
        discard_objects(state, &realm.session);
    }
    // A message arrives whole, whereas a logged object is abridged.
    let function = if matches!(kind, EntryKind::Message { .. }) { IDENTITY } else { ABRIDGE };
    let id = state.console.next_id();
    let queue = state.console.queue(&realm.session);
    let is_ready = objects.is_empty() || queue.is_discarding;
    let values = arguments.into_iter().map(shallow).collect();
    queue.entries.push_back(Entry { id, kind, realm: realm.clone(), values, is_ready });
    if is_ready {
        return send_ready_entries(state, &realm.session);
    }
    state.spawn(move |bridge| async move {
        let fetches =
            objects.iter().map(|(_, object)| fetch(&bridge, &realm, function, object, &serialization));
        let fetched = join_all(fetches).await;
        let mut state = bridge.state();
        let Some(queue) = state.console.by_session.get_mut(&realm.session) else { return };
        let Some(entry) = queue.entries.iter_mut().find(|entry| entry.id == id) else { return };
        for ((index, _), value) in objects.iter().zip(fetched) {
            if let Some(value) = value {
                entry.values[*index] = value;
            }
        }
        entry.is_ready = true;
        send_ready_entries(&mut state, &realm.session);
    });
}

/// The remote value of what `function` makes of a logged object, which is then released.
async fn fetch(
    bridge: &Bridge,
    realm: &Realm,
    function: &str,
    object: &ObjectId,
    serialization: &Serialization,
) -> Option<Value> {
    let reply = serialize_through(&bridge.cdp, realm, function, object, &serialization.serialization_options);
    realm.release(&bridge.cdp, Some(object));
    let reply = reply.await.ok().filter(|reply| reply.exception_details.is_none())?;
    let document = bridge.state().contexts.document_of(&realm.context);
    Some(serialization.take(&bridge.cdp, realm, reply.result).into_remote_value(&realm.context, &document))
}

/// Stops waiting for logged objects, and has Chrome release them all with one command. A page that
/// logs in an endless loop reads no command, and must not make them pile up.
fn discard_objects(state: &mut State, session: &SessionId) {
    let queue = state.console.queue(session);
    queue.entries.iter_mut().for_each(|entry| entry.is_ready = true);
    if !queue.is_discarding {
        queue.is_discarding = true;
        let released = state.cdp.send(session, ReleaseObjectGroup { object_group: "console" });
        let session = session.clone();
        state.spawn(|bridge| async move {
            let _ = released.await;
            if let Some(queue) = bridge.state().console.by_session.get_mut(&session) {
                queue.is_discarding = false;
            }
        });
    }
    send_ready_entries(state, session);
}

outgoing! {
    /// A `script.message` event. What the script sent is moved in as `data`.
    struct ChannelMessage { channel: Option<String>, source: Source }
}

/// Sends the entries at the front of a session's queue, up to the first that still waits.
fn send_ready_entries(state: &mut State, session: &SessionId) {
    let entries = &mut state.console.queue(session).entries;
    let ready = entries.iter().take_while(|entry| entry.is_ready).count();
    for Entry { kind, realm, mut values, .. } in entries.drain(..ready).collect::<Vec<_>>() {
        state.emit(kind.event(), &realm.context, || match kind {
            EntryKind::Console(entry) => entry.with_arguments(values),
            EntryKind::Error(entry) => to_json(entry),
            EntryKind::Message { channel } => {
                with_field(ChannelMessage { channel, source: realm.source() }, "data", values.pop().into())
            }
        });
    }
}

/// Lets the events that wait for their objects go out, so that they come before a script's answer.
pub async fn wait_for_pending_entries(bridge: &Bridge, session: &SessionId) {
    if bridge.state().console.by_session.get(session).is_some_and(|queue| !queue.entries.is_empty()) {
        let _ = tokio::time::timeout(PENDING_ENTRIES_TIMEOUT, bridge.cdp.round_trip(session)).await;
    }
}
