//! Stands between a remote end and the rest of the service: no key comes in with an error, no
//! order to quit goes out, and what we add to the session is remembered so that it can be taken back.

use serde_json::{Value, json};

use super::additions::Additions;
use super::address::Address;
use crate::bidi::Link;
use crate::bidi::protocol::Command;
use crate::bidi::protocol::browser::Close;
use crate::bidi::protocol::session::End;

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
                    noted.note_result(&message["result"]);
                    inner.tx.send(message)
                }
                command = inner.rx.recv() => {
                    let Some(command) = command else { return };
                    let method = command["method"].as_str().unwrap_or_default();
                    if method == Close::METHOD || method == End::METHOD && !session_is_ours {
                        let message = "a remote browser is its owner's to close; `stop` lets go of it";
                        inner.tx.send(json!({"id": command["id"], "error": "unsupported operation", "message": message}))
                    } else {
                        noted.note_command(method, &command["params"]);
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
