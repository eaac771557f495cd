//! Waiting for the page as a whole, and answering its dialogs.

use serde_json::json;

use super::job::Job;
use super::network::request::wait_for_response;
use crate::command::{Dialogs, PageWaits};
use crate::wire::{Outcome, Result};

pub async fn wait(job: &Job, command: PageWaits) -> Result<Outcome> {
    let Job { call, frame, workspace, .. } = job;
    match command {
        PageWaits::Response { pattern } => wait_for_response(job, &pattern).await,
        PageWaits::Url { pattern } => {
            let url = frame.wait_for_url(call, &pattern).await?;
            Ok(Outcome::new(format!("URL matches pattern {pattern:?}: {url}"), url.into()))
        }
        PageWaits::Load {} => {
            frame.loaded(call).await.map(|()| Outcome::text("Page loaded (readyState: complete)"))
        }
        PageWaits::Truthy { expression } => {
            let value = frame.wait_for_truthy(call, &expression).await?;
            Ok(Outcome::new(format!("Expression returned truthy: {}", value.text), value.json()))
        }
        PageWaits::Download {} => {
            let (path, url) = workspace.wait_for_download(call).await?;
            let path = path.display().to_string();
            Ok(Outcome::new(&path, json!({"path": path, "url": url})))
        }
        PageWaits::Sleep { milliseconds } => {
            tokio::time::sleep(milliseconds).await;
            Ok(Outcome::text(format!("Slept for {} ms", milliseconds.as_micros() as f64 / 1000.0)))
        }
    }
}

pub async fn answer_dialog(Job { call, frame, .. }: &Job, command: Dialogs) -> Result<Outcome> {
    let tab = frame.tab();
    match command {
        Dialogs::Accept { text } => {
            let answered = tab.answer_dialog(call, true, text.as_deref()).await;
            answered.map_err(|error| error.context("failed to accept dialog"))?;
            let detail = text.map(|text| format!(" with text: {text:?}")).unwrap_or_default();
            Ok(Outcome::text(format!("Dialog accepted{detail}")))
        }
        Dialogs::Dismiss {} => {
            tab.answer_dialog(call, false, None)
                .await
                .map_err(|error| error.context("failed to dismiss dialog"))?;
            Ok(Outcome::text("Dialog dismissed"))
        }
    }
}
