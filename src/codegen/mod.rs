//! `codegen`: a script that does again what a recording holds. `trace` reads the ZIP, `step` makes a command of
//! each call in it, `plan` adds the moves between pages and frames, and `script` has each step written in a language.

mod library;
mod plan;
mod script;
mod shell;
mod step;
mod syntax;
mod trace;

use std::os::unix::fs::MetadataExt;
use std::path::Path;

use serde_json::json;
use syntax::Syntax;

use crate::files::{self, Readers};
use crate::wire::{Error, Outcome, Result};

pub async fn run(input: &str, language: Option<&str>, output: Option<&str>) -> Result<Outcome> {
    let extension = output.and_then(|output| Path::new(output).extension()?.to_str());
    let syntax = match language.or(extension) {
        Some("sh") => None,
        Some("python" | "py") => Some(Syntax::Python),
        _ => Some(Syntax::JavaScript),
    };
    let script = files::on_file("read", input.as_ref(), move |path| {
        Ok(script::write(plan::make(trace::read(path)?), syntax))
    })
    .await?;
    let mut data = json!({"steps": script.steps, "skipped": script.skipped, "variables": script.variables});
    let Some(output) = output else {
        data["script"] = script.text.as_str().into();
        return Ok(Outcome::new(script.text.trim_end(), data));
    };
    let identity = |path| std::fs::metadata(path).ok().map(|file| (file.dev(), file.ino()));
    if identity(input) == identity(output) {
        return Err(Error::io("write", output.as_ref(), "it is the recording"));
    }
    files::save(output.as_ref(), script.text.into_bytes(), Readers::Usual).await?;
    data["path"] = output.into();
    Ok(Outcome::new(
        format!("Script saved to {output} ({} steps, {} skipped)", script.steps, script.skipped),
        data,
    ))
}
