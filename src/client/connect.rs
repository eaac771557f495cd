//! Finds the service, starting it if need be, and exchanges a request for a reply.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::os::unix::fs::MetadataExt;
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::{launch, manager, print};
use crate::lock;
use crate::paths::Paths;
use crate::wire::frame::{self, MAX_REQUEST};
use crate::wire::{Code, Error, Progress, Reply, Request, Result};

/// How long to keep reconnecting while services exit before they accept the request.
const RECONNECT_TIMEOUT: Duration = Duration::from_secs(40);

/// After this long without a reply, the client asks the service for its status. The service counts as
/// frozen if that takes as long again.
const REPLY_TIMEOUT: Duration = Duration::from_secs(10);

/// How long past a command's own timeouts to wait, in case a live service fails to end the command.
const OVERDUE_MARGIN: Duration = Duration::from_secs(90);

/// A command that no service has. Its refusal is the cheapest answer that every version gives.
const GREETING: &str = "hello";

pub struct Client {
    paths: Paths,
    socket: PathBuf,
    stream: Option<BufReader<UnixStream>>,
    /// Whether to wait for the service to answer on a new connection before a request goes out. Linux resets a
    /// socket that is closed with the request unread; macOS just ends it, as if the command had been cut short.
    greets: bool,
    /// Gets what the service has to tell while a command waits.
    pub on_progress: Box<dyn Fn(Progress) + Send>,
}

impl Client {
    pub fn new(paths: Paths) -> Self {
        let on_progress = Box::new(|progress| {
            if let Progress::Message(message) = progress {
                print::aside(&format!("Notice: {message}"));
            }
        });
        Self { paths, socket: PathBuf::new(), stream: None, greets: cfg!(target_os = "macos"), on_progress }
    }

    /// The socket that was last tried.
    pub fn socket(&self) -> &Path {
        &self.socket
    }

    pub fn ask(&mut self, request: &Request) -> Result<Reply> {
        self.ask_watched(request, |_| Ok(()))
    }

    /// Like [`Self::ask`], but calls `on_connect` with each connection before the request goes out on it,
    /// and stops if that fails. Shutting the connection down from another thread cancels the command.
    pub fn ask_watched(
        &mut self,
        request: &Request,
        mut on_connect: impl FnMut(&UnixStream) -> Result<()>,
    ) -> Result<Reply> {
        let line = encode(request)?;
        let started = Instant::now();
        while started.elapsed() < RECONNECT_TIMEOUT {
            let is_new = self.stream.is_none();
            if !self.connect()? {
                launch::start_service(&self.paths, request.command == "service start")?;
                continue;
            }
            if let Some(stream) = &self.stream {
                on_connect(stream.get_ref())?;
            }
            if let Some(reply) = self.deliver(&line, request, is_new)? {
                return Ok(reply);
            }
        }
        let message = "the service does not stay up; see `vibium service logs` and `vibium doctor`";
        Err(Error::new(Code::ServiceUnavailable, message))
    }

    /// Sends the request only if a service runs, and else returns `None`. It never starts one, not even
    /// through a socket unit.
    pub fn ask_if_running(&mut self, request: &Request) -> Result<Option<Reply>> {
        let is_unit_inactive = || {
            let manager = manager::installed(&self.paths);
            manager.is_some_and(|manager| !lock::is_held(&self.paths) && !manager.is_active())
        };
        let is_new = self.stream.is_none();
        if is_unit_inactive() || !self.connect()? {
            return Ok(None);
        }
        self.deliver(&encode(request)?, request, is_new)
    }

    /// Closes the connection and waits until the service has closed its end. If this was the last client,
    /// the service has exited by then.
    pub fn close(self) {
        if let Some(mut stream) = self.stream
            && stream.get_ref().shutdown(std::net::Shutdown::Write).is_ok()
        {
            let _ = stream.read(&mut [0]);
        }
    }

    /// Hands over the connection after a stream request, with the bytes that were already read from it.
    pub fn into_stream(self) -> Option<(UnixStream, Vec<u8>)> {
        let stream = self.stream?;
        stream.get_ref().set_read_timeout(None).ok()?;
        let buffered = stream.buffer().to_vec();
        Some((stream.into_inner(), buffered))
    }

