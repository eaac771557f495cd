//! Turns a reply into content blocks, and keeps what did not fit for `browser_more`.

use std::collections::BTreeMap;
use std::sync::Mutex;

use rmcp::model::{CallToolResult, ContentBlock};

use crate::sync::Locked;
use crate::wire::{Code, Error, Outcome, Reply, Result};

/// How many bytes of a block are reserved for the note that says that it was truncated.
const NOTE_LENGTH: usize = 200;

/// How many truncated results `browser_more` can still continue.
const MAX_KEPT: usize = 8;

pub struct Results {
    /// The most bytes in a block; 0 for no limit. What a text costs a model follows its bytes more closely than
    /// its characters.
    limit: usize,
    /// The full text of the latest truncated results, by their rising numbers.
    truncated: Mutex<BTreeMap<u64, String>>,
}

impl Results {
    pub fn new(limit: usize) -> Result<Self> {
        if (1..2 * NOTE_LENGTH).contains(&limit) {
            return Err(Error::invalid(format!("--max-text must be 0, or at least {}", 2 * NOTE_LENGTH)));
        }
        Ok(Self { limit, truncated: Mutex::default() })
    }

    /// Builds a tool's result. The answer or the error is the first block, where Vibium's users look for
    /// it. With `whole`, the answer is not truncated, since part of a file in base64 is of no use.
    pub fn present(&self, Reply { outcome, error, notices, .. }: Reply, whole: bool) -> CallToolResult {
        let block = |text: String| ContentBlock::text(self.truncate(text));
        let mut content: Vec<_> = error.iter().map(|error| block(error.message.clone())).collect();
        if !outcome.text.is_empty() || content.is_empty() && outcome.image.is_none() {
            let heading = if error.is_some() { "Done before that:\n" } else { "" };
            let text = format!("{heading}{}", outcome.text);
            content.push(if whole { ContentBlock::text(text) } else { block(text) });
        }
        content.extend(outcome.image.map(|image| ContentBlock::image(image.base64, image.mime)));
        if !notices.is_empty() {
            let lines: Vec<_> = notices.iter().map(|notice| format!("Notice: {}", notice.message)).collect();
            content.push(block(lines.join("\n")));
        }
        let mut result = CallToolResult::success(content);
        result.is_error = error.map(|_| true);
        result
    }

    /// Returns the next part of a truncated result, from `cursor` and within the limit.
    pub fn more(&self, cursor: &str) -> Result<Outcome> {
        let part = || {
            let (number, start) = cursor.split_once(':')?;
            let (number, start) = (number.parse().ok()?, start.parse().ok()?);
            let truncated = self.truncated.locked();
            let rest = truncated.get(&number)?.get(start..)?;
            Some(self.first_part(rest, number, start).unwrap_or_else(|| rest.into()))
        };
        let advice = format!("only the last {MAX_KEPT} cut results are kept, so ask for it again");
        let gone =
            || Error::new(Code::InvalidState, format!("no result has the cursor {cursor:?}; {advice}"));
        part().map(Outcome::text).ok_or_else(gone)
    }

    fn truncate(&self, text: String) -> String {
        let mut truncated = self.truncated.locked();
        let number = truncated.last_key_value().map_or(1, |(last, _)| last + 1);
        let Some(part) = self.first_part(&text, number, 0) else { return text };
        truncated.insert(number, text);
        if truncated.len() > MAX_KEPT {
            truncated.pop_first();
        }
        part
    }

    /// Returns as much of `text` as fits, with a note on how to get the rest, or `None` if all of it fits.
    /// `text` begins at byte `start` of the result `number`.
    fn first_part(&self, text: &str, number: u64, start: usize) -> Option<String> {
        if self.limit == 0 || text.len() <= self.limit {
            return None;
        }
        let most = (0..=self.limit - NOTE_LENGTH).rfind(|&at| text.is_char_boundary(at))?;
        let end = text[..most].rfind('\n').map(|at| at + 1).filter(|&end| end > most / 2).unwrap_or(most);
        let (shown, left, next) = (&text[..end], text[end..].chars().count(), start + end);
        let how = format!("call browser_more with cursor \"{number}:{next}\", or ask for less");
        Some(format!("{shown}\n[{left} more characters: {how}]"))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_parts_of_a_text_fit_and_add_up_to_it(text in "[aé😀\n]{0,2000}", limit in 400..900usize) {
            let results = Results::new(limit).unwrap();
            let (mut part, mut whole) = (results.truncate(text.clone()), String::new());
            while let Some((shown, note)) = part.rsplit_once("\n[") {
                prop_assert!(part.len() <= limit);
                whole += shown;
                part = results.more(note.split('"').nth(1).unwrap()).unwrap().text;
            }
            prop_assert!(part.len() <= limit);
            prop_assert_eq!(whole + &part, text);
        }
    }
}
