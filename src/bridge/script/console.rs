//! What a page sends unasked: log entries, and messages on channels.
//!
//! A channel is a named console of its own. So a message takes no round trip, keeps its place
//! among the other events, and arrives even if the document is about to go.
//!
//! Chrome only points to objects, and they are fetched before their event is sent. Later events
//! wait their turn. A page that logs faster than that gets Chrome's previews instead.

use std::collections::{HashMap, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use futures_util::future::join_all;
use serde_json::{Value, json};

use super::realms::Realm;
use super::remote_value::{Serialization, shallow};
use crate::bridge::params::{Fields, invalid, parse};
use crate::bridge::state::State;
use crate::bridge::{Bridge, Result, log};
use crate::injected::ABRIDGE;

const MESSAGE: &str = "script.message";

/// How many events of one renderer may wait for their objects.
const BACKLOG: usize = 256;

/// A script's answer waits this long for the entries that it logged. The page may be stuck by then.
const CATCH_UP: Duration = Duration::from_millis(250);

/// The name of the channels' console. A page cannot guess it, so it cannot forge a message.
static CHANNELS: LazyLock<String> = LazyLock::new(|| format!("channel-{:x}", RandomState::new().hash_one(0)));

/// The source of a channel's function, given an expression for [`channel_properties`].
pub fn channel(properties: &str) -> String {
    // With a number first, the console looks for no format specifiers.
    format!("console.context('{}').debug.bind(null, 0, {properties})", *CHANNELS)
}

pub fn channel_properties(properties: &Value) -> Result {
    parse::<Serialization>(properties.clone())?;
    match properties["channel"] {
        Value::String(_) => Ok(properties.to_string().into()),
        _ => Err(invalid("a channel needs a name")),
    }
}

enum Kind {
    /// The entry without its arguments and text.
    Log(Value),
    Thrown(Value),
    Message {
        channel: Value,
    },
}

struct Entry {
    id: u64,
    kind: Kind,
    realm: Arc<Realm>,
    values: Vec<Value>,
    complete: bool,
}

#[derive(Default)]
struct Queue {
    entries: VecDeque<Entry>,
    /// Until Chrome has let go of all that was logged, no object is fetched.
    discarding: bool,
}

#[derive(Default)]
pub struct Console {
    /// By session.
    queues: HashMap<String, Queue>,
    last_id: u64,
}

impl Console {
    pub fn forget(&mut self, session: &str) {
        self.queues.remove(session);
    }

    fn queue(&mut self, session: &str) -> &mut Queue {
        self.queues.entry(session.into()).or_default()
    }
}

pub fn called(state: &mut State, session: &str, mut params: Value) {
    let Some(realm) = state.realms.by_number(session, &params["executionContextId"]) else { return };
    let Value::Array(mut objects) = params.take_field("args") else { return };
    if !params.text("context").starts_with(&*CHANNELS) {
        let kind = Kind::Log(log::console_entry(&params, &objects, realm.source()));
        return enqueue(state, realm, kind, objects, Serialization::default());
    }
    objects.resize(3, json!({"type": "undefined"}));
    let message = objects.split_off(2);
    let properties: Value = objects[1].text("value").parse().unwrap_or_default();
    let kind = Kind::Message { channel: properties["channel"].clone() };
    enqueue(state, realm, kind, message, parse(properties).unwrap_or_default());
}

pub fn thrown(state: &mut State, session: &str, params: &Value) {
    let details = &params["exceptionDetails"];
    let own = state.realms.by_number(session, &details["executionContextId"]);
    let Some(realm) = own.or_else(|| state.realms.all().find(|realm| realm.session == session).cloned())
    else {
        return;
    };
    realm.release(&state.cdp, &details["exception"]);
    let kind = Kind::Thrown(log::error_entry(params, realm.source()));
    enqueue(state, realm, kind, Vec::new(), Serialization::default());
}

fn enqueue(
    state: &mut State,
    realm: Arc<Realm>,
    kind: Kind,
    objects: Vec<Value>,
    serialization: Serialization,
) {
    let session = realm.session.clone();
    let has_objects = objects.iter().any(|object| object["objectId"].is_string());
    let event = if matches!(kind, Kind::Message { .. }) { MESSAGE } else { log::ENTRY_ADDED };
    if !state.wants(event, &realm.context) {
        return objects.iter().for_each(|object| realm.release(&state.cdp, object));
    }
    if state.console.queue(&session).entries.len() >= BACKLOG {
        discard(state, &session);
    }
    state.console.last_id += 1;
    let id = state.console.last_id;
    let queue = state.console.queue(&session);
    let complete = !has_objects || queue.discarding;
    let values = objects.iter().map(shallow).collect();
    let function = if event == MESSAGE { super::ITSELF } else { ABRIDGE };
    queue.entries.push_back(Entry { id, kind, realm: realm.clone(), values, complete });
    if complete {
        return flush(state, &session);
    }
    state.spawn(move |bridge| async move {
        let values =
            join_all(objects.iter().map(|object| fetch(&bridge, &realm, function, object, &serialization)))
                .await;
        let mut state = bridge.state();
        let mut entries =
            state.console.queues.get_mut(&session).into_iter().flat_map(|queue| &mut queue.entries);
        if let Some(entry) = entries.find(|entry| entry.id == id) {
            (entry.values, entry.complete) = (values, true);
            flush(&mut state, &session);
        }
    });
}

async fn fetch(
    bridge: &Bridge,
    realm: &Realm,
    function: &str,
    object: &Value,
    serialization: &Serialization,
) -> Value {
    if object["objectId"].is_null() {
        return shallow(object);
    }
    let answer = super::apply(bridge, realm, function, object, &serialization.serialization_options);
    realm.release(&bridge.cdp, object);
    match answer.await {
        Ok(mut answer) if answer["exceptionDetails"].is_null() => {
            serialization.finish(&bridge.state(), realm, answer.take_field("result"))
        }
        _ => shallow(object),
    }
}

/// Stops waiting for logged objects, and has Chrome let go of them all with one command. A page that
/// logs in an endless loop reads no command, and must not make them pile up.
fn discard(state: &mut State, session: &str) {
    let queue = state.console.queue(session);
    queue.entries.iter_mut().for_each(|entry| entry.complete = true);
    if !std::mem::replace(&mut queue.discarding, true) {
        let released =
            state.cdp.send(session, "Runtime.releaseObjectGroup", json!({"objectGroup": "console"}));
        let session = session.to_owned();
        state.spawn(|bridge| async move {
            let _ = released.await;
            if let Some(queue) = bridge.state().console.queues.get_mut(&session) {
                queue.discarding = false;
            }
        });
    }
    flush(state, session);
}

fn flush(state: &mut State, session: &str) {
    let entries = &mut state.console.queue(session).entries;
    let due = entries.iter().take_while(|entry| entry.complete).count();
    for Entry { kind, realm, mut values, .. } in entries.drain(..due).collect::<Vec<_>>() {
        match kind {
            Kind::Log(entry) => {
                state.emit(log::ENTRY_ADDED, &realm.context, || log::with_arguments(entry, values))
            }
            Kind::Thrown(entry) => state.emit(log::ENTRY_ADDED, &realm.context, || entry),
            Kind::Message { channel } => state.emit(MESSAGE, &realm.context, || {
                Value::from_iter([
                    ("channel", channel),
                    ("data", values.pop().into()),
                    ("source", realm.source()),
                ])
            }),
        }
    }
}

/// Lets the events that wait for their objects go out, so that they come before a script's answer.
pub async fn catch_up(bridge: &Bridge, session: &str) {
    if bridge.state().console.queues.get(session).is_some_and(|queue| !queue.entries.is_empty()) {
        let _ = tokio::time::timeout(CATCH_UP, bridge.cdp.round_trip(session)).await;
    }
}
