//! `eval` and `content`.

use super::job::Job;
use crate::command::Scripts;
use crate::wire::{Outcome, Result};

pub async fn run(Job { call, frame, .. }: &Job, command: Scripts) -> Result<Outcome> {
    match command {
        Scripts::Eval { expression } => {
            frame.evaluate(call, &expression).await.map_err(|error| error.context("failed to evaluate"))
        }
        Scripts::Content { html } => {
            frame.set_content(call, &html).await.map_err(|error| error.context("failed to set content"))?;
            Ok(Outcome::text(format!("Page content set ({} chars)", html.len())))
        }
    }
}
