//! The light client: one request and one reply, with blocking I/O and no settings file.

mod batch;
pub mod connect;
pub mod grammar;
pub mod input;
pub mod launch;
pub mod manager;
pub mod parse;
mod pipe;
pub mod print;
pub mod request;
pub mod secrecy;

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use connect::Client;
use parse::Invocation;

use crate::command::{Command, Local, People, Pooled};
use crate::paths::Paths;
use crate::wire::{Code, Error, Outcome, Reply, Request, Result};

/// The entry of the client. `program` is its name in help and errors: `vibium` or `vibe-check`.
pub fn main(program: &'static str) -> ExitCode {
    let words: Vec<OsString> = std::env::args_os().skip(1).collect();
    let invocation = match parse::parse(program, &secrecy::reveal(&words)) {
        Ok(invocation) => invocation,
        Err(exit) => return print::early_exit(&exit),
    };
    secrecy::conceal(&words, &invocation);
    let spec = invocation.spec;
    let json = invocation.wants_json();
    // A command that the client cannot run itself replaces this process with `vibiumd run`.
    let exec_service = || {
        let service = launch::service_program();
        let reason = std::process::Command::new(&service).args(["run", program]).args(&words).exec();
        Err(launch::cannot_run(&service, &reason))
    };
    let reply = run(program, invocation).transpose().unwrap_or_else(exec_service);
    print::reply(spec, json, &reply.unwrap_or_else(|error| Err(error).into()))
}

/// Runs the command, or returns `None` if `vibiumd` has to run it.
fn run(program: &str, invocation: Invocation) -> Result<Option<Reply>> {
    let verbose = invocation.global()?.verbose;
    let (command, mut request) = invocation.into_request()?;
    let started = Instant::now();
    let mut client = Client::new(Paths::from_env()?);
    let reply = match &command {
        Command::Local(Local::Version {}) => {
            let data = serde_json::json!({"name": program, "version": crate::VERSION});
            return Ok(Some(Ok(Outcome::new(format!("{program} v{}", crate::VERSION), data)).into()));
        }
        Command::Local(Local::Pipe {}) => return pipe::run(client, request).map(Some),
        Command::Local(_) | Command::People(People::Handoff { .. }) => return Ok(None),
        Command::Pooled(Pooled::DaemonStart { foreground: true }) => {
            request.owner = Some(std::process::id() as i32);
            return foreground(&mut client, request).map(Some);
        }
        Command::Pooled(command) if !command.starts_service() => client.ask_if_running(&request)?,
        _ => Some(client.ask(&request)?),
    };
    if verbose {
        print::aside(&format!(
            "session {}, socket {}, {:.1?}",
            request.session,
            client.socket().display(),
            started.elapsed()
        ));
    }
    if request.oneshot
        || matches!(command, Command::Pooled(Pooled::Stop {} | Pooled::DaemonStop {} | Pooled::Remove { .. }))
    {
        client.close();
    }
    Ok(reply)
}

/// Starts a session and blocks until it ends. This process owns the session, so killing it ends that too.
fn foreground(client: &mut Client, mut request: Request) -> Result<Reply> {
    let started = client.ask(&request)?.into_result()?;
    if started.json()["created"] != true {
        return Err(Error::new(Code::InvalidState, started.text));
    }
    print::aside(&started.text);
    request.command = "daemon status".into();
    request.args.clear();
    // While the service restarts, only the session's directory shows that the session still exists.
    let stored = Paths::from_env()?.sessions().join(&request.session);
    let mut session_exists = || match client.ask_if_running(&request) {
        Ok(Some(status)) => !status.outcome.negative,
        Ok(None) | Err(_) => stored.exists(),
    };
    while session_exists() {
        std::thread::sleep(Duration::from_millis(250));
    }
    Ok(Ok(Outcome::text("Daemon stopped.")).into())
}
