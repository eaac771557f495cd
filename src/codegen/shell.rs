//! A step as a command line of ours. Any command can be written, since the words follow from its definition.

use std::ffi::OsString;

use serde_json::{Value, json};

use super::plan::AWAIT_POPUP;
use super::step::{Reason, Step};
use crate::client::grammar::flag_name;
use crate::client::parse::parse;
use crate::command::{self, Argument, Kind, Place, Spec};
use crate::driver::element::Landmark;
use crate::wire::Args;

const NO_COMMAND: Reason = "no command line does that";

const OWN_SESSION: &str = r#"if [ -z "${VIBIUM_SESSION-}" ]; then
    export VIBIUM_SESSION="replay-$$"
    trap 'vibium stop >/dev/null' EXIT
fi"#;

const POPUP_WAIT: &str = r#"

# Waits up to 30 s for the page with this index to open, and makes it current.
await_popup() {
    tries=0
    until vibium page switch "$1" >/dev/null 2>&1; do
        # The last try says why it fails.
        [ $((tries += 1)) -lt 300 ] || { vibium page switch "$1" >/dev/null; return; }
        vibium sleep 100 >/dev/null
    done
}"#;

pub fn program(opening: &str, variables: &[String], body: &[String]) -> String {
    let checks: String = variables.iter().map(|name| format!(": \"${{{name}?}}\"\n")).collect();
    let helper = if body.iter().any(|line| line.starts_with("await_popup ")) { POPUP_WAIT } else { "" };
    format!(
        "#!/bin/sh\n{opening}\nset -eu\n{checks}{OWN_SESSION}{helper}\n\n{}\n",
        body.join("\n").trim_start()
    )
}

pub fn lines(step: &Step) -> Result<Vec<String>, Reason> {
    if step.name == AWAIT_POPUP {
        return Ok(vec![format!(
            "await_popup {}",
            step.args.get("page").and_then(Value::as_u64).ok_or(NO_COMMAND)?
        )]);
    }
    let (mut lines, mut bare) = (Vec::new(), step.clone());
    // `find` waits for an element to show, which these must not.
    let may_be_hidden = ["wait", "is visible", "count"].contains(&step.name.as_str());
    // Each `find` ends the refs of the last, so a second element goes by its CSS.
    for (key, landmark) in &step.elements {
        let css = landmark.css.clone().filter(|_| !landmark.words.is_empty() || landmark.nth.is_none());
        let selector = match css {
            Some(css) if landmark.words.is_empty() || may_be_hidden || !lines.is_empty() => css,
            _ if !lines.is_empty() => return Err(NO_COMMAND),
            _ => {
                lines = find(landmark)?;
                format!("@e{}", landmark.nth.unwrap_or(0).saturating_add(1))
            }
        };
        bare.args.insert(key.clone(), selector.into());
    }
    if step.name != "find" || lines.is_empty() {
        lines.push(line(&bare)? + if step.opens_dialog { " || true" } else { "" });
    }
    Ok(lines)
}

/// The lines that give an element a ref.
fn find(Landmark { words, nth, css }: &Landmark) -> Result<Vec<String>, Reason> {
    let mut step = match (words.len(), words.keys().next(), words.get("role")) {
        (0, ..) => Step::new("find", json!({"selector": css})),
        // A button's or a link's text is its name.
        (2, _, Some(role)) if words.contains_key("text") => {
            Step::new("find role", json!({"role": role, "name": words["text"]}))
        }
        (_, _, Some(_)) => Step::new("find role", json!(words)),
        (_, kind, None) => Step::new(&format!("find {}", kind.ok_or(NO_COMMAND)?), json!(words)),
    };
    let mut lines = vec![line(&step)?];
    // The first line waits for the page, which a listing does not.
    if let Some(nth) = nth {
        step.args.extend([("all".into(), true.into()), ("limit".into(), nth.saturating_add(1).into())]);
        lines.push(line(&step)?);
    }
    Ok(lines)
}

/// One word of a command line: what the client is to see, and how the shell spells that.
struct Word {
    text: String,
    spelling: String,
}

