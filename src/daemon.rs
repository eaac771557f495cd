//! The entry of `vibiumd`: the service, a browser's keeper, or a verb that is too heavy for the client.

use std::ffi::OsString;
use std::process::ExitCode;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use crate::client::{manager, print};
use crate::paths::Paths;
use crate::service::{Stream, Subject, handover};
use crate::settings::Settings;
use crate::wire::{Code, Request};
use crate::{browser, sdk, service, tools, watch};

/// `EX_CONFIG`. The unit does not restart a service that exits with it.
const BAD_SETTINGS: u8 = 78;

const HELP: &str = "The service behind `vibium`. It runs in the foreground until SIGTERM, and reloads its settings on SIGHUP.

Usage: vibiumd [--help | --version]

`vibium service --help` lists the ways to manage it.";

pub fn main() -> ExitCode {
    let words: Vec<OsString> = std::env::args_os().skip(1).collect();
    match words.first().map(|word| word.to_string_lossy()).as_deref() {
        None => serve(false),
        Some("--forked") => serve(true),
        Some(handover::FLAG) => resume(),
        Some(handover::CHECK_FLAG) => match Paths::from_env().and_then(|paths| Settings::load(&paths)) {
            Ok(_) => print_line(&handover::VERSION.to_string()),
            Err(error) => print::fail(&error.message),
        },
        Some("keep") => browser::keeper::main()
            .map_or_else(|error| print::fail(&error.to_string()), |()| ExitCode::SUCCESS),
        Some("run") if words.len() > 1 => {
            tools::main(if words[1] == "vibe-check" { "vibe-check" } else { "vibium" }, &words[2..])
        }
        Some("man-pages") if words.len() == 2 => tools::manual::man_pages(words[1].as_ref())
            .map_or_else(|error| print::fail(&error.message), |()| ExitCode::SUCCESS),
        Some("--version" | "-V") => print_line(&format!("vibiumd v{}", crate::VERSION)),
        Some("--help" | "-h") => print_line(HELP),
        Some(other) => print::fail(&format!("unknown argument {other:?}\n\n{HELP}")),
    }
}

fn print_line(text: &str) -> ExitCode {
    use std::io::Write;
    let _ = writeln!(std::io::stdout(), "{text}");
    ExitCode::SUCCESS
}

fn serve(forked: bool) -> ExitCode {
    if forked {
        // Close those of the client, since its caller may be waiting for such a pipe to end.
        // SAFETY: this program has opened nothing yet.
        drop(unsafe { crate::os::Inherited::claim_all() });
    }
    crate::os::use_one_heap();
    match crate::runtime::block_on(service::startup::run(forked, streams)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            let failure = print::fail(&error.message);
            match error.code {
                // launchd starts a job again after every exit status but 0.
                Code::InvalidSettings if manager::is_launchd_job() => ExitCode::SUCCESS,
                Code::InvalidSettings => BAD_SETTINGS.into(),
                _ => failure,
            }
        }
    }
}

fn resume() -> ExitCode {
    crate::os::use_one_heap();
    // SAFETY: this program has opened nothing yet.
    let received = unsafe { handover::Received::read(&std::env::args().skip(2).collect::<Vec<_>>()) };
    let served = received.and_then(|it| crate::runtime::block_on(service::startup::resume(it, streams)));
    served.map_or_else(|error| print::fail(&error.message), |()| ExitCode::SUCCESS)
}

fn streams(request: Request, subject: Subject, stream: Stream) -> BoxFuture<'static, ()> {
    match subject {
        Subject::Session(session) => async move { sdk::run(request, &session, stream).await }.boxed(),
        Subject::Service(service) => watch::viewer::run(request, service, stream).boxed(),
    }
}
