//! A session as the service, its commands and its own task share it.

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, SystemTime};

use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use super::checkpointer::Checkpointer;
use super::host::Host;
use super::inheritance::Inheritance;
use super::lifecycle::{Change, Lifecycle, State};
use super::queue::Queue;
use super::status::{Handoff, Order, Status};
use super::takeover::Takeover;
use super::usage::Usage;
use crate::browser::Pids;
use crate::events::EventLog;
use crate::model::SessionEvent;
use crate::network::Network;
use crate::os::Identity;
use crate::persist::{StorageTracker, Store};
use crate::record::Recorder;
use crate::wire::{Code, Error, Kind, Notice, NoticeKind, Result};

/// What makes a session other than an ordinary one.
#[derive(Clone, Default)]
pub struct Terms {
    /// The session ends with this process.
    pub owner: Option<Identity>,
    /// It ends with one connection, so it never sleeps, and nothing would come back to a checkpoint.
    pub is_leased: bool,
    pub persist: bool,
    pub kind: Kind,
    /// The session that `kind` says it has joined.
    pub joined: Option<Arc<Session>>,
    /// The session that it asked to join, which may itself have joined that one.
    pub joined_through: Option<String>,
    /// The allowed domains of the session that it is a fork of, which bind it too.
    pub inherited_fence: Option<String>,
}

pub struct Session {
    pub name: String,
    pub terms: Terms,
    pub store: Store,
    pub log: EventLog,
    pub(super) recorder: Recorder,
    pub(super) network: Network,
    pub(super) host: Arc<Host>,
    pub(super) status: watch::Sender<Status>,
    pub(super) queue: Queue,
    pub(super) checkpointer: Checkpointer,
    pub(super) usage: Usage,
    pub(super) takeover: Takeover,
    pub(super) handoff: watch::Sender<Option<Handoff>>,
    /// The sessions that have joined this one.
    pub(super) guests: Mutex<Vec<Weak<Session>>>,
    /// Any has, ever.
    pub(super) was_joined: AtomicBool,
    pub(super) inheritance: Mutex<Option<Inheritance>>,
    /// Cancelled when the session's task ends, even by a panic.
    pub(super) task_ended: CancellationToken,
}

/// A session as `sessions` and the health checks see it.
pub struct Summary {
    pub state: State,
    pub pids: Option<Pids>,
    pub pages: usize,
    pub headless: bool,
    /// Its browser is late with an answer.
    pub is_late: bool,
    /// Its browser crashed, and could not be launched again.
    pub is_failing: bool,
    /// Zero while a command runs.
    pub idle: Duration,
    pub idle_timeout: Option<Duration>,
    /// Means something only while it has no browser.
    pub asleep_for: Duration,
}

impl Session {
    pub(super) fn new(host: &Arc<Host>, name: &str, terms: Terms, last_awake: SystemTime) -> Self {
        let (store, log) = (Store::open(&host.paths, name, terms.persist), EventLog::default());
        Self {
            name: name.into(),
            checkpointer: Checkpointer::new(
                name,
                terms.owner.clone(),
                terms.kind.clone(),
                store.clone(),
                log.clone(),
            ),
            recorder: Recorder::new(store.recording_dir(), host.vault.clone()),
            network: Network::new(store.network_dir(), host.vault.clone()),
            terms,
            store,
            log,
            host: host.clone(),
            status: watch::Sender::default(),
            queue: Queue::default(),
            usage: Usage::new(last_awake),
            takeover: Takeover::default(),
            handoff: watch::Sender::default(),
            guests: Mutex::default(),
            was_joined: AtomicBool::new(false),
            inheritance: Mutex::default(),
            task_ended: CancellationToken::new(),
        }
    }

    pub fn order(&self, order: Order) {
        self.status.send_modify(|status| status.order = status.order.max(order));
    }

    pub fn ordered(&self) -> Order {
        self.status.borrow().order
    }

