//! `vibium pipe`: carries a client library's lines to and from its session. The service speaks the
//! protocol, and ends the session when this process lets go of the socket.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::time::Duration;

use super::connect::Client;
use super::print;
use crate::wire::{Code, Error, Reply, Request, Result};

/// How long the process outlives a lost browser while its input is open. A library's `stop` closes the
/// input and waits for the exit, and waits five seconds in vain if that has come already.
const STOP_PATIENCE: Duration = Duration::from_secs(3);

/// Relays standard input and output until the session ends.
pub fn relay(mut client: Client, request: Request) -> Result<Reply> {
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
