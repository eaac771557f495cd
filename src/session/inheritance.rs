//! What a session gets from the service that ran before an upgrade.

use tokio::sync::oneshot;

use super::lifecycle::BrowserStatus;
use super::seats::Seat;
use super::spare::Warm;
use crate::driver::FrozenWorkspace;
use crate::persist::StorageTracker;

pub enum Inheritance {
    /// It is being taken up. If that fails, the sender is dropped.
    Browser(oneshot::Receiver<Inherited>),
    /// Those that it had in an attached browser.
    Tabs(Box<FrozenWorkspace>),
}

/// A session's place in a browser that has gone on running.
pub struct Inherited {
    pub hold: Hold,
    pub storage: StorageTracker,
    pub status: BrowserStatus,
    pub frozen: FrozenWorkspace,
}

/// What keeps the browser there for the session.
pub enum Hold {
    Own(Box<Warm>),
    Seat(Seat),
    /// The session that it has joined.
    Host,
}
