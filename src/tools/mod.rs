//! The client's verbs that need the settings or the service's code, and so run in `vibiumd`.

mod config;
mod doctor;
mod install;
mod locations;
pub mod manual;
mod ready;
mod secret;
mod service_verbs;
mod skill;
mod units;
mod upgrade;

use std::ffi::OsString;
use std::process::ExitCode;

use crate::client::parse::{self, Invocation};
use crate::client::print;
use crate::command::{Command, Local};
use crate::paths::{Paths, env};
use crate::runtime::block_on;
use crate::sdk::serve;
use crate::upstream::without_starting;
use crate::watch;
use crate::wire::{Error, LaunchRequest, Reply, Result};

/// The entry of `vibiumd run`. `words` is the command line that the client was given.
pub fn main(program: &'static str, words: &[OsString]) -> ExitCode {
    match parse::parse(program, &crate::client::secrecy::reveal(words)) {
        Err(exit) => print::early_exit(&exit),
        Ok(invocation) => {
            let spec = invocation.spec;
            let json = invocation.wants_json();
            print::reply(spec, json, &run(program, invocation).unwrap_or_else(|error| Err(error).into()))
        }
    }
}

fn run(program: &'static str, invocation: Invocation) -> Result<Reply> {
    let paths = Paths::from_env()?;
    let as_json = invocation.wants_json();
    let names_session = invocation.global()?.session.or_else(|| env("VIBIUM_SESSION")).is_some();
    let (command, request) = invocation.into_request()?;
    let outcome = match command {
        Command::Pooled(command) => return without_starting(&paths, &request, &command),
        Command::People(_) => return block_on(watch::hand_off_on_terminal(paths, request)),
        Command::Local(Local::Watch { name, no_open, port }) => {
            let first = name.or_else(|| names_session.then(|| request.session.clone()));
            block_on(watch::run(paths, request, first, port, !no_open, as_json))
        }
        Command::Local(Local::ServiceStop {}) => service_verbs::stop(&paths),
        Command::Local(Local::ServiceRestart {}) => service_verbs::restart(&paths, request),
        Command::Local(Local::ServiceUpgrade { program }) => upgrade::run(&paths, request, program),
        Command::Local(Local::ServiceLogs { lines, follow }) => service_verbs::logs(&paths, lines, follow),
        Command::Local(Local::ServiceInstall {}) => units::install(&paths),
        Command::Local(Local::ServiceUninstall {}) => units::uninstall(&paths),
        Command::Local(Local::Doctor { fix }) => block_on(doctor::run(&paths, request, fix)),
        Command::Local(Local::Codegen { input, language, output }) => {
            block_on(crate::codegen::run(&input, language.as_deref(), output.as_deref()))
        }
        Command::Local(Local::Serve { port }) => block_on(serve::run(paths, request, port, as_json)),
        Command::Local(Local::Install { chromedriver, force }) => {
            install::install(&paths, &request, chromedriver, force)
        }
        Command::Local(Local::Ready {}) => Ok(ready::run(&paths, &request.launch)),
        Command::Local(Local::ReadyBrowser { name }) => {
            let engine = name.or(request.launch.engine);
            Ok(ready::run(&paths, &LaunchRequest { engine, ..request.launch }))
        }
        Command::Local(Local::Setup { part }) => install::setup(&paths, &request, part.as_deref()),
        Command::Local(Local::IsInstalled {}) => install::is_installed(&paths, &request.launch),
        Command::Local(Local::Paths {}) => locations::paths(&paths, &request.launch),
        Command::Local(Local::Config {}) => config::show(&paths),
        Command::Local(Local::SecretSet { name, origin, totp }) => secret::set(&paths, &name, &origin, totp),
        Command::Local(Local::SecretList {}) => crate::secrets::Store::of(&paths).listing(),
        Command::Local(Local::SecretRemove { name }) => secret::remove(&paths, &name),
        Command::Local(Local::Completion { shell }) => manual::completion(program, &shell),
        Command::Local(Local::Mcp {}) => block_on(crate::mcp::run(paths, request, names_session)),
        Command::Local(Local::AddSkill { name: _only_skill, stdout }) => skill::add(&paths, stdout),
        Command::Local(Local::Version {} | Local::Pipe {} | Local::More { .. })
        | Command::Whole(_)
        | Command::Record(_)
        | Command::Page(_) => Err(Error::invalid("this command is the client's own")),
    };
    Ok(outcome.into())
}
