//! Text from outside: files as people and Windows save them, and pages' text of any length.

use crate::wire::{Error, Result};

/// Reads UTF-8 with or without a byte order mark, and UTF-16 with one, as PowerShell writes it.
pub fn decode(bytes: &[u8]) -> Result<String> {
    match encoding_rs::UTF_8.decode(bytes) {
        (text, _, false) => Ok(text.into_owned()),
        (_, _, true) => Err(Error::invalid("the text is not UTF-8; save it in that encoding")),
    }
}

/// The first `chars` characters, and three dots if there were more.
pub fn cut(text: &str, chars: usize) -> String {
    match text.char_indices().nth(chars) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.into(),
    }
}
