//! `read`, `snapshot`, `diff snapshot`, and the `--diff` of an action.

mod diff;
mod read;
mod snapshot;

pub use diff::Baseline;

use super::job::Job;
use crate::command::{Content, Paging};
use crate::driver::element::View;
use crate::wire::{Args, Error, Outcome, Result};

pub async fn run(job: &Job, command: Content, args: &Args) -> Result<Outcome> {
    let Job { call, frame, .. } = job;
    let scope = |selector: Option<String>| {
        selector.filter(|selector| !selector.is_empty()).map(|selector| frame.locator(&selector)).transpose()
    };
    let text = match command {
        Content::Read { selector, all, no_links, outline } => {
            let (scope, paging) = (scope(selector)?, Paging::parse(args)?);
            let markdown = frame.markdown(call, scope.as_ref(), all, no_links).await;
            read::show(call, &markdown.map_err(|error| error.context("failed to read"))?, outline, &paging)
        }
        Content::Snapshot { depth: Some(0), .. } => {
            return Err(Error::invalid("invalid depth value: 0 (use 1 or more)"));
        }
        Content::Snapshot { selector, interactive, depth, viewport, grep } => {
            let view = View { scope: scope(selector)?, interactive, viewport, depth, grep };
            let taken = frame.snapshot(call, view).await;
            let taken = taken.map_err(|error| error.context("failed to take a snapshot"))?;
            snapshot::show(&taken, &Paging::parse(args)?, "")
        }
        Content::DiffSnapshot { limit } => diff::against_last(job, limit).await?,
    };
    Ok(Outcome::text(text))
}