    /// Connects, and returns whether a service listens. The socket in the lock file is tried first, because
    /// the service may have been started with another runtime directory, or with none.
    fn connect(&mut self) -> Result<bool> {
        if self.stream.is_some() {
            return Ok(true);
        }
        let recorded = lock::holder(&self.paths).map(|holder| holder.socket);
        for socket in recorded.into_iter().chain(std::iter::once_with(|| self.paths.socket())) {
            self.socket = socket;
            let unavailable = |reason: String| {
                Error::new(Code::ServiceUnavailable, format!("{} {reason}", self.socket.display()))
            };
            match UnixStream::connect(&self.socket) {
                Ok(stream) if is_own_service(&stream, &self.socket) => {
                    self.stream = Some(BufReader::with_capacity(64 << 10, stream));
                    return Ok(true);
                }
                Ok(_) => {
                    return Err(unavailable("is served by another user, so nothing was sent to it".into()));
                }
                Err(error)
                    if matches!(
                        error.kind(),
                        ErrorKind::NotFound | ErrorKind::ConnectionRefused | ErrorKind::NotADirectory
                    ) => {}
                Err(error) if error.kind() == ErrorKind::PermissionDenied => {
                    let advice = "if this runs in a sandbox, allow it that socket, or set VIBIUM_HOME to a directory that it may use";
                    return Err(unavailable(format!(
                        "is a socket that may not be opened: {error}; {advice}"
                    )));
                }
                Err(error) => return Err(unavailable(format!("cannot be connected to: {error}"))),
            }
        }
        Ok(false)
    }

    /// Whether the service is not frozen. One that refuses the connection counts as responsive: it is
    /// shutting down, and will end the commands that it has.
    fn is_service_responsive(&self, waiting: &Request) -> bool {
        let status = Request::service_status();
        waiting.command != status.command
            && waiting.command != GREETING
            && !Self::new(self.paths.clone())
                .ask_if_running(&status)
                .is_err_and(|error| error.code == Code::Timeout)
    }

    /// [`Self::exchange`], after the greeting if a connection that `is_new` needs one.
    fn deliver(&mut self, line: &[u8], request: &Request, is_new: bool) -> Result<Option<Reply>> {
        if self.greets && is_new {
            let greeting = Request { command: GREETING.into(), ..Request::service_status() };
            match self.exchange(&encode(&greeting)?, &greeting) {
                Ok(Some(Reply { error: Some(error), .. })) if error.code == Code::VersionMismatch => {}
                Err(error) if error.code == Code::Crashed => return Ok(None),
                // Such as the reason why the service could not start.
                other => return other,
            }
        }
        self.exchange(line, request)
    }

    /// Sends the request and reads its reply. Returns `None` if the service went away without having
    /// accepted it, so that it is safe to send again.
    fn exchange(&mut self, line: &[u8], request: &Request) -> Result<Option<Reply>> {
        let Some(mut stream) = self.stream.take() else { return Ok(None) };
        let _ = stream.get_ref().set_read_timeout(Some(REPLY_TIMEOUT));
        let sent = stream.get_mut().write_all(line).is_ok();
        let started = Instant::now();
        while let Some(reply) = self.read_reply(&mut stream, request, sent, started)? {
            match reply.progress {
                Some(message) => (self.on_progress)(message),
                None if reply.leaving => break,
                None => {
                    self.stream = Some(stream);
                    return Ok(Some(with_upgrade_advice(reply)));
                }
            }
        }
        Ok(None)
    }

    fn read_reply(
        &self,
        stream: &mut BufReader<UnixStream>,
        request: &Request,
        sent: bool,
        started: Instant,
    ) -> Result<Option<Reply>> {
        let mut answer = Vec::new();
        let read = loop {
            match stream.read_until(b'\n', &mut answer) {
                Err(error)
                    if error.kind() == ErrorKind::WouldBlock
                        && !is_overdue(request, started)
                        && self.is_service_responsive(request) => {}
                read => break read,
            }
        };
        match read {
            _ if answer.ends_with(b"\n") => {}
            // On Linux, a Unix socket is reset only when it is closed with data unread.
            Err(error) if error.kind() == ErrorKind::ConnectionReset => return Ok(None),
            _ if !sent => return Ok(None),
            Err(error) if error.kind() == ErrorKind::WouldBlock => {
                return Err(Error::new(
                    Code::Timeout,
                    "the service does not answer; try `vibium service restart`",
                ));
            }
            _ => {
                let message = "the service went away during the command, which may or may not have taken effect and is \
                    not repeated; the next command brings the service and the session back";
                return Err(Error::new(Code::Crashed, message));
            }
        }
        serde_json::from_slice(&answer).map(Some).map_err(|_| {
            Error::new(
                Code::VersionMismatch,
                "the service's answer makes no sense to this client; run `vibium service upgrade`",
            )
        })
    }
}