    /// Returns when the task has closed the browser and put the files in their final state.
    pub async fn finished(&self) {
        self.task_ended.cancelled().await;
    }

    pub fn is_finished(&self) -> bool {
        self.task_ended.is_cancelled()
    }

    /// Gives `order`, and fails if the session's files could not be put in their final state.
    pub async fn end(&self, order: Order) -> Result<()> {
        self.order(order);
        self.finished().await;
        match &self.status.borrow().lifecycle {
            Lifecycle::Finished { untidy: Some(error) } => Err(error.clone()),
            _ => Ok(()),
        }
    }

    /// Whether it holds something that a checkpoint cannot, or another session works in its browser.
    pub fn keeps_awake(&self) -> bool {
        let is_attached = self.terms.kind.attached && self.state() == State::Ready;
        is_attached || self.terms.is_leased || self.recorder.is_recording() || self.has_guests_awake()
    }

    pub fn is_taken_over(&self) -> bool {
        self.takeover.is_on()
    }

    pub fn summary(&self) -> Summary {
        let status = self.status.borrow();
        let (lifecycle, browser) = (&status.lifecycle, status.lifecycle.browser());
        let idle_timeout = status.launch.idle_timeout_ms.or(self.host.settings().launch.idle_timeout_ms);
        Summary {
            state: lifecycle.state(),
            pids: browser.and_then(|browser| browser.pids),
            pages: lifecycle.work().map_or(0, |storage| storage.workspace().tab_count()),
            headless: lifecycle
                .options()
                .is_some_and(|options| !options.has_window() && options.attached().is_none()),
            is_late: browser.is_some_and(|browser| browser.is_late),
            is_failing: lifecycle.is_failing() && status.order < Order::End,
            idle: self.usage.idle(),
            idle_timeout: idle_timeout.filter(|&ms| ms > 0).map(Duration::from_millis),
            asleep_for: self.usage.since_awake(),
        }
    }

    /// The origin of the remote end, if the browser is there. The rest of its address may hold a key.
    pub fn remote(&self) -> Option<String> {
        self.status.borrow().remote()
    }

    /// Its owner's browser in words, if it has attached to one.
    pub fn attached(&self) -> Option<String> {
        self.status.borrow().attached()
    }

    /// `running` is how the session differs from what was asked for.
    pub fn conflict(&self, running: &str) -> Error {
        let name = &self.name;
        let way_out = format!("end it with `vibium --session {name} stop`, or use another --session");
        Error::new(Code::OptionsConflict, format!("session {name:?} already runs {running}; {way_out}"))
    }

    /// Whether its profile is the user's, and so outlives it.
    pub(super) fn keeps_profile(&self) -> bool {
        self.store.persistent || self.user_data_dir().is_some()
    }

    /// The directory of the user's in which it keeps its profile.
    pub fn user_data_dir(&self) -> Option<PathBuf> {
        self.status.borrow().launch.user_data_dir.clone().filter(|_| !self.terms.kind.attached)
    }

    pub(super) fn work(&self) -> Option<StorageTracker> {
        self.status.borrow().lifecycle.work().cloned()
    }

    pub(super) fn state(&self) -> State {
        self.status.borrow().lifecycle.state()
    }

    pub(super) fn change(&self, change: Change<StorageTracker>) {
        self.status.send_modify(|status| status.lifecycle.apply(change));
    }

    /// Why its tab or browser has just died, if it was killed for its memory.
    pub(super) fn lack_of_memory(&self) -> Option<String> {
        self.host.memory_kills.explain(self.summary().pids.map(|pids| pids.keeper))
    }

    /// Queues a notice for the next reply.
    pub fn notify(&self, kind: NoticeKind, message: impl Into<String>) {
        self.log.append(SessionEvent::SessionNotice(Notice::new(kind, message)));
    }

    /// Waits until the status satisfies `check`.
    pub(super) async fn until(&self, check: impl FnMut(&Status) -> bool) {
        let _ = self.status.subscribe().wait_for(check).await;
    }
}
