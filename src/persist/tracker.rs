//! Keeps a workspace's ledger up with its event log, and with every reading of a document's storage.

use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{join, join_all, join3};
use tokio::sync::{Mutex, MutexGuard, Notify};
use tokio::time::timeout;

use super::databases::{self, Databases};
use super::embedded::frames_with_storage;
use super::items::Site;
use super::ledger::Ledger;
use super::readings::Readings;
use super::web_storage::{self, Replacement};
use crate::bidi::UserContextId;
use crate::driver::{Frame, Tab, UserContext, Workspace};
use crate::events::{Cursor, Next};
use crate::model::{Move, SessionEvent};
use crate::sync::Locked;
use crate::wire::Result;

/// A document that does not answer in this time keeps the storage that was last seen.
pub(super) const READ_TIME: Duration = Duration::from_millis(500);

/// The same before its browser closes, when there is no later reading to make up for it.
pub(super) const LAST_READ_TIME: Duration = Duration::from_secs(2);

/// The same for its databases, which take a round trip to another process for every few records.
const DATABASE_READ_TIME: Duration = Duration::from_secs(2);

/// Clones share the ledger.
#[derive(Clone)]
pub struct StorageTracker {
    pub(super) workspace: Workspace,
    shared: Arc<Shared>,
}

struct Shared {
    cursor: Cursor,
    /// Held while an event is read, so that events reach the ledger in order. A guest has its host's.
    ledger: Arc<Mutex<Ledger>>,
    readings: Readings,
    changed: Arc<Notify>,
    /// The browser keeps this storage in memory only, so the ledger has IndexedDB too.
    lacks_profile: bool,
    host: Option<Arc<Shared>>,
    /// The user context of the isolated page that it tracks. Without one, it tracks every other tab.
    isolation: Option<UserContextId>,
    /// The trackers of the workspace's isolated pages.
    isolated: std::sync::Mutex<Vec<StorageTracker>>,
}

fn concerns_storage(event: &SessionEvent) -> bool {
    use SessionEvent::{Moved, Reset, StateChanged, TabClosed, TabMessage, TabReplaced};
    match event {
        TabMessage { event, .. } => web_storage::as_report(event).is_some(),
        other => matches!(other, Moved(_) | TabClosed(_) | TabReplaced { .. } | StateChanged | Reset),
    }
}

impl StorageTracker {
    /// The browser should have had [`super::report_on_unload`].
    pub fn new(workspace: Workspace) -> Self {
        Self::with(workspace, false, None, None)
    }

    /// For a workspace whose user context is not on disk.
    pub fn without_profile(workspace: Workspace) -> Self {
        Self::with(workspace, true, None, None)
    }

    /// For a guest of this workspace. What its pages store goes into this one's snapshots.
    pub fn for_guest(&self, guest: Workspace) -> Self {
        Self::with(guest, self.shared.lacks_profile, Some(self.shared.clone()), None)
    }

    fn with(
        workspace: Workspace,
        lacks_profile: bool,
        host: Option<Arc<Shared>>,
        isolation: Option<UserContextId>,
    ) -> Self {
        let cursor = workspace.log().cursor(concerns_storage);
        let ledger = host.as_ref().map(|host| host.ledger.clone()).unwrap_or_default();
        Self {
            workspace,
            shared: Arc::new(Shared {
                cursor,
                ledger,
                readings: Readings::default(),
                changed: Arc::default(),
                lacks_profile,
                host,
                isolation,
                isolated: Default::default(),
            }),
        }
    }

    /// The tracker that has the storage of `tab`. Call it on the workspace's own, before an isolated page loads anything.
    pub fn for_tab(&self, tab: &Tab) -> Self {
        let Some(id) = tab.isolation() else { return self.clone() };
        let mut isolated = self.shared.isolated.locked();
        isolated.iter().find(|known| known.isolation() == Some(&id)).cloned().unwrap_or_else(|| {
            let new = Self::with(self.workspace.clone(), true, None, Some(id));
            isolated.push(new.clone());
            new
        })
    }

    /// The trackers of the isolated pages that are open.
    pub(super) fn isolated(&self) -> Vec<Self> {
        let mut isolated = self.shared.isolated.locked();
        isolated.retain(|tracker| !tracker.tabs().is_empty());
        isolated.clone()
    }

    pub(super) fn isolation(&self) -> Option<&UserContextId> {
        self.shared.isolation.as_ref()
    }

    /// The one whose cookies and storage it tracks.
    pub fn user_context(&self) -> UserContext {
        let isolated = self.isolation().map(|id| self.workspace.user_context_named(id.clone()));
        isolated.unwrap_or_else(|| self.workspace.user_context())
    }

    /// Those that it tracks.
    pub(super) fn tabs(&self) -> Vec<Tab> {
        let mut tabs = self.workspace.tabs();
        tabs.retain(|tab| tab.isolation().as_ref() == self.isolation());
        tabs
    }

    pub fn lacks_profile(&self) -> bool {
        self.shared.lacks_profile
    }

    /// For a guest, the way to tell its host that a checkpoint is due.
    pub(super) fn host(&self) -> Option<&Notify> {
        self.shared.host.as_ref().map(|host| &*host.changed)
    }

    /// [`Workspace::vacate`], after which a host still has what its guest's pages stored last.
    pub async fn vacate(&self) {
        if let Some(host) = self.host() {
            join_all(self.tabs().iter().map(|tab| self.before_closing(tab))).await;
            host.notify_one();
        }
        self.workspace.vacate().await;
        drop(self.ledger().await);
    }

