//! Reads a command line.

use std::ffi::OsString;

use clap::error::{ContextKind, ErrorKind};
use clap::{ArgMatches, Command};
use serde_json::Value;

use super::grammar::{self, STDIN, cli_specs, flag_name, positionals};
use crate::command::{Argument, Global, Kind, LEADING_URL, Param, Place, Spec, has_scheme};
use crate::wire::{Args, Result};

/// A well-formed command line. Its values have yet to be checked.
#[derive(Debug)]
pub struct Invocation {
    pub spec: &'static Spec,
    pub args: Args,
    /// The argument that `--stdin` supplies.
    pub from_stdin: Option<&'static str>,
    global: Args,
}

/// A command line that runs nothing.
#[derive(Debug)]
pub enum EarlyExit {
    /// Print this command's help.
    Help(Box<Command>),
    Usage(String),
}

impl Invocation {
    pub fn global(&self) -> Result<Global> {
        Global::parse(&self.global)
    }

    /// Whether `--json` was given. This works even if another option is invalid, so that the error about it
    /// can be printed as JSON.
    pub fn wants_json(&self) -> bool {
        let json = self.global.iter().filter(|(name, _)| *name == "json");
        Global::parse(&json.map(|(name, value)| (name.clone(), value.clone())).collect())
            .is_ok_and(|it| it.json)
    }

    pub fn global_names(&self) -> impl Iterator<Item = &str> {
        self.global.keys().map(String::as_str)
    }
}

/// Parses a command line. `words` does not include the program's name.
pub fn parse(program: &'static str, words: &[OsString]) -> Result<Invocation, EarlyExit> {
    let words: Option<Vec<&str>> = words.iter().map(|word| word.to_str()).collect();
    let words = words.ok_or_else(|| EarlyExit::Usage("an argument is not valid UTF-8".into()))?;
    let (name, rest) = split_name(&words);
    let Some(spec) = cli_specs().find(|spec| spec.name == name) else {
        if name.is_empty() && rest.contains(&"--version") {
            let rest = rest.iter().map(|&word| if word == "--version" { "version" } else { word }.into());
            return parse(program, &rest.collect::<Vec<_>>());
        }
        return Err(without_command(program, &name, &rest));
    };
    let usage = |problem: String| EarlyExit::Usage(format!("{problem}\n\n{}", hint(program, spec)));
    // Declaring the global options takes a noticeable part of a quick command's time.
    let globals = if rest.iter().any(|word| word.starts_with('-')) { Global::PARAMS } else { &[] };
    let matches = grammar::parser(program, spec, globals).try_get_matches_from(&rest).map_err(|error| {
        match error.kind() {
            ErrorKind::DisplayHelp => help(program, spec.name),
            _ => usage(describe(&error, spec)),
        }
    })?;
    let from_stdin =
        spec.params().find(|param| param.stdin && matches.get_flag(STDIN)).map(|param| param.name);
    let mut args = values(&matches, spec.params().filter(|param| param.place != Place::ToolOnly));
    if spec.leading_url {
        place_leading_url(spec, &matches, from_stdin, &mut args).map_err(usage)?;
    }
    if let Some(name) = from_stdin.filter(|name| args.contains_key(*name)) {
        return Err(usage(format!("give the {name} as an argument or with --stdin, not both")));
    }
    Ok(Invocation { spec, args, from_stdin, global: values(&matches, globals.iter()) })
}

/// Splits off the command's name: the longest run of words that begins one. Flags may stand anywhere.
fn split_name<'a>(words: &[&'a str]) -> (String, Vec<&'a str>) {
    let begins = |spec: &Spec, name: &str| {
        spec.name.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with(' '))
    };
    let mut name = String::new();
    let mut rest = Vec::new();
    let mut words = words.iter().copied();
    while let Some(word) = words.next() {
        if word.starts_with('-') && word != "--" {
            let own =
                cli_specs().filter(|spec| !name.is_empty() && begins(spec, &name)).flat_map(Spec::params);
            let takes_value = |param: &Param| {
                param.place == Place::Flag && param.kind != Kind::Switch && is_flag(word, param)
            };
            rest.push(word);
            if Global::PARAMS.iter().chain(own).any(takes_value) {
                rest.extend(words.next());
            }
            continue;
        }
        let longer = if name.is_empty() { word.into() } else { format!("{name} {word}") };
        match cli_specs().find(|spec| begins(spec, &longer) || spec.alias == Some(&longer)) {
            Some(spec) if spec.alias == Some(&longer) => name = spec.name.into(),
            Some(_) if !word.contains(' ') => name = longer,
            _ => {
                rest.push(word);
                break;
            }
        }
    }
    rest.extend(words);
    (name, rest)
}

