//! What surrounds the parameters or the result in a BiDi message. Those may be large, so they are
//! moved in and out, whereas serde would copy them.

use serde_json::Value;

use super::error::{Code, Error, Result, invalid};
use super::json::{to_json, with_field};
use super::macros::outgoing;

pub struct Command {
    pub method: String,
    pub params: Value,
}

/// Takes a client's message apart. The id comes separately, because an error answer needs it too.
pub fn read_command(mut message: Value) -> (Option<u64>, Result<Command>) {
    let mut take = |key: &str| message.get_mut(key).map(Value::take).unwrap_or_default();
    let id = take("id").as_u64();
    let command = match (id, take("method"), take("params")) {
        (Some(_), Value::String(method), params @ Value::Object(_)) => Ok(Command { method, params }),
        _ => Err(invalid("a command needs a number `id`, a string `method` and an object `params`")),
    };
    (id, command)
}

outgoing! {
    #[serde(tag = "type", rename = "success")]
    struct SuccessHeader { id: Option<u64> }
    #[serde(tag = "type", rename = "error")]
    struct ErrorAnswer { id: Option<u64>, error: Code, message: String }
    #[serde(tag = "type", rename = "event")]
    struct EventHeader<'a> { method: &'a str }
}

pub fn success(id: Option<u64>, result: Value) -> Value {
    with_field(SuccessHeader { id }, "result", result)
}

pub fn error(id: Option<u64>, error: &Error) -> Value {
    to_json(ErrorAnswer { id, error: error.code(), message: error.to_string() })
}

pub fn event(method: &str, params: Value) -> Value {
    with_field(EventHeader { method }, "params", params)
}