    pub fn workspace(&self) -> &Workspace {
        &self.workspace
    }

    /// Reads events as they come, so that none is missed and [`Self::changed`] is timely. Never returns.
    pub async fn follow(&self) {
        loop {
            self.shared.cursor.ready().await;
            drop(self.ledger().await);
            for isolated in self.isolated() {
                drop(isolated.ledger().await);
            }
        }
    }

    /// Returns once something has happened that the last snapshot may lack.
    pub async fn changed(&self) {
        self.shared.changed.notified().await;
    }

    /// The ledger, with every event so far in it.
    pub(super) async fn ledger(&self) -> MutexGuard<'_, Ledger> {
        let mut ledger = self.shared.ledger.lock().await;
        // An event is passed only once it is applied, so a caller that is cancelled loses none.
        while let Some(next) = self.shared.cursor.peek() {
            if apply(&mut ledger, &next, self.isolation()).await {
                self.shared.changed.notify_one();
            }
            self.shared.cursor.pass(&next);
        }
        ledger
    }

    /// `None` for a document that has no storage, such as `about:blank`.
    pub(super) async fn read(&self, frame: &Frame) -> Result<Option<Site>> {
        let reports = self.ledger().await.tab(frame.id()).reports;
        let site = self.shared.readings.read(frame, self.shared.changed.clone()).await?;
        let mut ledger = self.ledger().await;
        // A document's last report can overtake this answer. It brings on another checkpoint.
        let is_latest = ledger.tab(frame.id()).reports == reports;
        // A frame's storage may not be the one that its origin has in a tab.
        if let Some(site) = site.as_ref().filter(|_| is_latest && frame.is_main() && frame.exists()) {
            ledger.note(frame.id(), site.clone());
        }
        Ok(site)
    }

    pub(super) async fn write(&self, frame: &Frame, replacement: Replacement) -> Result<()> {
        web_storage::write(frame, replacement).await?;
        self.read(frame).await.map(drop)
    }

    /// Call it before `frame` goes to another page: embedded sites do not report their storage as they go.
    pub async fn before_leaving(&self, frame: &Frame) {
        let tab = frame.tab();
        join(self.refresh_frames(&tab, frame.is_main()), self.note_databases(&tab)).await;
    }

    /// Call it before closing `tab`, which gets no chance to report its storage then.
    pub async fn before_closing(&self, tab: &Tab) {
        self.refresh(tab, true, READ_TIME).await;
    }

    /// Reads the storage of `tab` and of the sites that it embeds, as far as they answer.
    pub(super) async fn refresh(&self, tab: &Tab, is_leaving: bool, patience: Duration) {
        let frame = tab.main_frame();
        if frame.can_answer() {
            let own = timeout(patience, self.read(&frame));
            let _ = join3(own, self.refresh_frames(tab, is_leaving), self.note_databases(tab)).await;
        }
    }

    pub(super) async fn keep_databases(&self, saved: &Databases) {
        if self.shared.lacks_profile {
            self.ledger().await.note_databases(saved.clone());
        }
    }

    /// Reads the databases of the origin that `tab` shows, if nothing else would keep them.
    pub(super) async fn note_databases(&self, tab: &Tab) {
        let frame = tab.main_frame();
        if self.shared.lacks_profile
            && frame.is_scriptable()
            && let Ok(Ok(Some(read))) = timeout(DATABASE_READ_TIME, databases::read(&frame)).await
        {
            self.ledger().await.note_databases(read);
        }
    }

    async fn refresh_frames(&self, tab: &Tab, is_leaving: bool) {
        let main_frame = tab.main_frame();
        if !main_frame.is_scriptable() {
            return;
        }
        let frames = frames_with_storage(&self.workspace.model(), tab.id());
        let refresh = async |origins: Vec<String>, frame: Frame| {
            let site = timeout(READ_TIME, self.shared.readings.read(&frame, self.shared.changed.clone()))
                .await
                .ok()?
                .ok()??;
            let mut ledger = self.ledger().await;
            let is_in_place = origins.last() == Some(&site.origin) && main_frame.exists();
            is_in_place.then(|| ledger.note_frame(tab.id(), origins, site, is_leaving))
        };
        let mut refreshes = Vec::new();
        for (origins, frame) in frames {
            refreshes.push(refresh(origins, main_frame.relative(&frame)));
        }
        join_all(refreshes).await;
    }
}

/// Returns whether the last snapshot may now be out of date.
async fn apply(ledger: &mut Ledger, next: &Next, own: Option<&UserContextId>) -> bool {
    let Next::Entry(entry) = next else {
        ledger.doubt_all();
        return true;
    };
    if let SessionEvent::Moved(Move { isolation, .. }) | SessionEvent::TabMessage { isolation, .. } =
        &entry.event
        && isolation.as_ref() != own
    {
        return false;
    }
    let SessionEvent::TabMessage { tab, origin, event, .. } = &entry.event else {
        ledger.apply(&entry.event);
        return matches!(entry.event, SessionEvent::StateChanged);
    };
    let Some(report) = web_storage::as_report(event) else { return false };
    let Some(site) = web_storage::read_report(report, origin).await else { return false };
    ledger.tab_mut(tab).reports += 1;
    ledger.note(tab, site);
    true
}
