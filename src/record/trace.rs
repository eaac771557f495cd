//! Spellings of the trace format.

use crate::bidi::ContextId;
use crate::text::cut;

/// How much is kept of a text that is up to the page.
const MAX_CHARS: usize = 4000;

/// The trace's name for a tab or a frame.
pub fn page_id(context: Option<&ContextId>) -> String {
    // It becomes part of a file's name, and a remote endpoint may call a context anything.
    let id = context.map(ContextId::to_string).unwrap_or_default();
    let plain = id.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '-').take(64);
    format!("page@{}", plain.collect::<String>().to_ascii_lowercase())
}

pub fn page_text(text: &str) -> String {
    cut(text, MAX_CHARS)
}

pub fn capitalized(word: &str) -> String {
    let mut letters = word.chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}
