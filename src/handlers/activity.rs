//! `console` and `requests`.

use serde::Serialize;
use serde_json::json;

use super::job::Job;
use crate::command::{Activity, Listing};
use crate::events::{ConsoleMessage, Latest, Level, MAX_ENTRIES, Request};
use crate::wire::{Args, NoticeKind, Outcome, Result};

pub fn run(job: &Job, command: Activity, args: &Args) -> Result<Outcome> {
    let listing = Listing::parse(args)?;
    Ok(job.workspace.log().views(|views| match command {
        Activity::Console { level } => {
            let least = level.as_deref().and_then(Level::named).unwrap_or(Level::Debug);
            let line = |message: &ConsoleMessage| (message.level >= least).then(|| message.line());
            list(job, &mut views.console, &listing, "No console messages", line)
        }
        Activity::Requests { failed } => {
            let line = |request: &Request| (!failed || request.has_failed()).then(|| request.line());
            list(job, &mut views.requests, &listing, "No requests", line)
        }
    }))
}

/// Lists the entries for which `line` gives one.
fn list<T: Serialize>(
    job: &Job,
    latest: &mut Latest<T>,
    listing: &Listing,
    if_empty: &str,
    line: impl Fn(&T) -> Option<String>,
) -> Outcome {
    let mut found: Vec<_> = latest.entries.iter().filter_map(|entry| Some((line(entry)?, entry))).collect();
    found.retain(|(line, _)| listing.grep.as_ref().is_none_or(|part| line.contains(part)));
    let skipped = if listing.limit == 0 { 0 } else { found.len().saturating_sub(listing.limit) };
    let (lines, data): (Vec<_>, Vec<_>) =
        found.drain(skipped..).map(|(line, entry)| (line, json!(entry))).unzip();
    if skipped > 0 {
        job.call.notify(
            NoticeKind::Truncated,
            format!("{skipped} earlier ones were left out; --limit 0 shows them"),
        );
    } else if latest.dropped > 0 {
        let message =
            format!("only the latest {MAX_ENTRIES} are kept; {} earlier ones are gone", latest.dropped);
        job.call.notify(NoticeKind::Truncated, message);
    }
    if listing.clear {
        *latest = Latest::default();
    }
    Outcome::new(if lines.is_empty() { if_empty.into() } else { lines.join("\n") }, data.into())
}
