//! `har start` and `har stop`.

use serde_json::json;

use crate::command::Har;
use crate::handlers::job::Job;
use crate::wire::{NoticeKind, Outcome, Result};

pub async fn run(job: &Job, command: Har) -> Result<Outcome> {
    let recording = &job.network.har;
    let Har::Stop { output, reveal } = command else {
        return recording
            .start(job.workspace.browser())
            .await
            .map(|()| Outcome::text("HAR recording started"));
    };
    let path = job.path(&output)?;
    let saved = recording.stop(&path, reveal).await?;
    if saved.left_out > 0 {
        job.call.notify(
            NoticeKind::Truncated,
            format!("{} request(s) had not ended or could not be written, and are left out", saved.left_out),
        );
    }
    if saved.without_body > 0 {
        job.call.notify(
            NoticeKind::Truncated,
            format!("the bodies of {} response(s) were not kept", saved.without_body),
        );
    }
    let data = json!({"path": path.display().to_string(), "entries": saved.entries});
    Ok(Outcome::new(format!("HAR saved to {output} ({} requests)", saved.entries), data))
}
