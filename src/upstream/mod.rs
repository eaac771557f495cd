//! Connections to the service for the async front ends: one for each call in flight, kept for the next.

mod offline;
mod stream;

use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::sync::{Arc, Mutex};

use tokio::sync::mpsc;

pub use self::offline::without_starting;
pub use self::stream::ServiceStream;
use crate::client::connect::Client;
use crate::command::Pooled;
use crate::paths::Paths;
use crate::sync::Locked;
use crate::wire::{Code, Error, Progress, Reply, Request, Result};

pub struct Upstream {
    paths: Paths,
    idle: Mutex<Vec<Client>>,
}

enum Flight {
    Unsent,
    Sent(UnixStream),
    Over,
}

/// Hangs up on a call that is still in flight, which makes the service cancel it.
struct HangUp(Arc<Mutex<Flight>>);

impl Drop for HangUp {
    fn drop(&mut self) {
        if let Flight::Sent(stream) = std::mem::replace(&mut *self.0.locked(), Flight::Over) {
            let _ = stream.shutdown(Shutdown::Both);
        }
    }
}

impl Upstream {
    pub fn new(paths: Paths) -> Self {
        Self { paths, idle: Mutex::default() }
    }

    /// Dropping the future cancels the command. `progress` gets what the service tells while that waits.
    pub async fn ask(&self, request: Request, progress: mpsc::UnboundedSender<Progress>) -> Result<Reply> {
        let mut client = self.client();
        client.on_progress = Box::new(move |message| _ = progress.send(message));
        let (reply, client) = Self::send(client, request).await?;
        self.idle.locked().push(client);
        Ok(reply)
    }

    /// The reply, and the client that carried it. After a request for a stream, that is the stream.
    pub async fn exchange(&self, request: Request) -> Result<(Reply, Client)> {
        Self::send(self.client(), request).await
    }

    fn client(&self) -> Client {
        self.idle.locked().pop().unwrap_or_else(|| Client::new(self.paths.clone()))
    }

    async fn send(mut client: Client, request: Request) -> Result<(Reply, Client)> {
        let guard = HangUp(Arc::new(Mutex::new(Flight::Unsent)));
        let flight = guard.0.clone();
        let watch = move |stream: &UnixStream| match &mut *flight.locked() {
            Flight::Over => Err(cancelled()),
            flight => stream.try_clone().map(|stream| *flight = Flight::Sent(stream)).map_err(internal),
        };
        let (reply, client) = on_thread(move || (client.ask_watched(&request, watch), client)).await?;
        *guard.0.locked() = Flight::Over;
        Ok((reply?, client))
    }

    pub async fn ask_without_starting(&self, request: Request, command: Pooled) -> Result<Reply> {
        let paths = self.paths.clone();
        on_thread(move || without_starting(&paths, &request, &command)).await?
    }
}

/// The stream that `request` asks for, or `None` if no service runs. It starts none.
pub async fn stream_if_running(paths: Paths, request: Request) -> Result<Option<ServiceStream>> {
    let mut client = Client::new(paths);
    let (reply, client) = on_thread(move || (client.ask_if_running(&request), client)).await?;
    reply?.map(|reply| reply.into_result().and_then(|_| ServiceStream::of(client))).transpose()
}

pub fn cancelled() -> Error {
    Error::new(Code::InvalidState, "the call was cancelled")
}

/// Not on the runtime's few blocking threads, which a handful of long waits would use up.
async fn on_thread<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    let (sender, receiver) = tokio::sync::oneshot::channel();
    std::thread::Builder::new().spawn(move || _ = sender.send(work())).map_err(internal)?;
    receiver.await.map_err(internal)
}

fn internal(reason: impl std::fmt::Display) -> Error {
    Error::new(Code::Internal, format!("cannot ask the service: {reason}"))
}
