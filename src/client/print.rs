//! Prints a reply, and picks the exit status.

use std::borrow::Cow;
use std::io::{ErrorKind, IsTerminal, Write};
use std::process::ExitCode;

use serde_json::{Value, json};

use super::parse::EarlyExit;
use crate::command::Spec;
use crate::wire::Reply;

pub fn reply(spec: &Spec, as_json: bool, reply: &Reply) -> ExitCode {
    let printed = if as_json { answer(&envelope(spec, reply)) } else { plain(spec, reply) };
    match printed {
        // A closed pipe, as with `| head`, is no failure.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            fail(&format!("cannot write the answer: {error}"))
        }
        _ if reply.error.is_some() || reply.outcome.negative => ExitCode::FAILURE,
        _ => ExitCode::SUCCESS,
    }
}

pub fn early_exit(exit: &EarlyExit) -> ExitCode {
    match exit {
        EarlyExit::Help(command) => {
            let _ = command.clone().print_help();
            ExitCode::SUCCESS
        }
        EarlyExit::Usage(message) => fail(message),
    }
}

pub fn fail(message: &str) -> ExitCode {
    let coloured = std::io::stderr().is_terminal() && crate::paths::env("NO_COLOR").is_none();
    let label = if coloured { "\x1b[1;31mError:\x1b[0m" } else { "Error:" };
    let _ = writeln!(std::io::stderr(), "{label} {}", escape_controls(message));
    ExitCode::FAILURE
}

/// Prints a line on standard error.
pub fn aside(line: &str) {
    let _ = writeln!(std::io::stderr(), "{}", escape_controls(line));
}

fn plain(spec: &Spec, reply: &Reply) -> std::io::Result<()> {
    let text = &reply.outcome.text;
    let is_silent = text.is_empty() && (reply.error.is_some() || spec.quiet);
    let printed = if is_silent { Ok(()) } else { answer(text) };
    for notice in &reply.notices {
        aside(&format!("Notice: {}", notice.message.replace('\n', " ")));
    }
    if let Some(error) = &reply.error {
        fail(&error.message);
    }
    printed
}

fn answer(text: &str) -> std::io::Result<()> {
    let mut stdout = std::io::stdout().lock();
    let text = if stdout.is_terminal() { escape_controls(text) } else { text.into() };
    stdout.write_all(format!("{text}\n").as_bytes()).and_then(|()| stdout.flush())
}

fn envelope(spec: &Spec, reply: &Reply) -> String {
    let outcome = &reply.outcome;
    let mut envelope = match &reply.error {
        None if spec.name == "daemon status" => outcome.json(),
        None => json!({"ok": true, "result": outcome.text, "data": outcome.json(), "notices": []}),
        Some(error) => json!({"ok": false, "error": error.message, "code": error.code, "notices": []}),
    };
    if reply.error.is_some()
        && let Some(done) = &outcome.data
    {
        envelope["data"] = done.clone();
    }
    if !reply.notices.is_empty()
        && let Value::Object(fields) = &mut envelope
    {
        fields.insert("notices".into(), json!(reply.notices));
    }
    let escape = |c: char| matches!(c, '<' | '>' | '&' | '\u{2028}' | '\u{2029}') || c.is_control();
    replace(&envelope.to_string(), escape, |c| format!("\\u{:04x}", c as u32)).into_owned()
}

/// Escapes control characters, so that a page's text cannot send commands to the terminal.
fn escape_controls(text: &str) -> Cow<'_, str> {
    replace(text, |c| c.is_control() && !matches!(c, '\n' | '\t'), |c| c.escape_default().to_string())
}

fn replace(text: &str, wanted: impl Fn(char) -> bool, with: impl Fn(char) -> String) -> Cow<'_, str> {
    if !text.contains(&wanted) {
        return text.into();
    }
    let mut replaced = String::with_capacity(text.len() + 16);
    for c in text.chars() {
        if wanted(c) {
            replaced += &with(c);
        } else {
            replaced.push(c);
        }
    }
    replaced.into()
}
