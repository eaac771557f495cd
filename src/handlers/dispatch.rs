//! Hands a command to its family's handler, with what any command may have before and after it.

use super::job::Job;
use super::{actions, activity, capture, emulation, navigation, reading, scripts, storage, tabs, waits};
use crate::command::{AfterAction, LEADING_URL, PageCommand, PageWaits, Spec};
use crate::wire::{Args, Outcome, Result};

pub async fn run(job: &Job, spec: &Spec, command: PageCommand, args: &Args) -> Result<Outcome> {
    if !spec.despite_dialog {
        job.frame.refuse_if_dialog()?;
    }
    // A sleep takes the time that it was told to, whatever the timeout.
    if let PageCommand::PageWaits(sleep @ PageWaits::Sleep { .. }) = command {
        return waits::wait(job, sleep).await;
    }
    let mut job = job;
    let opened;
    if let Some(url) = args.get(LEADING_URL).and_then(|url| url.as_str()).filter(|_| spec.leading_url) {
        job.guard(Box::pin(navigation::go(job, &job.frame, url))).await?;
        opened = job.on_current_frame();
        job = &opened;
    }
    let with_map = spec.offers_map && AfterAction::parse(args)?.map;
    let outcome = job.guard(handle(job, command, args)).await?;
    Ok(if with_map { reading::with_map(&job.on_current_frame(), outcome).await } else { outcome })
}

/// Handlers are boxed, so that a command's future is only as large as its own handler.
async fn handle(job: &Job, command: PageCommand, args: &Args) -> Result<Outcome> {
    match command {
        PageCommand::Navigation(command) => Box::pin(navigation::run(job, command)).await,
        PageCommand::Reading(command) => Box::pin(reading::run(job, command, args)).await,
        PageCommand::Acting(command) => Box::pin(actions::run(job, command, args)).await,
        PageCommand::Tabs(command) => Box::pin(tabs::run(job, command)).await,
        PageCommand::Scripts(command) => Box::pin(scripts::run(job, command)).await,
        PageCommand::Capture(command) => Box::pin(capture::run(job, command, args)).await,
        PageCommand::PageWaits(command) => Box::pin(waits::wait(job, command)).await,
        PageCommand::Dialogs(command) => Box::pin(waits::answer_dialog(job, command)).await,
        PageCommand::Cookies(command) => Box::pin(storage::cookies(job, command)).await,
        PageCommand::Storage(command) => Box::pin(storage::transfer(job, command)).await,
        PageCommand::Screen(command) => Box::pin(emulation::screen::run(job, command, args)).await,
        PageCommand::Emulate(command) => Box::pin(emulation::settings::run(job, command)).await,
        PageCommand::Clock(command) => Box::pin(emulation::clock::run(job, command)).await,
        PageCommand::Activity(command) => activity::run(job, command, args),
    }
}
