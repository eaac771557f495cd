//! A header as users type it.

use hyper::header::{HeaderName, HeaderValue};

use crate::wire::{Error, Result};

/// Reads `Name: value`. The error does not quote it, since it may hold a key.
pub fn parse_header(line: &str) -> Result<(String, String)> {
    let parts = line.split_once(':').map(|(name, value)| (name.trim(), value.trim()));
    let valid = parts.filter(|(name, value)| {
        HeaderName::try_from(*name).is_ok() && HeaderValue::from_bytes(value.as_bytes()).is_ok()
    });
    let (name, value) =
        valid.ok_or_else(|| Error::invalid("invalid header: use \"Name: value\", on one line"))?;
    Ok((name.into(), value.into()))
}
