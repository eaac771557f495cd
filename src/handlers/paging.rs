//! Prints a part of a long answer, and says how to get the rest.

use crate::command::Paging;
use crate::text::cut;

/// How many lines are printed unless more are asked for.
const DEFAULT_LIMIT: usize = 500;

/// Without a `--limit`, no more than this many characters are printed either: one line may hold a whole file.
const DEFAULT_CHARS: usize = 100_000;

/// The number of lines that a `--limit` stands for.
pub fn at_most(limit: Option<usize>) -> usize {
    Some(limit.unwrap_or(DEFAULT_LIMIT)).filter(|limit| *limit > 0).unwrap_or(usize::MAX)
}

/// The `lines` that `paging` asks for. `advice` words how to get those from an offset on.
pub fn page<T: AsRef<str>>(lines: &[T], paging: &Paging, advice: impl Fn(usize) -> String) -> String {
    let (total, offset) = (lines.len(), paging.offset.unwrap_or(0));
    if offset >= total {
        return format!("... no lines to show: there are {total}, and {offset} are skipped");
    }
    let mut shown: Vec<_> = lines[offset..].iter().take(at_most(paging.limit)).map(AsRef::as_ref).collect();
    if paging.limit.is_none() {
        let mut chars = 0;
        let fitting = shown.iter().take_while(|line| {
            chars += line.chars().count();
            chars <= DEFAULT_CHARS
        });
        let fitting = fitting.count();
        if fitting == 0 {
            let start = cut(shown[0], DEFAULT_CHARS);
            return format!(
                "{start}\n... line {offset} of {total} is cut short: use --limit 0, or {}",
                advice(offset + 1)
            );
        }
        shown.truncate(fitting);
    }
    let end = offset + shown.len();
    let text = shown.join("\n");
    if end == total {
        return text;
    }
    format!("{text}\n... {} more of {total} lines not shown: use {}", total - end, advice(end))
}
