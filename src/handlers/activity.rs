//! `console`, `requests` and `websockets`.

use serde::Serialize;
use serde_json::json;

use super::job::Job;
use super::network::filter::Filter;
use super::network::request;
use crate::command::{Activity, Listing};
use crate::events::{ConsoleMessage, Latest, Level, MAX_ENTRIES, Request};
use crate::wire::{Args, Code, Error, NoticeKind, Outcome, Result};

pub async fn run(job: &Job, command: Activity, args: &Args) -> Result<Outcome> {
    let (log, browser) = (job.workspace.log(), job.workspace.browser());
    match command {
        Activity::Console { level } => {
            let (least, listing) =
                (level.as_deref().and_then(Level::named).unwrap_or(Level::Debug), Listing::parse(args)?);
            let line = |message: &ConsoleMessage| (message.level >= least).then(|| message.line());
            Ok(log.views(|views| list(job, &mut views.console, &listing, "No console messages", line)))
        }
        Activity::Requests { failed, url, method, status, r#type, ids } => {
            let shows_ids = ids || [&url, &method, &status, &r#type].iter().any(|given| given.is_some());
            let (filter, listing) = (Filter::parse(url, method, status, r#type)?, Listing::parse(args)?);
            if shows_ids {
                browser.keep_bodies().await?;
            }
            let line = |request: &Request| {
                let is_wanted = filter.matches(request) && (!failed || request.has_failed());
                is_wanted.then(|| if shows_ids { request.line_with_id() } else { request.line() })
            };
            Ok(log.views(|views| list(job, &mut views.requests.latest, &listing, "No requests", line)))
        }
        Activity::Request { id, body, output, .. } if body || output.is_some() => {
            request::body(job, id, output.as_deref()).await
        }
        Activity::Request { id, reveal, .. } => request::show(job, id, reveal).await,
        Activity::WebSockets {} if !browser.reports_websockets() => {
            Err(Error::new(Code::Unsupported, "this browser does not report WebSocket messages; use Chrome"))
        }
        Activity::WebSockets {} => {
            let listing = Listing::parse(args)?;
            Ok(log.views(|views| {
                list(job, &mut views.sockets.latest, &listing, "No WebSocket messages", |it| Some(it.line()))
            }))
        }
    }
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