fn is_flag(word: &str, param: &Param) -> bool {
    match word.strip_prefix("--") {
        Some(long) => long == flag_name(param),
        None => param.short.is_some_and(|short| word.chars().skip(1).eq([short])),
    }
}

fn values<'a>(matches: &ArgMatches, params: impl Iterator<Item = &'a Param>) -> Args {
    let value = |param: &Param| {
        let mut given = matches.get_many::<String>(param.name)?.cloned();
        Some(if param.kind == Kind::Texts { given.collect() } else { Value::from(given.next_back()?) })
    };
    let named = |param: &Param| {
        let value = value(param)?;
        let name = param.if_number.filter(|_| f64::read(&value).is_some()).unwrap_or(param.name);
        Some((name.into(), value))
    };
    params.filter_map(named).collect()
}

/// Assigns the positional values of a command that may open a URL first. The first value is the URL only if
/// it has a scheme and enough others follow, so that a selector that lost its quotes does not navigate.
fn place_leading_url(
    spec: &Spec,
    matches: &ArgMatches,
    from_stdin: Option<&str>,
    args: &mut Args,
) -> Result<(), String> {
    let first = matches.get_one::<String>(LEADING_URL).cloned().map(Value::from);
    let given: Vec<_> =
        first.into_iter().chain(positionals(spec).filter_map(|param| args.remove(param.name))).collect();
    let is_supplied = |param: &Param| {
        Some(param.name) == from_stdin || param.unless.is_some_and(|other| args.contains_key(other))
    };
    let slots: Vec<_> = positionals(spec).filter(|param| !is_supplied(param)).collect();
    let required = slots.iter().filter(|param| param.required).count();
    let has_url = given.len() > required && given[0].as_str().is_some_and(has_scheme);
    if !(required..=slots.len()).contains(&(given.len() - usize::from(has_url))) {
        let (most, received) = (slots.len(), given.len());
        return Err(format!(
            "accepts {most} arg(s) after an optional URL with its scheme, received {received}"
        ));
    }
    // A value that is left out before a required one, such as the selector of `type`, takes no slot.
    let left_out = slots.len() + usize::from(has_url) - given.len();
    let optional_first = slots.iter().take_while(|param| !param.required).count();
    let slots = &slots[if required > 0 { left_out.min(optional_first) } else { 0 }..];
    let names = has_url.then_some(LEADING_URL).into_iter().chain(slots.iter().map(|param| param.name));
    args.extend(names.map(String::from).zip(given));
    Ok(())
}

fn describe(error: &clap::Error, spec: &Spec) -> String {
    let context = |kind| error.get(kind).map(ToString::to_string);
    let argument = context(ContextKind::InvalidArg).unwrap_or_default();
    let most = positionals(spec).count();
    match (error.kind(), context(ContextKind::SuggestedArg)) {
        (ErrorKind::UnknownArgument, Some(similar)) => {
            format!("unknown flag: {argument}\n\nDid you mean {similar}?")
        }
        (ErrorKind::UnknownArgument, None) if argument.starts_with('-') => {
            format!("unknown flag: {argument}")
        }
        (ErrorKind::UnknownArgument, None) => {
            format!("accepts at most {most} arg(s), and {argument:?} is one more")
        }
        (ErrorKind::MissingRequiredArgument, _) => format!("accepts {most} arg(s), and lacks {argument}"),
        _ => error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: ").into(),
    }
}

fn hint(program: &'static str, spec: &Spec) -> String {
    let usage = subcommand(program, spec.name).render_usage();
    format!("{usage}\nExample: {program} {}\n`{program} help {}` tells more.", spec.example, spec.name)
}

/// Finds the command called `name` in the whole tree.
fn subcommand(program: &'static str, name: &str) -> Command {
    let mut tree = grammar::tree(program);
    tree.build();
    name.split_whitespace().fold(tree, |node, word| node.find_subcommand(word).cloned().unwrap_or(node))
}

fn help(program: &'static str, name: &str) -> EarlyExit {
    EarlyExit::Help(Box::new(subcommand(program, name)))
}

