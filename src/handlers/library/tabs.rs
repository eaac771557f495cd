//! Aims a method at the tab or frame that it names.

use std::time::Duration;

use serde_json::Value;

use super::{elements, pages};
use crate::command::library::{Params, TabMethod};
use crate::command::{self, Command};
use crate::driver::{Frame, IfStuck, Workspace};
use crate::handlers::dispatch;
use crate::handlers::job::Job;
use crate::wire::{Args, Code, Error, Result};

/// A sync library loses its way if an action's answer comes while its dialog handler runs. So the
/// answer waits for the handler, but not for ever: a script may answer only after the action.
const DIALOG_PATIENCE: Duration = Duration::from_secs(2);

/// A parameter, and the argument of a command that it is.
const RENAMED: &[(&str, &str)] = &[
    ("ms", "milliseconds"),
    ("fn", "expression"),
    ("root", "selector"),
    ("devicePixelRatio", "dpr"),
    ("pageWidth", "page_width"),
    ("pageHeight", "page_height"),
    ("pageRanges", "page_ranges"),
];

/// The window's methods name no page, and mean the one that was used last.
pub fn frame_of(workspace: &Workspace, params: &Params) -> Result<Frame> {
    match params.text("context") {
        Ok(context) => workspace.frame(&context.into()),
        Err(_) => Ok(workspace.current_frame()),
    }
}

pub async fn run(mut job: Job, frame: Frame, method: TabMethod, params: &Params) -> Result<Value> {
    let tab = frame.tab();
    // A person's keys go to the current tab.
    if !frame.is_private() {
        tab.make_current();
    }
    job.user_context = tab.user_context();
    job.emulator = tab.emulator();
    job.if_stuck = IfStuck::Keep;
    job.frame = frame;
    let job = &job;
    let earlier_dialog = async {
        job.call.on_timeout(job.call.timed_out(" waiting for an earlier action"));
        job.frame.dialog_answered().await;
        Ok(())
    };
    job.guard(earlier_dialog).await?;
    let result = match method {
        TabMethod::Command(name, answer) => {
            as_command(job, name, params).await.map(|it| answer.into_result(it))
        }
        TabMethod::Action(method) => job.guard(Box::pin(elements::act(job, method, params))).await,
        TabMethod::Element(method) => job.guard(Box::pin(elements::run(job, method, params))).await,
        TabMethod::Page(method) => job.guard(Box::pin(pages::run(job, method, params))).await,
    };
    let _ = tokio::time::timeout(DIALOG_PATIENCE, job.frame.dialog_answered()).await;
    result
}

/// The libraries send parameters that mean nothing to a command, such as `context`, so those are left out.
async fn as_command(job: &Job, name: &str, params: &Params) -> Result<Value> {
    let argument =
        |key: &str| RENAMED.iter().find(|(from, _)| *from == key).map_or(key, |(_, to)| to).to_owned();
    let mut args: Args = params.0.iter().map(|(key, value)| (argument(key), value.clone())).collect();
    args.retain(|key, _| command::specs().any(|spec| spec.name == name && spec.takes(key)));
    let (spec, Command::Page(command)) = command::check(name, &args)? else {
        return Err(Error::new(Code::Internal, format!("`{name}` is no command of a page")));
    };
    let outcome = dispatch::run(job, spec, command, &args).await?;
    Ok(outcome.data.unwrap_or(Value::String(outcome.text)))
}
