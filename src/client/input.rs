//! Reads text from standard input or a file, up to the size of a request.

use std::io::Read;

use crate::wire::frame::{MAX_REQUEST, too_long};
use crate::wire::{Error, Result};

pub fn read_stdin() -> Result<String> {
    read_text(std::io::stdin()).map_err(|error| error.context("standard input"))
}

pub fn read_text(source: impl Read) -> Result<String> {
    let mut bytes = Vec::new();
    source
        .take(MAX_REQUEST as u64 + 1)
        .read_to_end(&mut bytes)
        .map_err(|reason| Error::invalid(reason.to_string()))?;
    if bytes.len() > MAX_REQUEST { Err(too_long(MAX_REQUEST)) } else { crate::text::decode(&bytes) }
}
