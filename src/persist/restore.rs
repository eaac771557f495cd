//! Puts a snapshot into a new browser. Storage goes in through stand-ins: empty documents at the right
//! origin, for which no server is asked.

use std::collections::BTreeSet;
use std::time::Duration;

use futures_util::future::join_all;
use tokio::time::timeout;

use super::embedded::EmbeddedSites;
use super::items::{FrameItems, Items, OriginItems};
use super::snapshot::{SavedTab, Snapshot};
use super::tracker::StorageTracker;
use super::web_storage::{Replacement, harmless_url};
use crate::bidi::protocol::script::{LocalValue, RemoteValue};
use crate::driver::Tab;
use crate::injected::EMBED;
use crate::model::SessionEvent;
use crate::model::urls::origin_of;
use crate::wire::{Code, Notice, NoticeKind, Result};

/// How long one part of a restore may take. A tab that takes longer goes on loading by itself.
const PART_TIME: Duration = Duration::from_secs(5);

/// The same for storage of which the browser has no copy. After a crash, dozens of light sessions restore at once.
const ONLY_COPY_TIME: Duration = Duration::from_secs(30);

/// What could not be put back.
#[derive(Default)]
pub struct Missed {
    /// Those whose storage it was.
    pub origins: BTreeSet<String>,
    /// The addresses of tabs that failed to load. One that is only slow is not among them.
    pub tabs: Vec<String>,
}

/// Puts storage back, and remembers the origins for which it could not.
struct Attempts {
    patience: Duration,
    missed: BTreeSet<String>,
}

impl Attempts {
    async fn make<T>(&mut self, origin: &str, work: impl Future<Output = Result<T>>) -> Result<Option<T>> {
        let done = within(self.patience, work).await?;
        if done.is_none() {
            self.missed.insert(origin.into());
        }
        Ok(done)
    }
}

