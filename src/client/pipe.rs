//! `vibium pipe`: carries a client library's lines to and from its session. The service speaks the
//! protocol, and ends the session when this process lets go of the socket.

use std::io::{self, ErrorKind, Read, Write};
use std::net::Shutdown;
use std::sync::atomic::{AtomicBool, Ordering};

use super::connect::Client;
use super::print;
use crate::wire::{Code, Error, Reply, Request, Result};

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
    std::thread::spawn(move || {
        INPUT_ENDED.store(copy(io::stdin().lock(), &upstream).is_ok(), Ordering::SeqCst);
        let _ = upstream.shutdown(Shutdown::Write);
    });
    let copied = copy(buffered.as_slice().chain(&socket), io::stdout().lock());
    let output_closed = copied.is_err_and(|error| error.kind() == ErrorKind::BrokenPipe);
    if output_closed || INPUT_ENDED.load(Ordering::SeqCst) { Ok(Reply::default()) } else { Err(lost()) }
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
