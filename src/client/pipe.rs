//! `vibium pipe`: carries a client library's lines to and from its session. The service speaks the
//! protocol, and ends the session when this process lets go of the socket.

use std::fs::File;
use std::io::{self, BufRead, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Value, json};

use super::connect::Client;
use super::print;
use crate::command::PipeOptions;
use crate::wire::{Code, Error, LaunchRequest, Reply, Request, Result};

/// How long the process outlives a lost browser while its input is open. A library's `stop` closes the
/// input and waits for the exit, and waits five seconds in vain if that has come already.
const STOP_PATIENCE: Duration = Duration::from_secs(3);

pub fn run(client: Client, mut request: Request) -> Result<Reply> {
    let options = PipeOptions::parse(&request.args)?;
    if options.no_browser {
        // An error here means that the library has gone.
        let _ = serve_without_browser();
        return Ok(Reply::default());
    }
    add_options(&mut request.launch, options)?;
    // An older service would pass over the capabilities, but refuses an argument that it does not know.
    request.args.retain(|name, _| name == "connect_caps");
    relay(client, request)
}

fn add_options(launch: &mut LaunchRequest, options: PipeOptions) -> Result<()> {
    if let Some(flags) = options.browser_arg {
        if launch.is_firefox() {
            return Err(Error::new(
                Code::Unsupported,
                "--browser-arg is for Chrome; Firefox takes firefox_prefs",
            ));
        }
        let added = shlex::try_join(flags.iter().map(String::as_str))
            .map_err(|reason| Error::invalid(format!("invalid --browser-arg: {reason}")))?;
        launch.chrome_args = Some(format!("{} {added}", launch.chrome_args.take().unwrap_or_default()));
    }
    if let Some(text) = options.connect_caps {
        // The parser's own message could quote a key.
        let invalid = |_| Error::invalid("invalid --connect-caps: use a JSON object");
        launch.connect_caps = Some(serde_json::from_str(&text).map_err(invalid)?);
    }
    Ok(())
}

/// Speaks the protocol with no session, until standard input ends. Only `browser.stop` succeeds.
fn serve_without_browser() -> io::Result<()> {
    let send = |message: Value| writeln!(io::stdout(), "{message}");
    send(json!({"method": "vibium:lifecycle.ready", "params": {"version": crate::VERSION}}))?;
    for line in io::stdin().lock().lines() {
        let command: Value = line?.parse().unwrap_or_default();
        let id = &command["id"];
        send(if command["method"] == "vibium:browser.stop" {
            json!({"id": id, "type": "success", "result": {}})
        } else {
            let message = "this needs a browser, and the pipe was started with --no-browser";
            json!({"id": id, "type": "error", "error": "error", "message": message})
        })?;
    }
    Ok(())
}

/// Relays standard input and output until the session ends.
fn relay(mut client: Client, request: Request) -> Result<Reply> {
    static INPUT_ENDED: AtomicBool = AtomicBool::new(false);
    let lost =
        || Error::new(Code::SessionEnded, "the browser is gone: it crashed, or its session was stopped");
    let reply = client.ask(&Request { stream: true, oneshot: false, ..request })?;
    reply.notices.iter().for_each(|notice| print::aside(&format!("Notice: {}", notice.message)));
    reply.into_result()?;
    let (socket, buffered) = client.into_stream().ok_or_else(lost)?;
    let upstream = socket.try_clone().map_err(|reason| Error::new(Code::Internal, reason.to_string()))?;
    let (is_reading, input) = mpsc::channel::<()>();
    std::thread::spawn(move || {
        INPUT_ENDED.store(copy(io::stdin().lock(), &upstream).is_ok(), Ordering::SeqCst);
        let _ = upstream.shutdown(Shutdown::Write);
        let _ = copy(io::stdin().lock(), io::sink());
        drop(is_reading);
    });
    let copied = copy(buffered.as_slice().chain(&socket), io::stdout().lock());
    let output_closed = copied.is_err_and(|error| error.kind() == ErrorKind::BrokenPipe);
    if output_closed || INPUT_ENDED.load(Ordering::SeqCst) {
        return Ok(Reply::default());
    }
    // The end of the output fails the library's calls at once.
    if let Ok(nothing) = File::options().write(true).open("/dev/null") {
        let _ = nix::unistd::dup2_stdout(nothing);
    }
    let _ = input.recv_timeout(STOP_PATIENCE);
    Err(lost())
}

/// Copies without `io::copy`, which may splice and then holds a pipe's lock while it waits for more.
fn copy(mut from: impl Read, mut to: impl Write) -> io::Result<()> {
    let mut chunk = vec![0; 64 << 10];
    loop {
        match from.read(&mut chunk) {
            Ok(0) => return Ok(()),
            Ok(length) => to.write_all(&chunk[..length]).and_then(|()| to.flush())?,
            Err(error) if error.kind() == ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
    }
}
