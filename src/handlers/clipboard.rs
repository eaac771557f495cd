//! Reading and writing the clipboard.

use super::job::Job;
use crate::command::Clipboard;
use crate::wire::{Code, Error, Outcome, Result};

pub async fn run(Job { call, workspace, .. }: &Job, command: Clipboard) -> Result<Outcome> {
    match command {
        Clipboard::Read {} => workspace.use_clipboard(call, None).await.map(Outcome::text),
        Clipboard::Write { text } => {
            let held = workspace.use_clipboard(call, Some(text.clone())).await?;
            // Some systems' clipboards have line endings of their own.
            if !held.lines().eq(text.lines()) {
                return Err(Error::new(Code::NoEffect, "the clipboard did not take the text"));
            }
            Ok(Outcome::text(format!("Clipboard set ({} characters)", text.chars().count())))
        }
    }
}