/// Handles a line that names no command: an empty one, `help ...`, a bare group such as `page`, or a typo.
fn without_command(program: &'static str, group: &str, rest: &[&str]) -> EarlyExit {
    let words: Vec<_> = group.split_whitespace().chain(rest.iter().copied()).collect();
    let Err(error) = grammar::tree(program).no_binary_name(true).try_get_matches_from(&words) else {
        return help(program, group);
    };
    let context = |kind| error.get(kind).map(ToString::to_string);
    let parent = format!("{program} {group}");
    let problem = match (error.kind(), context(ContextKind::InvalidSubcommand)) {
        (ErrorKind::DisplayHelp, _) => {
            let words: Vec<_> = words.into_iter().filter(|word| *word != "help").collect();
            return help(program, &split_name(&words).0);
        }
        (_, Some(unknown)) => format!("unknown command {unknown:?} for {:?}", parent.trim_end()),
        (ErrorKind::UnknownArgument, _) => {
            format!("unknown flag: {}", context(ContextKind::InvalidArg).unwrap_or_default())
        }
        _ => error.to_string().lines().next().unwrap_or_default().trim_start_matches("error: ").into(),
    };
    let similar = context(ContextKind::SuggestedSubcommand).or(context(ContextKind::SuggestedArg));
    // clap lists the closest last.
    let listed = |similar: String| similar.rsplit(", ").collect::<Vec<_>>().join("\n\t");
    let similar = similar.map(|it| format!("Did you mean this?\n\t{}\n\n", listed(it))).unwrap_or_default();
    EarlyExit::Usage(format!("{problem}\n\n{similar}`{} --help` lists the commands.", parent.trim_end()))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::command;
    use crate::seeded;

    fn read(words: &[&str]) -> Result<Invocation, EarlyExit> {
        parse("vibium", &words.iter().map(OsString::from).collect::<Vec<_>>())
    }

    #[test]
    fn the_grammar_is_sound() {
        grammar::tree("vibium").debug_assert();
    }

    #[test]
    fn every_example_is_a_valid_use_of_its_command() {
        for spec in cli_specs() {
            let words = shlex::split(spec.example).unwrap();
            let invocation = read(&words.iter().map(String::as_str).collect::<Vec<_>>());
            let invocation = invocation.unwrap_or_else(|exit| panic!("{}: {exit:?}", spec.example));
            assert_eq!(invocation.spec.name, spec.name);
            assert!(invocation.global().is_ok(), "{}", spec.example);
            assert!(
                spec.name == "batch" || command::parse(spec.name, &invocation.args).is_ok(),
                "{}",
                spec.example
            );
        }
    }

    #[test]
    fn a_leading_url_needs_its_scheme() {
        assert_eq!(read(&["eval", "http://a/", "1"]).unwrap().args[LEADING_URL], "http://a/");
        assert_eq!(read(&["eval", "http://a/"]).unwrap().args["expression"], "http://a/");
        assert_eq!(Value::from(read(&["type", "-a"]).unwrap().args), serde_json::json!({"text": "-a"}));
        assert!(matches!(read(&["eval", "one", "two"]), Err(EarlyExit::Usage(_))));
    }

    proptest! {
        #![proptest_config(seeded())]

        #[test]
        fn any_text_is_a_value_with_flags_on_either_side(text in "(-{0,2}[0-9xyz ]\\PC*)?", before: bool) {
            let (flags, command) = (["--json", "--session", "fill"], ["fill", "#a", &text]);
            let words = if before { [flags, command] } else { [command, flags] }.concat();
            let invocation = read(&words).unwrap();
            prop_assert_eq!(&invocation.args["text"], &text);
            prop_assert!(invocation.wants_json());
            prop_assert_eq!(invocation.global().unwrap().session, Some("fill".into()));
        }

        #[test]
        fn negative_numbers_are_values(latitude in -90.0..0.0f64, longitude in -180.0..180.0f64) {
            let invocation = read(&["geolocation", &latitude.to_string(), &longitude.to_string(), "--json"]).unwrap();
            prop_assert_eq!(f64::read(&invocation.args["latitude"]), Some(latitude));
            prop_assert_eq!(f64::read(&invocation.args["longitude"]), Some(longitude));
        }

        #[test]
        fn no_command_line_panics(words in prop::collection::vec(
            "find|text|wait|page|help|click|eval|is|-o|--|--stdin|--timeout|--json|-h|--version|http://a|\\PC{0,4}", 0..6,
        )) {
            if let Ok(invocation) = read(&words.iter().map(String::as_str).collect::<Vec<_>>()) {
                prop_assert!(invocation.args.keys().all(|key| invocation.spec.takes(key)));
            }
        }

        #[test]
        fn a_bare_timeout_is_in_milliseconds(ms in 0..10_000_000u64) {
            let timeout = |text: &str| read(&["url", "--timeout", text]).unwrap().global().unwrap().timeout;
            prop_assert_eq!(timeout(&ms.to_string()), Some(std::time::Duration::from_millis(ms)));
            prop_assert_eq!(timeout(&format!("{ms}ms")), timeout(&ms.to_string()));
        }
    }
}
