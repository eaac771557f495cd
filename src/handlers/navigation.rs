//! `go`, the history, and where the page is.

use serde_json::json;

use super::job::Job;
use crate::command::Navigation;
use crate::driver::{Arrival, Frame, IfStuck};
use crate::model::urls;
use crate::wire::{NoticeKind, Outcome, Result};

const RELOADED: &str = "Page reloaded";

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
            (RELOADED.into(), frame.reload(call).await.map_err(|error| error.context("failed to reload"))?)
        }
        Navigation::Url {} => return frame.url(call).await.map(Outcome::text),
        Navigation::Title {} => return frame.title(call).await.map(Outcome::text),
    };
    Ok(Outcome::new(text, json!(arrival)))
}

/// Replaces a tab that opens dialog after dialog. Returns the job for the new one, and the old one's address.
pub async fn escape_dialogs(job: &Job) -> Result<Option<(Job, String)>> {
    let old = job.frame.tab();
    if job.if_stuck == IfStuck::Keep || !old.keeps_opening_dialogs() {
        return Ok(None);
    }
    let url = old.url();
    let new = job.guard(old.replace()).await?;
    job.call.notify(NoticeKind::Recovery, "the page kept opening dialogs, so a new tab took its place");
    Ok(Some((job.clone().for_page(job.page.as_ref().map(|_| new)), url)))
}

/// `reload`, in a tab that has taken the place of the one at `url`.
pub async fn reload_at(job: &Job, url: &str) -> Result<Outcome> {
    Ok(Outcome::new(RELOADED, json!(go(job, &job.frame, url).await?)))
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
