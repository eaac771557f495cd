//! Reads the command lines of a batch.

use std::ffi::OsString;
use std::io::IsTerminal;
use std::path::Path;

use super::input::{read_stdin, read_text};
use super::parse::{EarlyExit, parse};
use crate::command::{self, BatchSource};
use crate::wire::{Args, Error, Result, Step};

/// Builds the request's `steps` argument from the command line, a file or standard input.
pub fn steps(args: &Args) -> Result<Args> {
    let lines = match BatchSource::parse(args)? {
        BatchSource { lines: Some(_), file: Some(_) } => {
            return Err(Error::invalid("give command lines or --file, not both"));
        }
        BatchSource { lines: Some(lines), .. } if lines != ["-"] => lines.into_iter().zip(1..).collect(),
        BatchSource { file: Some(file), .. } if file != "-" => {
            let opened =
                std::fs::File::open(&file).map_err(|reason| Error::io("read", Path::new(&file), reason))?;
            logical_lines(&read_text(opened).map_err(|error| error.context(&file))?)
        }
        _ if std::io::stdin().is_terminal() => {
            return Err(Error::invalid("give command lines, --file, or standard input"));
        }
        _ => logical_lines(&read_stdin()?),
    };
    let steps = lines.iter().filter_map(|(line, number)| {
        step(line).map_err(|error| error.context(format!("line {number}"))).transpose()
    });
    Ok(Args::from_iter([("steps".into(), serde_json::json!(steps.collect::<Result<Vec<_>>>()?))]))
}

/// Splits `text` into numbered lines. An open quote or a final backslash joins a line to the next.
fn logical_lines(text: &str) -> Vec<(String, usize)> {
    let mut lines: Vec<(String, usize)> = Vec::new();
    for (line, number) in text.replace("\r\n", "\n").split(['\n', '\r']).zip(1..) {
        match lines.last_mut().filter(|(last, _)| words(last).is_none()) {
            Some((last, _)) if last.ends_with('\\') && words(&last[..last.len() - 1]).is_some() => {
                last.pop();
                *last += line;
            }
            Some((last, _)) => *last += &format!("\n{line}"),
            None => lines.push((line.into(), number)),
        }
    }
    lines
}

/// Splits as a shell does, except that `#` starts a comment only at the start of a line: elsewhere
/// it starts a selector.
fn words(line: &str) -> Option<Vec<String>> {
    if line.trim_start().starts_with('#') {
        return Some(Vec::new());
    }
    let words = shlex::split(&line.trim_start().replace('#', "\0"))?;
    Some(words.into_iter().map(|word| word.replace('\0', "#")).collect())
}

/// Parses one line of a batch. Returns `None` for an empty line or a comment.
fn step(line: &str) -> Result<Option<Step>> {
    let words = words(line).ok_or_else(|| Error::invalid("a quote is not closed"))?;
    let starts_with_program = words.first().is_some_and(|first| first == "vibium" || first == "vibe-check");
    let words: Vec<OsString> =
        words.into_iter().skip(usize::from(starts_with_program)).map(OsString::from).collect();
    if words.is_empty() {
        return Ok(None);
    }
    let invocation = parse("vibium", &words).map_err(|exit| match exit {
        EarlyExit::Usage(message) => Error::invalid(message.lines().next().unwrap_or_default()),
        EarlyExit::Help(_) => Error::invalid("this is no whole command"),
    })?;
    let global_option = invocation
        .global_names()
        .find(|name| !["timeout", "page_id"].contains(name))
        .or(invocation.from_stdin.map(|_| "stdin"));
    if let Some(name) = global_option {
        return Err(Error::invalid(format!(
            "--{} is for the whole batch, not for a step",
            name.replace('_', "-")
        )));
    }
    command::parse(invocation.spec.name, &invocation.args)?;
    let global = invocation.global()?;
    let timeout_ms = global.timeout.map(|timeout| timeout.as_millis() as u64);
    Ok(Some(Step {
        command: invocation.spec.name.into(),
        args: invocation.args,
        timeout_ms,
        page: global.page_id,
    }))
}