/// Local storage that no restored tab shows.
enum Unshown<'a> {
    Origin(&'a OriginItems),
    /// Sites that are embedded in one origin.
    Frames(&'a [FrameItems]),
}

impl StorageTracker {
    /// Fails only if the browser goes away: one cookie or page that cannot be restored does not cost the rest.
    /// `is_only_copy` says that the browser has no profile which holds the same.
    pub async fn restore(&self, snapshot: &Snapshot, is_only_copy: bool) -> Result<Missed> {
        let first = self.workspace.current_tab();
        let mut missed = self.restore_from(first.clone(), snapshot, is_only_copy).await?;
        for saved in &snapshot.isolated {
            let tab = self.workspace.open_isolated_tab().await?;
            let Missed { origins, tabs } =
                Box::pin(self.for_tab(&tab).restore_from(tab, saved, true)).await?;
            missed.origins.extend(origins);
            missed.tabs.extend(tabs);
        }
        if let Some((order, current)) = &snapshot.arrangement {
            if snapshot.tabs.is_empty() {
                first.close().await?;
            }
            self.workspace.order_pages(order);
            best_effort(async { self.workspace.page(current)?.activate().await }).await?;
        } else if !snapshot.isolated.is_empty() {
            first.activate().await?;
        }
        Ok(missed)
    }

    /// `first` is a blank tab of the user context that this tracks.
    async fn restore_from(&self, first: Tab, snapshot: &Snapshot, is_only_copy: bool) -> Result<Missed> {
        let patience = if is_only_copy { ONLY_COPY_TIME } else { PART_TIME };
        let mut attempts = Attempts { patience, missed: BTreeSet::new() };
        let user_context = self.user_context();
        if self.host().is_none() {
            // The profile may hold cookies that had since been deleted, such as a login that was ended.
            best_effort(user_context.delete_cookies(None)).await?;
            user_context.offer_cookies(&snapshot.cookies).await;
            if snapshot.passkeys.is_some()
                && best_effort(user_context.set_passkeys(snapshot.passkeys.clone())).await?.is_none()
            {
                let notice =
                    Notice::new(NoticeKind::Checkpoint, "the passkeys could not be restored in this browser");
                self.workspace.log().append(SessionEvent::SessionNotice(notice));
            }
        }

        let mut tabs = vec![first];
        while tabs.len() < snapshot.tabs.len() {
            tabs.push(user_context.open_tab().await?);
        }
        for (tab, saved) in tabs.iter().zip(&snapshot.tabs) {
            saved.id.iter().for_each(|id| tab.keep_page_id(id));
        }
        // All storage is in place before any page runs.
        for databases in &snapshot.databases {
            // Should it fail, the next browser tries again, unless a page of that origin is shown before.
            self.keep_databases(databases).await;
            attempts
                .make(&databases.origin, self.write_databases(&user_context, std::slice::from_ref(databases)))
                .await?;
        }
        // A tab that stays blank, as a fork's does, saves opening another for the stand-ins.
        let blank = tabs.iter().zip(&snapshot.tabs).find(|(_, saved)| saved.url == "about:blank");
        let scratch = blank.map(|(tab, _)| tab).filter(|tab| tab.can_clear_history());
        let stand_ins = self.restore_storage(snapshot, &tabs, scratch, &mut attempts).await?;
        // After the stand-ins, in which no init script should run.
        if self.isolation().is_none() {
            self.workspace.emulator().restore(&snapshot.emulation).await?;
        }
        tabs.get(snapshot.current).unwrap_or(&tabs[0]).activate().await?;
        let loads = tabs.iter().zip(&snapshot.tabs).zip(stand_ins);
        let loads = loads
            .map(|((tab, saved), has_stand_in)| timeout(PART_TIME, tab.load_again(&saved.url, has_stand_in)));
        let mut failed = Vec::new();
        for ((tab, saved), loaded) in tabs.iter().zip(&snapshot.tabs).zip(join_all(loads).await) {
            match loaded {
                Ok(Err(error)) if error.code == Code::Crashed => return Err(error),
                Ok(Err(_)) if tab.has_failed_to_load(&saved.url) => failed.push(saved.url.clone()),
                _ => {}
            }
        }
        if let Some(scratch) = scratch {
            best_effort(scratch.clear_history()).await?;
        }
        Ok(Missed { origins: attempts.missed, tabs: failed })
    }

    /// For a browser that has gone on running through an upgrade: nothing is put back, but the ledger learns what no
    /// open document could tell it.
    pub async fn resume(&self, snapshot: &Snapshot) {
        for saved in std::iter::once(snapshot).chain(&snapshot.isolated) {
            let open = |saved: &SavedTab| self.workspace.page(saved.id.as_ref()?).ok();
            let tracker = match saved.tabs.iter().find_map(open) {
                Some(tab) => self.for_tab(&tab),
                None if std::ptr::eq(saved, snapshot) => self.clone(),
                None => continue,
            };
            for databases in &saved.databases {
                tracker.keep_databases(databases).await;
            }
            tracker.note_saved(saved).await;
            for (tab, saved) in saved.tabs.iter().filter_map(|saved| Some((open(saved)?, saved))) {
                let mut ledger = tracker.ledger().await;
                let storage = ledger.tab_mut(tab.id());
                (storage.by_origin, storage.of_frames) =
                    (saved.session_storage.clone(), saved.frames.clone());
            }
        }
    }

    /// Puts the saved local storage in the ledger, as far as that has none of its own.
    async fn note_saved(&self, snapshot: &Snapshot) {
        let mut ledger = self.ledger().await;
        if self.host().is_none() {
            ledger.embedded = EmbeddedSites::restored(&snapshot.frame_storage);
        }
        snapshot.visited.iter().for_each(|origin| ledger.note_visit(origin));
        snapshot.local_storage.iter().for_each(|saved| ledger.keep_unrestored(saved));
    }

    /// Loads a crashed tab again at `url`. Its session storage is still with the browser.
    pub async fn revive(&self, tab: &Tab, url: &str) {
        tab.revive();
        let _ = best_effort(tab.load_again(url, false)).await;
    }

    /// Returns, for each tab, whether it is left with a stand-in at its own address.
    async fn restore_storage(
        &self,
        snapshot: &Snapshot,
        tabs: &[Tab],
        scratch: Option<&Tab>,
        attempts: &mut Attempts,
    ) -> Result<Vec<bool>> {
        let shown: Vec<_> = snapshot.tabs.iter().map(|tab| origin_of(&tab.url)).collect();
        let unshown = snapshot.local_storage.iter().filter(|saved| !shown.contains(&saved.origin));
        self.restore_unshown(unshown.map(Unshown::Origin).collect(), scratch, attempts).await?;

        let mut stand_ins = Vec::new();
        for ((tab, saved), origin) in tabs.iter().zip(&snapshot.tabs).zip(&shown) {
            let local = snapshot.local_storage.iter().find(|saved| saved.origin == *origin);
            let has_stand_in =
                attempts.make(origin, self.prepare_tab(tab, saved, local)).await? == Some(true);
            if has_stand_in && !saved.frames.is_empty() {
                attempts
                    .make(origin, self.restore_frames(tab, &saved.frames, Replacement::of_session))
                    .await?;
            }
            self.ledger().await.tab_mut(tab.id()).of_frames = saved.frames.clone();
            stand_ins.push(has_stand_in);
        }
        // After the tabs' own storage: where a frame shares that, its record is the later one.
        let by_top_origin =
            snapshot.frame_storage.chunk_by(|one, next| one.top_origin() == next.top_origin());
        self.restore_unshown(by_top_origin.map(Unshown::Frames).collect(), scratch, attempts).await?;
        self.note_saved(snapshot).await;
        Ok(stand_ins)
    }

    /// Works in `lent`, or else in a tab of its own.
    async fn restore_unshown(
        &self,
        parts: Vec<Unshown<'_>>,
        lent: Option<&Tab>,
        attempts: &mut Attempts,
    ) -> Result<()> {
        if parts.is_empty() {
            return Ok(());
        }
        let scratch = match lent {
            Some(tab) => tab.clone(),
            None => self.user_context().open_tab().await?,
        };
        for part in parts {
            let origin = match part {
                Unshown::Origin(saved) => &saved.origin,
                Unshown::Frames(sites) => sites[0].top_origin(),
            };
            let restore = async {
                scratch.show_stand_in(&harmless_url(origin)).await?;
                match part {
                    Unshown::Origin(saved) => self.restore_local(&scratch, saved).await,
                    Unshown::Frames(sites) => {
                        self.restore_frames(&scratch, sites, Replacement::of_local).await
                    }
                }
            };
            attempts.make(origin, restore).await?;
        }
        if lent.is_none() { scratch.close().await } else { Ok(()) }
    }

    /// Returns whether it left a stand-in at the tab's own address.
    async fn prepare_tab(&self, tab: &Tab, saved: &SavedTab, local: Option<&OriginItems>) -> Result<bool> {
        let own = origin_of(&saved.url);
        for (origin, items) in saved.session_storage.iter().filter(|(origin, _)| **origin != own) {
            tab.show_stand_in(&harmless_url(origin)).await?;
            self.write(&tab.main_frame(), Replacement::of_session(items)).await?;
        }
        let session = saved.session_storage.get(&own).cloned();
        if local.is_none() && session.is_none() && saved.frames.is_empty() {
            return Ok(false);
        }
        tab.show_stand_in(&saved.url).await?;
        if let Some(local) = local {
            self.restore_local(tab, local).await?;
        }
        self.write(&tab.main_frame(), Replacement { local: None, session }).await?;
        Ok(true)
    }

    /// `tab` shows a stand-in of the saved origin.
    async fn restore_local(&self, tab: &Tab, saved: &OriginItems) -> Result<()> {
        let frame = tab.main_frame();
        if saved.may_be_old && self.read(&frame).await?.is_some_and(|held| !held.local.is_empty()) {
            return Ok(());
        }
        self.write(&frame, Replacement::of_local(&saved.items)).await
    }

    /// Nests stand-ins below the one that `tab` shows. One frame's failure does not cost the rest.
    async fn restore_frames(
        &self,
        tab: &Tab,
        saved: &[FrameItems],
        area: fn(&Items) -> Replacement,
    ) -> Result<()> {
        let mut restores = Vec::new();
        for FrameItems { origins, items } in saved {
            restores.push(async move {
                let mut frame = tab.main_frame();
                for origin in origins.iter().skip(1) {
                    let windows =
                        frame.call_function(EMBED, vec![LocalValue::String(harmless_url(origin))]).await?;
                    let child = windows.into_items().first().and_then(RemoteValue::window);
                    frame = frame.relative(&child.unwrap_or_default());
                }
                self.write(&frame, area(items)).await
            });
        }
        tab.with_stand_ins(async { join_all(restores).await.into_iter().collect() }).await
    }
}

async fn best_effort<T>(work: impl Future<Output = Result<T>>) -> Result<Option<T>> {
    within(PART_TIME, work).await
}

/// Gives `work` a bounded time, and passes on no failure but the browser's death.
async fn within<T>(patience: Duration, work: impl Future<Output = Result<T>>) -> Result<Option<T>> {
    match timeout(patience, work).await {
        Ok(Err(error)) if error.code == Code::Crashed => Err(error),
        result => Ok(result.ok().and_then(Result::ok)),
    }
}
