//! The text of a console message. A browser's own says `Object(2)` where the fields are wanted.

use serde::Deserialize;
use serde_json::Value;

use crate::bidi::protocol::log::LogEntry;
use crate::bidi::protocol::script::{RemoteType, RemoteValue};

/// Stops soon after `room` bytes.
pub fn of(entry: &LogEntry, room: usize) -> String {
    let args = &entry.args;
    let is_formatted = args.first().and_then(|first| first.value.as_str()).is_some_and(|it| it.contains('%'));
    // An error's message is in the browser's text alone.
    let has_error = args.iter().any(|arg| arg.kind == RemoteType::Error);
    if is_formatted || has_error || !args.iter().any(|arg| arg.value.is_array()) {
        return entry.text.chars().take(room + 1).collect();
    }
    let mut text = String::new();
    for (index, arg) in args.iter().enumerate() {
        text += if index == 0 { "" } else { " " };
        match arg.value.as_str() {
            Some(bare) => text.extend(bare.chars().take(room)),
            None => write(arg, &mut text, room),
        }
    }
    text
}

fn write(RemoteValue { kind, value, .. }: &RemoteValue, text: &mut String, room: usize) {
    match value {
        Value::Array(members) => {
            let has_keys = matches!(kind, RemoteType::Object | RemoteType::Map);
            text.push(if has_keys { '{' } else { '[' });
            for (index, member) in members.iter().enumerate() {
                if text.len() > room {
                    return;
                }
                *text += if index == 0 { "" } else { "," };
                if has_keys {
                    write_member(&member[0], text, room);
                    text.push(':');
                }
                write_member(if has_keys { &member[1] } else { member }, text, room);
            }
            text.push(if has_keys { '}' } else { ']' });
        }
        Value::String(bare) if *kind != RemoteType::String => *text += bare,
        Value::Null | Value::Object(_) if matches!(kind, RemoteType::Null | RemoteType::Undefined) => {
            *text += kind.as_str();
        }
        Value::Null | Value::Object(_) => *text += &format!("[{kind}]"),
        value => *text += &value.to_string(),
    }
}

/// A key may be a bare string; any other member is a remote value.
fn write_member(member: &Value, text: &mut String, room: usize) {
    match RemoteValue::deserialize(member) {
        Ok(remote) => write(&remote, text, room),
        Err(_) => *text += &member.to_string(),
    }
}
