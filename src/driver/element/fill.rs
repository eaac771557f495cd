//! Replacing what a field, a slider or a code editor holds.

use serde::Deserialize;
use serde_json::{Value, json};

use super::attempt::Attempt;
use super::handle::Element;
use super::keyboard::{Keys, one_line_ending};
use super::pointer::{Entry, aim};
use super::report::Report;
use crate::wire::{Code, Error, Result};

#[derive(Deserialize)]
struct Presses {
    key: String,
    count: usize,
}

/// With `commit`, the field loses the focus afterwards.
pub async fn fill(attempt: &Attempt<'_>, target: &Element, text: &str, commit: bool) -> Result<Report> {
    let aimed = aim(attempt, target, "edit").await?;
    let args = json!({"text": one_line_ending(text)});
    let mut report = match aimed.entry {
        Entry::Text => attempt.carry_out("fill", args).await?,
        Entry::Steps => Box::pin(step_to(attempt, args)).await?,
        Entry::Code => Box::pin(replace_code(attempt, args)).await?,
    };
    if commit && report.is_done() {
        attempt.refuse_if_interrupted().await.map_err(|error| error.context("the field was not left"))?;
        report = report.then(attempt.conclude("commit", json!({"field": aimed.handle})).await?);
    }
    Ok(Report { secret: aimed.secret, ..report })
}

/// Presses the keys that the page script asks for, until it asks for none.
async fn step_to(attempt: &Attempt<'_>, args: Value) -> Result<Report> {
    let next = || attempt.frame().script_once::<Option<Presses>>(attempt.call, "nextPresses", &args);
    while let Some(Presses { key, count }) = attempt.unless_interrupted(next()).await?.flatten() {
        attempt.perform(Keys::repeated(&key, count)?.source()).await?;
    }
    attempt.read_back("stepped", args).await
}

async fn replace_code(attempt: &Attempt<'_>, args: Value) -> Result<Report> {
    select_all(attempt).await?;
    if args["text"] == "" {
        attempt.perform(Keys::parse("Backspace")?.source()).await?;
    }
    attempt.unless_interrupted(attempt.frame().script_once::<()>(attempt.call, "replaceCode", &args)).await?;
    read_code_back(attempt, "filledCode", args).await
}

/// Gives the watched editor the focus, and selects its text as only the editor itself can.
async fn select_all(attempt: &Attempt<'_>) -> Result<()> {
    attempt.refuse_if_interrupted().await?;
    if !attempt.frame().script_once(attempt.call, "focusForKeys", &Value::Null).await? {
        return Err(Error::new(Code::NoEffect, "the editor does not keep the focus"));
    }
    attempt.perform(Keys::parse("ControlOrMeta+a")?.source()).await
}

/// Calls an entry point that verifies the whole text of the watched editor, which it can only copy.
pub async fn read_code_back(attempt: &Attempt<'_>, name: &str, args: Value) -> Result<Report> {
    select_all(attempt).await?;
    let report = attempt.read_back(name, args).await?;
    // Leave the caret at the end, with nothing selected.
    attempt.perform(Keys::parse("ArrowRight")?.source()).await?;
    Ok(report)
}