/// The system names whoever began to listen, and launchd does that as root for the user's agent. So root
/// counts too, but only in a directory of this user's.
fn is_own_service(stream: &UnixStream, socket: &Path) -> bool {
    let me = nix::unistd::geteuid().as_raw();
    let is_in_own_dir = || socket.parent().is_some_and(|dir| dir.metadata().is_ok_and(|it| it.uid() == me));
    crate::os::peer_uid(stream).is_ok_and(|peer| peer == me || peer == 0 && is_in_own_dir())
}

/// A service from before `service upgrade` cannot name it.
fn with_upgrade_advice(mut reply: Reply) -> Reply {
    if let Some(error) = reply.error.as_mut().filter(|error| error.code == Code::VersionMismatch) {
        error.message = error.message.replace("service restart` starts", "service upgrade` moves it to");
    }
    reply
}

fn encode(request: &Request) -> Result<Vec<u8>> {
    let line = frame::encode(request)?;
    if line.len() > MAX_REQUEST { Err(frame::too_long(MAX_REQUEST)) } else { Ok(line) }
}

/// Whether the reply is overdue. A command may use its timeout three times: for its turn, for a browser,
/// and for the page.
fn is_overdue(request: &Request, started: Instant) -> bool {
    !matches!(request.command.as_str(), "sleep" | "batch")
        && started.elapsed() > request.timeout() * 3 + OVERDUE_MARGIN
}

#[cfg(test)]
mod tests {
    use std::os::unix::net::UnixListener;

    use super::*;

    /// Asks for `url` as on macOS. The service gives each connection one list of replies, then reads a further
    /// request and hangs up, so that the client sees no reset. Also returns the commands that were sent.
    fn ask_as_on_macos(connections: Vec<Vec<Reply>>) -> (Result<Reply>, Vec<String>) {
        let dir = tempfile::tempdir_in("/tmp").unwrap();
        let mut paths = Paths::from_env().unwrap().with_state_in(dir.path());
        paths.separate = Some(dir.path().into());
        std::fs::create_dir(dir.path().join("run")).unwrap();
        let listener = UnixListener::bind(paths.socket()).unwrap();
        let service = std::thread::spawn(move || {
            let mut commands = Vec::new();
            for replies in connections {
                let (stream, mut replies) = (listener.accept().unwrap().0, replies.into_iter());
                for line in BufReader::new(&stream).lines() {
                    commands.push(serde_json::from_str::<Request>(&line.unwrap()).unwrap().command);
                    let Some(reply) = replies.next() else { break };
                    (&stream).write_all(&frame::encode(&reply).unwrap()).unwrap();
                }
            }
            commands
        });
        let request = Request { command: "url".into(), ..Request::service_status() };
        let reply = Client { greets: true, ..Client::new(paths) }.ask(&request);
        (reply, service.join().unwrap())
    }

    fn refusal() -> Reply {
        Err(Error::unknown_to_service(GREETING)).into()
    }

    #[test]
    fn a_command_waits_for_the_next_service_if_one_leaves_without_a_word() {
        let (reply, sent) = ask_as_on_macos(vec![vec![], vec![refusal(), Reply::default()]]);
        assert_eq!(reply.unwrap(), Reply::default());
        assert_eq!(sent, [GREETING, GREETING, "url"]);
    }

    #[test]
    fn a_command_that_may_have_run_is_not_sent_again() {
        let (reply, sent) = ask_as_on_macos(vec![vec![refusal()]]);
        assert_eq!(reply.unwrap_err().code, Code::Crashed);
        assert_eq!(sent, [GREETING, "url"]);
    }

    #[test]
    fn the_reason_why_the_service_did_not_start_is_passed_on() {
        let failure = Reply::from(Err(Error::new(Code::InvalidSettings, "unknown setting")));
        let (reply, sent) = ask_as_on_macos(vec![vec![failure.clone()]]);
        assert_eq!(reply.unwrap(), failure);
        assert_eq!(sent, [GREETING]);
    }
}
