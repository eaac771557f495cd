//! Hands a command to its family's handler, with what any command may have before and after it.

use serde_json::{Value, json};

use super::content::{self, Baseline};
use super::job::Job;
use super::{
    actions, activity, capture, clipboard, emulation, navigation, network, reading, scripts, storage, tabs,
    touch, waits,
};
use crate::command::{LEADING_URL, Navigation, PageCommand, PageWaits, Spec, WithDiff, WithMap};
use crate::wire::{Args, Code, NoticeKind, Outcome, Result};

pub async fn run(job: &Job, spec: &Spec, command: PageCommand, args: &Args) -> Result<Outcome> {
    let leaves = matches!(command, PageCommand::Navigation(Navigation::Go { .. } | Navigation::Reload {}));
    let escaped = if leaves { Box::pin(navigation::escape_dialogs(job)).await? } else { None };
    let mut job = escaped.as_ref().map_or(job, |(job, _)| job);
    if !spec.despite_dialog {
        job.frame.refuse_if_dialog()?;
    }
    // A sleep takes the time that it was told to, whatever the timeout.
    if let PageCommand::PageWaits(sleep @ PageWaits::Sleep { .. }) = command {
        return waits::wait(job, sleep).await;
    }
    let opened;
    if let Some(url) = args.get(LEADING_URL).and_then(|url| url.as_str()).filter(|_| spec.leading_url) {
        job.guard(Box::pin(navigation::go(job, &job.frame, url))).await?;
        opened = job.on_current_frame();
        job = &opened;
    }
    let with_map = spec.offers_map && WithMap::parse(args)?.map;
    let with_diff = spec.offers_diff && WithDiff::parse(args)?.diff;
    let baseline = if with_diff { Some(Box::pin(Baseline::take(job)).await) } else { None };
    let outcome = match (command, &escaped) {
        (PageCommand::Navigation(Navigation::Reload {}), Some((_, url))) => {
            job.guard(Box::pin(navigation::reload_at(job, url))).await?
        }
        (command, _) => job.guard(handle(job, command, args)).await?,
    };
    if !with_map && !with_diff {
        return Ok(outcome);
    }
    Ok(Box::pin(with_additions(job, outcome, with_map, baseline)).await)
}

/// Adds the new map, and what has changed since `baseline`, to an action's answer.
async fn with_additions(job: &Job, outcome: Outcome, with_map: bool, baseline: Option<Baseline>) -> Outcome {
    let mut job = job.on_current_frame();
    job.call = job.call.restarted();
    let job = &job;
    let mut additions = Vec::new();
    // The map comes first, since it numbers all refs anew and the diff keeps their numbers.
    if with_map {
        additions.push(("map", job.guard(reading::whole_map(job)).await));
    }
    if let Some(baseline) = baseline {
        additions.push(("diff", job.guard(baseline.changes(job)).await.map(Outcome::text)));
    }
    let (mut text, mut data) = (outcome.text.clone(), Value::Null);
    for (name, addition) in additions {
        match addition {
            Ok(addition) => {
                text = format!("{text}\n{}", addition.text);
                if data.is_null() {
                    data = json!({"result": outcome.json()});
                }
                data[name] = addition.json();
            }
            // The action has happened, so a page that cannot be read must not make it look failed.
            Err(error) => {
                // A dialog has a notice of its own.
                let why =
                    if error.code == Code::DialogOpen { "a dialog holds the page" } else { &error.message };
                job.call.notify(NoticeKind::Truncated, format!("there is no {name}: {why}"));
            }
        }
    }
    if data.is_null() { outcome } else { Outcome::new(text, data) }
}

/// Handlers are boxed, so that a command's future is only as large as its own handler.
async fn handle(job: &Job, command: PageCommand, args: &Args) -> Result<Outcome> {
    match command {
        PageCommand::Navigation(command) => Box::pin(navigation::run(job, command)).await,
        PageCommand::Content(command) => Box::pin(content::run(job, command, args)).await,
        PageCommand::Reading(command) => Box::pin(reading::run(job, command, args)).await,
        PageCommand::Acting(command) => Box::pin(actions::run(job, command, args)).await,
        PageCommand::Touching(command) => Box::pin(touch::run(job, command, args)).await,
        PageCommand::Tabs(command) => Box::pin(tabs::run(job, command)).await,
        PageCommand::Scripts(command) => Box::pin(scripts::run(job, command)).await,
        PageCommand::Capture(command) => Box::pin(capture::run(job, command, args)).await,
        PageCommand::PageWaits(command) => Box::pin(waits::wait(job, command)).await,
        PageCommand::Dialogs(command) => Box::pin(waits::answer_dialog(job, command)).await,
        PageCommand::Cookies(command) => Box::pin(storage::cookies(job, command)).await,
        PageCommand::Storage(command) => Box::pin(storage::transfer(job, command)).await,
        PageCommand::Clipboard(command) => Box::pin(clipboard::run(job, command)).await,
        PageCommand::Screen(command) => Box::pin(emulation::screen::run(job, command, args)).await,
        PageCommand::Emulate(command) => Box::pin(emulation::settings::run(job, command)).await,
        PageCommand::Clock(command) => Box::pin(emulation::clock::run(job, command)).await,
        PageCommand::Activity(command) => Box::pin(activity::run(job, command, args)).await,
        PageCommand::Passkeys(command) => Box::pin(storage::passkeys(job, command)).await,
        PageCommand::Routes(command) => Box::pin(network::routes::run(job, command, args)).await,
        PageCommand::Access(command) => Box::pin(network::access::run(job, command)).await,
        PageCommand::Har(command) => Box::pin(network::har::run(job, command)).await,
    }
}
