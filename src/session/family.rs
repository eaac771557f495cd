//! Between a session and those that have joined it or fork it.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Weak};
use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::timeout;

use super::handle::Session;
use super::lifecycle::{BrowserStatus, State};
use super::readiness::Need;
use super::status::Order;
use crate::model::SessionEvent;
use crate::persist::{Login, Snapshot, StorageTracker};
use crate::sync::Locked;
use crate::wire::{Code, Error, LaunchRequest, NoticeKind, Request, Result};

/// How long a session waits for those that have joined it to save their tabs and close them.
const GUEST_PATIENCE: Duration = Duration::from_secs(12);

impl Session {
    /// The sessions that have joined this one, and have not ended.
    pub(super) fn guests(&self) -> Vec<Arc<Self>> {
        let mut guests = self.guests.locked();
        guests.retain(|guest| guest.upgrade().is_some_and(|guest| !guest.is_finished()));
        guests.iter().filter_map(Weak::upgrade).collect()
    }

    /// For a command that would close the guests' tabs.
    pub(super) fn check_no_guest_is_taken_over(&self) -> Result<()> {
        self.guests().iter().find(|guest| guest.is_taken_over()).map_or(Ok(()), |guest| {
            let message = format!("a person has session {:?}, which has joined this one", guest.name);
            Err(Error::new(Code::TakenOver, message))
        })
    }

    pub(super) fn has_guests_awake(&self) -> bool {
        self.guests().iter().any(|guest| !matches!(guest.state(), State::Asleep | State::Failed))
    }

    /// Whether the session that it joined has ended.
    pub fn is_orphaned(&self) -> bool {
        self.terms.joined.as_ref().is_some_and(|host| host.ordered() >= Order::End)
    }

    /// Whether it has joined `other`, or the same session as `other` has.
    pub fn has_login_of(&self, other: &str) -> bool {
        let Some(host) = &self.terms.joined else { return false };
        host.name == other
            || self.terms.joined_through.as_deref() == Some(other)
            || host.guests().iter().any(|guest| guest.name == other)
    }

    pub(super) fn admit(&self, guest: &Arc<Self>) {
        self.guests.locked().push(Arc::downgrade(guest));
        self.was_joined.store(true, Relaxed);
    }

    /// A guest may have left an HTTP login behind, or wake in the middle of a reset. A new browser has neither.
    pub(super) fn has_had_guests(&self) -> bool {
        self.was_joined.load(Relaxed)
    }

    pub(super) fn orphaned_error(&self) -> Error {
        let (name, host) = (&self.name, self.terms.kind.join.as_deref().unwrap_or_default());
        Error::new(
            Code::SessionEnded,
            format!("session {host:?} was stopped, and {name:?}, which had joined it, ended with it"),
        )
    }

    /// Wakes this session for another's sake, and gives its browser. It keeps its own launch options.
    pub(super) async fn lend(
        &self,
        theirs: &LaunchRequest,
        patience: Duration,
    ) -> Result<(StorageTracker, BrowserStatus)> {
        let launch = LaunchRequest { env: theirs.env.clone(), ..LaunchRequest::default() };
        let _in_flight = self.usage.begin();
        let storage = self.ready(&launch, patience, Need::Browser).await?;
        let browser = self.status.borrow().lifecycle.browser().cloned();
        Ok((storage, browser.ok_or(crate::bidi::Error::Closed)?))
    }

    /// The login as it is now, for a fork.
    pub async fn copy_login(&self, request: &Request) -> Result<Login> {
        let (storage, _) = self.lend(&request.launch, request.timeout()).await?;
        let copy = async {
            let guests: Vec<_> = self.guests().iter().filter_map(|guest| guest.work()).collect();
            join_all(guests.iter().map(StorageTracker::snapshot)).await;
            let copied = timeout(request.timeout(), storage.copy_login()).await;
            copied.map_err(|_| Error::new(Code::Timeout, "timeout reading its storage"))?
        };
        self.while_running(&storage, copy).await
    }

    /// Gives a new session its first state. Call it before its task can have run.
    pub fn begin_with(&self, login: Login, launch: &LaunchRequest) {
        login.losses.into_iter().for_each(|loss| self.notify(NoticeKind::Truncated, loss));
        self.checkpointer.seed(launch.clone(), login.snapshot);
    }

    /// Has the guests save their tabs and close them, before this session's browser goes.
    pub(super) async fn dismiss_guests(&self) {
        let guests = self.guests();
        guests.iter().filter(|guest| guest.has_browser()).for_each(|guest| guest.order(Order::Sleep));
        await_closed(&guests).await;
    }

    /// Closes the guests' tabs for good: their pages could write into what a reset has cleared.
    pub(super) async fn reset_guests(&self) {
        let guests = self.guests();
        for guest in &guests {
            let last = guest.checkpointer.lock().await;
            if guest.ordered() >= Order::End {
                continue;
            }
            guest.wipe();
            let _ = guest.network.clear().await;
            let launch = guest.status.borrow().launch.clone();
            guest.checkpointer.save(last, launch, Snapshot::default()).await;
            guest.log.append(SessionEvent::Reset);
            guest.notify(
                NoticeKind::Recovery,
                format!("session {:?} was reset, and this one with it", self.name),
            );
        }
        await_closed(&guests).await;
    }

    /// Deletes what the guests have stored. Each stays listed until its next command has told why it ends.
    pub(super) async fn orphan_guests(&self) {
        for guest in self.guests() {
            if guest.terms.is_leased {
                guest.order(Order::End);
            }
            let _ = guest.checkpointer.on_disk(|store| store.remove()).await;
        }
    }

    fn has_browser(&self) -> bool {
        self.status.borrow().lifecycle.browser().is_some()
    }
}

/// A guest that a command has woken again at once has been ordered nothing.
async fn await_closed(guests: &[Arc<Session>]) {
    let closed = guests.iter().map(|guest| {
        guest.until(|status| status.lifecycle.browser().is_none() || status.order == Order::None)
    });
    let _ = timeout(GUEST_PATIENCE, join_all(closed)).await;
}