impl Word {
    /// `prefix` needs no quotes. With a `variable`, its value takes the place of `text` when the script runs.
    fn new(prefix: &str, text: &str, variable: Option<&str>) -> Result<Self, Reason> {
        let quoted = match variable {
            Some(name) => format!("\"${name}\"").into(),
            None => shlex::try_quote(text).map_err(|_| "a command line cannot hold a NUL")?,
        };
        Ok(Self { text: format!("{prefix}{text}"), spelling: format!("{prefix}{quoted}") })
    }

    fn plain(text: &str) -> Self {
        Self { text: text.into(), spelling: text.into() }
    }
}

/// The plainest line that the client's own parser reads back as `step`.
fn line(step: &Step) -> Result<String, Reason> {
    let spec = step.spec().ok_or(NO_COMMAND)?;
    let (_, command) = command::check(spec.name, &step.args).map_err(|_| NO_COMMAND)?;
    if !matches!(command, command::Command::Page(_) | command::Command::Whole(command::Whole::Reset {})) {
        return Err(NO_COMMAND);
    }
    let (positionals, flags) = (words(spec, step, Place::Positional)?, words(spec, step, Place::Flag)?);
    let name: Vec<_> = spec.name.split(' ').map(Word::plain).collect();
    let plain: Vec<_> = name.iter().chain(&positionals).chain(&flags).collect();
    let end_of_flags = Word::plain("--");
    let careful: Vec<_> = name.iter().chain(&flags).chain([&end_of_flags]).chain(&positionals).collect();
    let is_read_back = |words: &Vec<&Word>| {
        let words: Vec<_> = words.iter().map(|word| OsString::from(&word.text)).collect();
        parse("vibium", &words).is_ok_and(|it| it.spec.name == spec.name && is_same(&it.args, &step.args))
    };
    // A variable's value may begin with a dash.
    let forms = step.variables.is_empty().then_some(plain).into_iter().chain([careful]);
    let words = forms.into_iter().find(is_read_back).ok_or(NO_COMMAND)?;
    Ok(words.iter().fold("vibium".into(), |line: String, word| line + " " + &word.spelling))
}

fn words(spec: &Spec, step: &Step, place: Place) -> Result<Vec<Word>, Reason> {
    let mut words = Vec::new();
    for param in spec.params().filter(|param| param.place == place) {
        let (flag, variable) = (format!("--{}", flag_name(param)), step.variable(param.name));
        let value = step.args.get(param.name).or_else(|| step.args.get(param.if_number?));
        for text in value.and_then(Vec::<String>::read).unwrap_or_default() {
            if place == Place::Positional {
                words.push(Word::new("", &text, variable)?);
            } else if param.kind == Kind::Switch && text == "true" {
                words.push(Word::plain(&flag));
            } else if param.kind == Kind::Switch || text.starts_with('-') || variable.is_some() {
                words.push(Word::new(&format!("{flag}="), &text, variable)?);
            } else {
                words.extend([Word::plain(&flag), Word::new("", &text, None)?]);
            }
        }
    }
    Ok(words)
}

/// A command line has only texts, where a tool has numbers and switches too.
fn is_same(one: &Args, other: &Args) -> bool {
    let texts =
        |args: &Args, key: &str| Vec::<String>::read(args.get(key).unwrap_or(&Value::Array(Vec::new())));
    one.keys().chain(other.keys()).all(|key| texts(one, key) == texts(other, key))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::client::grammar::cli_specs;

    #[test]
    fn every_page_commands_example_is_written_as_a_line_that_means_the_same() {
        let read = |line: &str| {
            let words: Vec<_> = shlex::split(line).unwrap().into_iter().map(OsString::from).collect();
            parse("vibium", &words).unwrap().args
        };
        for spec in cli_specs() {
            let args = read(spec.example);
            if let Ok((_, command::Command::Page(_))) = command::parse(spec.name, &args) {
                let written = line(&Step::new(spec.name, args.clone().into())).expect(spec.name);
                assert_eq!(read(written.strip_prefix("vibium ").unwrap()), args, "{written}");
            }
        }
    }

    #[test]
    fn a_value_is_never_taken_for_a_flag_or_a_command() {
        let written = |name, args| line(&Step::new(name, args)).unwrap();
        assert_eq!(written("fill", json!({"selector": "a", "text": "--json"})), "vibium fill -- a --json");
        assert_eq!(written("wait", json!({"selector": "text"})), "vibium wait -- text");
    }
}
