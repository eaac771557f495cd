//! The command line's grammar and help, made from the commands' definitions.

use clap::builder::styling::Styles;
use clap::builder::{PossibleValuesParser, StyledStr};
use clap::{Arg, ArgAction, Command};

use crate::command::{self, Global, Group, Kind, LEADING_URL, Param, Place, Spec};

pub const STDIN: &str = "stdin";

const ABOUT: &str = "Drives a browser from scripts and agents, through a supervised service";

pub fn cli_specs() -> impl Iterator<Item = &'static Spec> {
    command::specs().filter(|spec| spec.in_cli)
}

pub fn flag_name(param: &Param) -> String {
    param.name.replace('_', "-")
}

pub fn positionals(spec: &Spec) -> impl Iterator<Item = &'static Param> + use<> {
    spec.params().filter(|param| param.place == Place::Positional)
}

/// A parser for one command alone, because building the whole tree would cost more than a round trip to the
/// browser. Values are checked later, by the command's definition.
pub fn parser(program: &str, spec: &Spec, globals: &[Param]) -> Command {
    with_arguments(Command::new(format!("{program} {}", spec.name)), spec, false)
        .args(globals.iter().map(|param| argument(param, false)))
        .no_binary_name(true)
}

/// The tree of all commands, for help, suggestions, completions and the manual.
pub fn tree(program: &'static str) -> Command {
    let globals =
        Global::PARAMS.iter().map(|param| argument(param, true).global(true).help_heading("Global options"));
    let root = Command::new(program)
        .about(ABOUT)
        .version(crate::VERSION)
        .args(globals)
        .before_help(overview(program));
    let template = "{about}\n\n{usage-heading} {usage}\n\n{before-help}Options:\n{options}";
    with_children(root, program, "")
        .help_template(template)
        .override_usage(format!("{program} [OPTIONS] COMMAND [ARGUMENTS]"))
}

fn with_children(mut parent: Command, program: &str, prefix: &str) -> Command {
    for spec in cli_specs() {
        let Some(word) = spec.name.strip_prefix(prefix).and_then(|rest| rest.split(' ').next()) else {
            continue;
        };
        if parent.find_subcommand(word).is_some() {
            continue;
        }
        let name = format!("{prefix}{word}");
        let child = match cli_specs().find(|spec| spec.name == name) {
            Some(spec) => with_arguments(Command::new(word), spec, true)
                .about(spec.about())
                .visible_aliases(spec.alias)
                .after_help(format!("Example:\n  {program} {}", spec.example))
                .subcommand_negates_reqs(true),
            None => Command::new(word).about(format!("The `{name}` commands")),
        };
        parent = parent.subcommand(with_children(
            child.disable_help_subcommand(true),
            program,
            &format!("{name} "),
        ));
    }
    parent
}

fn with_arguments(mut command: Command, spec: &Spec, documented: bool) -> Command {
    if spec.leading_url {
        // When the URL is left out, each later value lands one slot early.
        let dashes =
            positionals(spec).find(|param| param.required || param.dashes).is_some_and(|it| it.dashes);
        command = command.arg(
            Arg::new(LEADING_URL).value_name("URL").allow_hyphen_values(dashes).help("A URL to open first"),
        );
    }
    let has_dashes = positionals(spec).any(|param| param.dashes);
    for param in spec.params().filter(|param| param.place != Place::ToolOnly) {
        let mut arg = argument(param, documented);
        if param.place == Place::Positional && spec.leading_url {
            arg = arg.required(false).allow_hyphen_values(has_dashes);
        } else if let Some(other) = param.unless.filter(|_| !param.stdin) {
            arg = arg.required(false).required_unless_present(other);
        }
        if param.stdin {
            let help = format!("Read the {} from standard input", param.name);
            command = command.arg(Arg::new(STDIN).long(STDIN).action(ArgAction::SetTrue).help(help));
            arg = arg.required(false);
        }
        command = command.arg(arg);
    }
    command.allow_negative_numbers(true).args_override_self(true)
}

fn argument(param: &Param, documented: bool) -> Arg {
    let mut arg = Arg::new(param.name);
    if param.place == Place::Positional {
        arg = arg.required(param.required).allow_hyphen_values(param.dashes);
    } else {
        arg = arg
            .long(flag_name(param))
            .short(param.short)
            .allow_hyphen_values(param.kind == Kind::Text || param.dashes);
    }
    arg = match param.kind {
        Kind::Switch if param.place == Place::Flag && documented && param.default.is_none() => {
            arg.action(ArgAction::SetTrue)
        }
        Kind::Switch if param.place == Place::Flag => {
            arg.num_args(0..=1).require_equals(true).default_missing_value("true")
        }
        Kind::Texts if param.place == Place::Positional => arg.num_args(1..),
        Kind::Texts => arg.action(ArgAction::Append),
        _ => arg,
    };
    if documented {
        arg = arg.help(param.help).default_value(param.default);
        if param.kind != Kind::Switch {
            arg = arg.value_name(flag_name(param).to_uppercase());
        }
        if !param.choices.is_empty() {
            arg = arg.value_parser(PossibleValuesParser::new(param.choices.iter().copied()));
        }
    }
    arg
}

/// The commands, grouped by task.
fn overview(program: &str) -> StyledStr {
    let styles = Styles::default();
    let (header, literal) = (styles.get_header(), styles.get_literal());
    let width = cli_specs().map(|spec| spec.name.len()).max().unwrap_or(0);
    let mut text = String::new();
    for (group, title) in Group::TITLES {
        text += &format!("{header}{title}:{header:#}\n");
        for spec in cli_specs().filter(|spec| spec.group == group) {
            text += &format!("  {literal}{:width$}{literal:#}  {}\n", spec.name, spec.about());
        }
        text += "\n";
    }
    format!("{text}`{program} help COMMAND` shows a command's arguments and an example.").into()
}
