//! The specification's limits on parameters, where serde alone would take more.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use super::error::{Error, Result, invalid};
use super::json::parse;

/// JavaScript's `Number.MAX_SAFE_INTEGER`.
const MAX_SAFE: i64 = (1 << 53) - 1;

/// A whole number from `MIN` to `MAX`.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "i64")]
pub struct Whole<const MIN: i64, const MAX: i64 = MAX_SAFE>(pub i64);

pub type JsInt = Whole<{ -MAX_SAFE }>;
pub type JsUint = Whole<0>;

impl<const MIN: i64, const MAX: i64> TryFrom<i64> for Whole<MIN, MAX> {
    type Error = Error;

    fn try_from(number: i64) -> Result<Self> {
        if (MIN..=MAX).contains(&number) {
            Ok(Self(number))
        } else {
            Err(invalid(format!("{number} is not between {MIN} and {MAX}")))
        }
    }
}

/// Refuses the command unless `holds`.
pub fn require(holds: bool, rule: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(invalid(rule)) }
}

/// Reads a field that may be `null`, but must not be absent.
pub fn nullable<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    field: D,
) -> std::result::Result<Option<T>, D::Error> {
    Option::deserialize(field)
}

/// Reads a struct from an object only. serde would also take an array of its fields.
pub fn object<'de, D: Deserializer<'de>, T: DeserializeOwned>(field: D) -> std::result::Result<T, D::Error> {
    parse(Value::Object(Map::deserialize(field)?)).map_err(serde::de::Error::custom)
}
