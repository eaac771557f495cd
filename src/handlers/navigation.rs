//! `go`, the history, and where the page is.

use serde_json::json;

use super::job::Job;
use crate::command::Navigation;
use crate::driver::{Arrival, Frame};
use crate::model::urls;
use crate::wire::{Outcome, Result};

pub async fn run(job: &Job, command: Navigation) -> Result<Outcome> {
    let Job { call, frame, .. } = job;
    let (text, arrival) = match command {
        Navigation::Go { url } => {
            (format!("Navigated to {}", urls::complete(&url)?), go(job, frame, &url).await?)
        }
        Navigation::Back {} => (
            "Navigated back".into(),
            traverse(job, -1).await.map_err(|error| error.context("failed to go back"))?,
        ),
        Navigation::Forward {} => {
            let arrival = traverse(job, 1).await.map_err(|error| error.context("failed to go forward"))?;
            ("Navigated forward".into(), arrival)
        }
        Navigation::Reload {} => {
            job.storage.before_leaving(frame).await;
            (
                "Page reloaded".into(),
                frame.reload(call).await.map_err(|error| error.context("failed to reload"))?,
            )
        }
        Navigation::Url {} => return frame.url(call).await.map(Outcome::text),
        Navigation::Title {} => return frame.title(call).await.map(Outcome::text),
    };
    Ok(Outcome::new(text, json!(arrival)))
}

/// Opens `url`, as the user typed it, in `frame`.
pub async fn go(job: &Job, frame: &Frame, url: &str) -> Result<Arrival> {
    let url = urls::complete(url)?;
    job.storage.before_leaving(frame).await;
    frame.navigate(&job.call, &url, job.if_stuck).await
}

async fn traverse(job: &Job, delta: i64) -> Result<Arrival> {
    let tab = job.frame.tab();
    job.storage.before_leaving(&tab.main_frame()).await;
    tab.traverse(&job.call, delta).await
}
