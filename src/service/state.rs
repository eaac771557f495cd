//! What the service's tasks share.

use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use futures_util::future::BoxFuture;
use serde::Serialize;
use serde_json::Value;
use tokio::sync::{RwLock, mpsc, watch};
use tokio_util::sync::CancellationToken;

use super::handover::Successor;
use super::health_address::HealthAddress;
use super::pool::Pool;
use crate::session::{Host, Session};
use crate::wire::Request;

/// A forked service waits this long for the client that forked it.
const FIRST_CLIENT: Duration = Duration::from_secs(5);

/// Speaks a front end's own protocol on a connection whose request asked for a stream.
pub type Streams = fn(Request, Subject, Stream) -> BoxFuture<'static, ()>;

/// What a stream is about.
pub enum Subject {
    /// It is leased to the stream, and ends with that.
    Session(Arc<Session>),
    /// A viewer's stream is about all sessions.
    Service(Arc<Service>),
}

/// The JSON lines of such a connection. Both ways are bounded.
pub struct Stream {
    /// A line that is not JSON arrives as `null`, for the stream's own protocol to refuse.
    pub commands: mpsc::Receiver<Value>,
    pub client: mpsc::Sender<Value>,
}

/// Whether this program came to serve by an upgrade.
#[derive(Serialize)]
#[serde(tag = "state", rename_all = "snake_case")]
pub enum Upgrade {
    None,
    /// Its sessions are being given their browsers.
    Settling,
    Done {
        /// The release that served before.
        from: String,
        /// The sessions whose pages went on running, and those that come back from their checkpoints.
        kept: Vec<String>,
        checkpointed: Vec<String>,
        /// Why the old program went on in the place of the new one.
        failure: Option<String>,
    },
}

pub struct Service {
    pub host: Arc<Host>,
    pub pool: Pool,
    pub streams: Streams,
    pub started: Instant,
    pub socket: PathBuf,
    /// Stays with no session and no client. A service that a client forked does not.
    pub stays: AtomicBool,
    /// How many are connected, or `None` before the first.
    pub clients: watch::Sender<Option<usize>>,
    /// How much of their requests has arrived but is not whole yet.
    pub unfinished_bytes: AtomicUsize,
    /// Kept so that it closes only as the service exits.
    pub last_connection: Mutex<Option<tokio::net::UnixStream>>,
    pub health: watch::Sender<HealthAddress>,
    pub stopping: CancellationToken,
    /// Each command holds it for reading, so that an upgrade can wait for those that run and hold back the rest.
    pub gate: RwLock<()>,
    /// Set before `stopping`, if the service is to hand over.
    pub successor: Mutex<Option<Successor>>,
    pub upgrade: Mutex<Upgrade>,
}

impl Service {
    pub fn new(host: Arc<Host>, socket: PathBuf, stays: bool, streams: Streams) -> Arc<Self> {
        Arc::new(Self {
            pool: Pool::new(host.clone()),
            host,
            streams,
            started: Instant::now(),
            socket,
            stays: stays.into(),
            clients: watch::Sender::new(None),
            unfinished_bytes: AtomicUsize::new(0),
            last_connection: Mutex::default(),
            health: watch::Sender::default(),
            stopping: CancellationToken::new(),
            gate: RwLock::default(),
            successor: Mutex::default(),
            upgrade: Mutex::new(Upgrade::None),
        })
    }

    pub fn is_needed(&self) -> bool {
        // Being watched keeps no service running.
        let viewers = self.host.viewers.borrow().connected;
        let awaits_client =
            self.clients.borrow().map_or(self.started.elapsed() < FIRST_CLIENT, |clients| clients > viewers);
        awaits_client || self.stays.load(Ordering::Relaxed) || !self.pool.sessions().is_empty()
    }
}
