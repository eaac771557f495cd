//! Reads a method's parameters.

use serde_json::Value;

use crate::command::param::Argument;
use crate::wire::{Args, Error, Result};

pub struct Params(pub Args);

/// A `null` at the top is kept, because it ends a media override.
impl From<Value> for Params {
    fn from(value: Value) -> Self {
        Self(if let Value::Object(fields) = value { fields } else { Args::new() })
    }
}

impl Params {
    /// `null` if it is absent.
    pub fn json(&self, key: &str) -> &Value {
        self.0.get(key).unwrap_or(&Value::Null)
    }

    pub fn text(&self, key: &str) -> Result<&str> {
        self.json(key).as_str().ok_or_else(|| missing(key))
    }

    pub fn required<T: Argument>(&self, key: &str) -> Result<T> {
        self.optional(key)?.ok_or_else(|| missing(key))
    }

    pub fn optional<T: Argument>(&self, key: &str) -> Result<Option<T>> {
        let read = |value| {
            T::read(value)
                .ok_or_else(|| Error::invalid(format!("invalid {key} value: {value} (use {})", T::WANTED)))
        };
        Some(self.json(key)).filter(|value| !value.is_null()).map(read).transpose()
    }
}

fn missing(key: &str) -> Error {
    Error::invalid(format!("{key} is required"))
}
