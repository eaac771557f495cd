//! What every command has: a method, and the type of its reply.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

/// Serializes as the command's `params`.
pub trait Command: Serialize {
    const METHOD: &str;
    type Reply: DeserializeOwned;
}

/// The reply of a command that has nothing to tell.
pub type Empty = serde::de::IgnoredAny;

/// Reads `null` as the default value. Endpoints differ in which fields they leave out or set to `null`.
pub fn or_default<'de, T: Deserialize<'de> + Default, D: Deserializer<'de>>(field: D) -> Result<T, D::Error> {
    Option::deserialize(field).map(Option::unwrap_or_default)
}
