//! A session's last checkpoint, and the one way by which its task reaches the session's directory.

use std::sync::Arc;

use tokio::sync::{Mutex, OwnedMutexGuard};

use crate::blocking;
use crate::events::EventLog;
use crate::model::SessionEvent;
use crate::os::Identity;
use crate::persist::{Checkpoint, Snapshot, Store};
use crate::wire::{Kind, LaunchRequest, Notice, NoticeKind};

pub struct Checkpointer {
    session: String,
    owner: Option<Identity>,
    kind: Kind,
    store: Store,
    log: EventLog,
    /// Its lock is held from reading the browser until the file is written, so an older state never
    /// lands on a newer one.
    last: Arc<Mutex<Last>>,
}

#[derive(Default)]
pub enum Last {
    /// There is none, or it has not been read.
    #[default]
    None,
    /// What a fork begins with. It is on no disk yet.
    Seed(Checkpoint),
    Read(Checkpoint),
    Written(Checkpoint),
    /// The disk refused it. Recovery from a crash starts from this all the same.
    Unwritten(Checkpoint),
}

pub type LastGuard = OwnedMutexGuard<Last>;

impl Last {
    pub fn checkpoint(&self) -> Option<&Checkpoint> {
        match self {
            Self::None => None,
            Self::Seed(checkpoint)
            | Self::Read(checkpoint)
            | Self::Written(checkpoint)
            | Self::Unwritten(checkpoint) => Some(checkpoint),
        }
    }
}

impl Checkpointer {
    pub fn new(session: &str, owner: Option<Identity>, kind: Kind, store: Store, log: EventLog) -> Self {
        Self { session: session.into(), owner, kind, store, log, last: Arc::default() }
    }

    /// Gives a session that has no checkpoint one to begin with. Nothing may hold the lock.
    pub fn seed(&self, launch: LaunchRequest, snapshot: Snapshot) {
        let mut seed = Checkpoint::new(self.owner.clone(), self.kind.clone(), launch, snapshot);
        // As with a persistent session that was stopped, starting from it is no recovery to tell of.
        seed.stopped = true;
        if let Ok(mut last) = self.last.try_lock() {
            *last = Last::Seed(seed);
        }
    }

    /// Also waits for any work on the directory, even that of a caller who has given up.
    pub async fn lock(&self) -> LastGuard {
        self.last.clone().lock_owned().await
    }

    /// Runs `work` on the blocking pool, under the lock. It goes on if this future is dropped.
    pub async fn on_disk<T: Send + 'static>(&self, work: impl FnOnce(&Store) -> T + Send + 'static) -> T {
        self.with_lock(self.lock().await, |store, _| work(store)).await.0
    }

    async fn with_lock<T: Send + 'static>(
        &self,
        mut last: LastGuard,
        work: impl FnOnce(&Store, &mut Last) -> T + Send + 'static,
    ) -> (T, LastGuard) {
        let store = self.store.clone();
        blocking::run(move || (work(&store, &mut last), last)).await
    }

    /// Gives the lock back when the file is written. An unchanged checkpoint only has its time renewed.
    pub async fn save(&self, last: LastGuard, launch: LaunchRequest, snapshot: Snapshot) -> LastGuard {
        let (owner, kind, was_refused) =
            (self.owner.clone(), self.kind.clone(), matches!(*last, Last::Unwritten(_)));
        let write = move |store: &Store, last: &mut Last| {
            let checkpoint = Checkpoint::new(owner, kind, launch, snapshot);
            let is_unchanged = matches!(last, Last::Written(written) if *written == checkpoint);
            let result = if is_unchanged { Ok(()) } else { store.save(&checkpoint) };
            store.mark_awake();
            *last = if result.is_ok() { Last::Written(checkpoint) } else { Last::Unwritten(checkpoint) };
            result
        };
        let (result, last) = self.with_lock(last, write).await;
        if let (Err(error), false) = (result, was_refused) {
            tracing::warn!(session = self.session, "{error}");
            self.notify(format!("{error}; the session will not survive a restart of the service"));
        }
        last
    }

    /// Reads the checkpoint of a session that wakes. One that cannot be used is set aside.
    pub async fn load(&self) -> Option<Checkpoint> {
        let read = |store: &Store, last: &mut Last| {
            if last.checkpoint().is_none() {
                *last = store.load().map_err(|why| (why, store.set_aside()))?.map_or(Last::None, Last::Read);
            }
            Ok::<_, (String, std::path::PathBuf)>(())
        };
        let (result, last) = self.with_lock(self.lock().await, read).await;
        if let Err((why, aside)) = result {
            tracing::warn!(session = self.session, "checkpoint set aside: {why}");
            let aside = aside.display();
            self.notify(format!(
                "the checkpoint was set aside as {aside}: {why}; tabs and logins may be gone"
            ));
        }
        last.checkpoint().cloned()
    }

    /// Frees the memory of a session that sleeps, unless the disk lacks its state. Returns whether
    /// there is a checkpoint.
    pub async fn unload(&self) -> bool {
        let mut last = self.lock().await;
        let exists = !matches!(*last, Last::None | Last::Seed(_));
        if !matches!(*last, Last::Unwritten(_)) {
            *last = Last::None;
        }
        exists
    }

    fn notify(&self, message: String) {
        self.log.append(SessionEvent::SessionNotice(Notice::new(NoticeKind::Checkpoint, message)));
    }
}
