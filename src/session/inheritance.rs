//! What a session gets from the service that ran before an upgrade.

use std::sync::Arc;

use tokio::sync::oneshot;
use tokio_util::sync::CancellationToken;

use super::lifecycle::BrowserStatus;
use super::seats::Seat;
use super::spare::Warm;
use crate::browser::Portable;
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
    pub resumption: Resumption,
}

/// What remains to be done with pages that have gone on running.
pub struct Resumption {
    pub frozen: FrozenWorkspace,
    pub deferral: Option<Deferral>,
}

/// A browser's events stay deferred until the last clone is gone, so that each of its sessions is ready for them.
#[derive(Clone)]
pub struct Deferral(Arc<Deferred>);

struct Deferred {
    browser: Portable,
    released: CancellationToken,
}

impl Deferral {
    pub fn new(browser: Portable) -> Self {
        Self(Arc::new(Deferred { browser, released: CancellationToken::new() }))
    }

    /// Returns when the other sessions are ready too, and the events have been let through.
    pub async fn end(self) {
        let released = self.0.released.clone();
        drop(self);
        released.cancelled().await;
    }
}

impl Drop for Deferred {
    fn drop(&mut self) {
        self.browser.release(self.released.clone().drop_guard());
    }
}

/// What keeps the browser there for the session.
pub enum Hold {
    Own(Box<Warm>),
    Seat(Seat),
    /// The session that it has joined.
    Host,
}
