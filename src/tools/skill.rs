//! `add-skill`: instructions that teach a coding agent the command line.

use std::io::Write;

use serde_json::json;

use crate::files::{self, Readers};
use crate::paths::Paths;
use crate::wire::{Error, Outcome, Result};

const SKILL: &str = include_str!("SKILL.md");

pub fn add(paths: &Paths, only_print: bool) -> Result<Outcome> {
    if only_print {
        return Ok(Outcome::text(SKILL.trim_end()));
    }
    let dir = paths.home.join(".claude/skills/vibe-check");
    let file = dir.join("SKILL.md");
    files::replace(&file, Readers::Usual, |file| file.write_all(SKILL.as_bytes()))
        .map_err(|reason| Error::io("write", &file, reason))?;
    let text = format!("Installed Vibium skill to {}\nFiles:\n  {}", dir.display(), file.display());
    Ok(Outcome::new(text, json!({"path": file.display().to_string()})))
}
