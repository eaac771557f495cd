//! Converts between the bridge's types and the JSON values that the link to the client carries.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use super::error::{Result, invalid};
pub use crate::bidi::protocol::network::Bytes;

/// Reads the parameters of a BiDi command. Strings are moved, not copied.
pub fn parse<T: DeserializeOwned>(params: Value) -> Result<T> {
    serde_json::from_value(params).map_err(|reason| invalid(reason.to_string()))
}

/// Copies every string of `message`. A part that may be large goes through [`with_field`] instead.
pub fn to_json(message: impl Serialize) -> Value {
    serde_json::to_value(message).expect("the bridge's messages have only strings as keys")
}

/// An object with one field, which is moved in.
pub fn single_field(key: &str, value: impl Into<Value>) -> Value {
    Value::from_iter([(key, value.into())])
}

/// `message` with one more field, which is moved in.
pub fn with_field(message: impl Serialize, key: &str, value: Value) -> Value {
    let mut object = to_json(message);
    object[key] = value;
    object
}

/// The result of a command that has nothing to return.
pub fn empty() -> Result<Value> {
    Ok(Value::Object(Map::new()))
}

/// Reads a field as `Some` whenever it is there, so that `null` differs from an absent field.
pub fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    field: D,
) -> std::result::Result<Option<T>, D::Error> {
    T::deserialize(field).map(Some)
}
