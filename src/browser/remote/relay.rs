//! Stands between a remote end and the rest of the service: no key comes in with an error, no
//! order to quit goes out, and what we add to the session is remembered so that it can be taken back.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::address::Address;
use crate::bidi::Link;
use crate::sync::Locked;

/// The key in a command's result that names what it added, and the command that removes it.
const REMOVALS: [(&str, &str); 4] = [
    ("script", "script.removePreloadScript"),
    ("intercept", "network.removeIntercept"),
    ("collector", "network.removeDataCollector"),
    ("subscription", "session.unsubscribe"),
];

/// By id, the command that takes each addition back.
pub type Additions = Arc<Mutex<HashMap<String, (&'static str, Value)>>>;

pub fn relay(mut far: Link, address: Address) -> (Link, Additions) {
    let (near, mut inner) = Link::pair();
    let additions = Additions::default();
    let noted = additions.clone();
    tokio::spawn(async move {
        let mut session_is_ours = false;
        loop {
            let sent = tokio::select! {
                message = far.rx.recv() => {
                    let Some(mut message) = message else { return };
                    if let Some(Value::String(text)) = message.get_mut("message") {
                        *text = address.redact(text);
                    }
                    session_is_ours |= message["result"]["sessionId"].is_string();
                    note_addition(&noted, &message["result"]);
                    inner.tx.send(message)
                }
                command = inner.rx.recv() => {
                    let Some(command) = command else { return };
                    let method = &command["method"];
                    if method == "browser.close" || method == "session.end" && !session_is_ours {
                        let message = "a remote browser is its owner's to close; `stop` lets go of it";
                        inner.tx.send(json!({"id": command["id"], "error": "unsupported operation", "message": message}))
                    } else {
                        note_removal(&noted, &command);
                        far.tx.send(command)
                    }
                }
            };
            if sent.is_err() {
                return;
            }
        }
    });
    (near, additions)
}

fn note_addition(additions: &Additions, result: &Value) {
    for (key, method) in REMOVALS {
        let Some(id) = result[key].as_str() else { continue };
        let params = if key == "subscription" { json!({"subscriptions": [id]}) } else { json!({key: id}) };
        additions.locked().insert(id.into(), (method, params));
    }
}

fn note_removal(additions: &Additions, command: &Value) {
    if REMOVALS.iter().any(|(_, method)| command["method"] == *method) {
        additions.locked().retain(|_, (_, params)| *params != command["params"]);
    }
}
