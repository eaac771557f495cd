//! A named browser session. One task owns its browser; commands reach it through this handle.

mod batch;
mod checkpointer;
mod host;
mod liveness;
mod run;
mod serving;
mod spare;
mod store;
mod supervisor;

use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use checkpointer::Checkpointer;
pub use host::Host;
pub use store::Store;
use tokio::sync::watch;
use tokio_util::sync::CancellationToken;

use crate::browser::{Options, Pids};
use crate::os::Identity;
use crate::page::Pages;
use crate::record::Recorder;
use crate::sync::Locked;
use crate::wire::{Error, LaunchRequest, Notice, NoticeKind, Result};

/// The names are public: add to them, never rename.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum State {
    Starting,
    Ready,
    Recovering,
    #[default]
    Asleep,
    Failed,
}

impl State {
    pub const ALL: [Self; 5] = [Self::Starting, Self::Ready, Self::Recovering, Self::Asleep, Self::Failed];

    pub fn name(self) -> &'static str {
        match self {
            Self::Starting => "starting",
            Self::Ready => "ready",
            Self::Recovering => "recovering",
            Self::Asleep => "asleep",
            Self::Failed => "failed",
        }
    }
}

/// What the session's task is asked to do next. A stronger order overrides a weaker one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
    #[default]
    None,
    /// Checkpoint and close the browser, until the next command.
    Sleep,
    /// The same, and finish: the service is stopping.
    Suspend,
    End,
    /// End, and delete even a persistent profile.
    Remove,
}

/// What makes a session other than an ordinary one.
#[derive(Clone, Debug, Default)]
pub struct Terms {
    /// The session ends with this process.
    pub owner: Option<Identity>,
    /// Never sleeps.
    pub pinned: bool,
    pub persist: bool,
}

pub struct Session {
    pub name: String,
    pub terms: Terms,
    pub store: Store,
    pub recorder: Recorder,
    host: Arc<Host>,
    status: watch::Sender<Status>,
    /// Held by the queued command that is running. It is fair, so commands run in order.
    turn: tokio::sync::Mutex<()>,
    checkpointer: Checkpointer,
    notices: Mutex<Vec<Notice>>,
    usage: Mutex<Usage>,
    finished: CancellationToken,
}

/// Written by the session's task, except where a field says otherwise.
#[derive(Default)]
struct Status {
    state: State,
    /// Present while commands can run.
    pages: Option<Pages>,
    pids: Option<Pids>,
    /// Present from the start of a launch until the session sleeps.
    options: Option<Options>,
    /// We only attached to the browser, so its state is not ours to save, restore or wipe.
    borrowed: bool,
    /// The browser is late with an answer.
    suspect: bool,
    /// Its turn for a browser has not come.
    awaits_slot: bool,
    /// Why the browser could not be started, and how many starts have failed so far.
    failure: Option<Error>,
    failures: u64,
    /// An attempt to recover from a crash has failed, and none has succeeded since.
    failing: bool,
    /// Why its files are not as its end should have left them.
    untidy: Option<Error>,
    /// Written by others.
    order: Order,
    /// Written by `reset`: the profile is to be deleted as the browser closes.
    discards_profile: bool,
    /// Written by commands: how many wait for a browser, and what they and earlier ones asked for.
    waiters: usize,
    wish: LaunchRequest,
}

impl Status {
    /// The origin of the remote end, if the browser is there.
    fn remote(&self) -> Option<String> {
        Some(self.options.as_ref()?.remote()?.address.to_string())
    }
}

struct Usage {
    commands: usize,
    successes: u64,
    /// Wall time, since it has to count across restarts of the service.
    last: SystemTime,
    /// When it last had a browser.
    awake: SystemTime,
}

/// A session as `sessions` and the health checks see it.
pub struct Summary {
    pub state: State,
    pub pids: Option<Pids>,
    pub pages: usize,
    pub headless: bool,
    pub suspect: bool,
    /// Its browser crashed, and could not be launched again.
    pub failing: bool,
    /// Zero while a command runs.
    pub idle: Duration,
    pub idle_timeout: Option<Duration>,
    /// Means something only while it has no browser.
    pub asleep_for: Duration,
}

impl Session {
    /// The session starts asleep, on whatever its directory holds.
    pub fn spawn(host: &Arc<Host>, name: &str, terms: Terms, last_awake: SystemTime) -> Arc<Self> {
        let store = Store::open(&host.paths, name, terms.persist);
        let session = Arc::new(Self {
            name: name.into(),
            checkpointer: Checkpointer::default(),
            recorder: Recorder::new(store.dir().join("recording")),
            terms,
            store,
            host: host.clone(),
            status: watch::Sender::default(),
            turn: tokio::sync::Mutex::default(),
            notices: Mutex::default(),
            usage: Mutex::new(Usage { commands: 0, successes: 0, last: last_awake, awake: last_awake }),
            finished: CancellationToken::new(),
        });
        tokio::spawn(supervisor::run(session.clone()));
        session
    }

    pub fn order(&self, order: Order) {
        self.status.send_modify(|status| status.order = status.order.max(order));
    }

    pub fn ordered(&self) -> Order {
        self.status.borrow().order
    }

    /// Returns when the task has closed the browser and put the files in their final state.
    pub async fn finished(&self) {
        self.finished.cancelled().await;
    }

    /// Gives `order`, and fails if the session's files could not be put in their final state.
    pub async fn end(&self, order: Order) -> Result<()> {
        self.order(order);
        self.finished().await;
        self.status.borrow().untidy.clone().map_or(Ok(()), Err)
    }

    pub fn is_finished(&self) -> bool {
        self.finished.is_cancelled()
    }

    /// Whether it holds something that a checkpoint cannot.
    pub fn keeps_awake(&self) -> bool {
        self.terms.pinned || self.recorder.is_recording()
    }

    pub fn summary(&self) -> Summary {
        let (status, usage) = (self.status.borrow(), self.usage.locked());
        let idle_timeout = status.wish.idle_timeout_ms.or(self.host.settings().launch.idle_timeout_ms);
        Summary {
            state: status.state,
            pids: status.pids,
            pages: status.pages.as_ref().map_or(0, Pages::tab_count),
            headless: status.options.as_ref().is_some_and(|options| !options.has_window()),
            suspect: status.suspect,
            failing: status.failing && status.order < Order::End,
            asleep_for: usage.awake.elapsed().unwrap_or_default(),
            idle: if usage.commands > 0 { Duration::ZERO } else { usage.last.elapsed().unwrap_or_default() },
            idle_timeout: idle_timeout.filter(|&ms| ms > 0).map(Duration::from_millis),
        }
    }

    /// Queues a notice for the next reply.
    fn notify(&self, kind: NoticeKind, message: impl Into<String>) {
        let (notice, mut notices) = (Notice::new(kind, message), self.notices.locked());
        notices.retain(|earlier| *earlier != notice);
        notices.push(notice);
    }

    /// Waits until the status satisfies `check`.
    async fn until(&self, check: impl FnMut(&Status) -> bool) {
        let _ = self.status.subscribe().wait_for(check).await;
    }
}
