//! The life of one browser in a session: restored, open to commands, checkpointed, and with its tabs kept alive.

use std::collections::HashMap;
use std::time::Duration;

use tokio::time::{sleep, timeout};

use super::checkpointer::Last;
use super::handle::Session;
use super::inheritance::Resumption;
use super::lifecycle::{Change, State};
use super::strikes::Strikes;
use crate::bidi::ContextId;
use crate::driver::{FrozenWorkspace, Workspace};
use crate::model::urls::brief;
use crate::model::{Emulation, SessionEvent};
use crate::persist::{Snapshot, StorageTracker};
use crate::wire::{NoticeKind, Result};

/// Lets a burst of commands share one checkpoint, well within the second that is promised.
const CHECKPOINT_DELAY: Duration = Duration::from_millis(200);

/// A page can change its storage and cookies with no event to show it.
const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(15);

const NOT_RESTORED: &str = "form contents, history, script state, refs or the chosen frame";

const UPGRADED: &str = "the service was upgraded while the pages went on; `console`, `requests` and the next diff begin from there, \
    and a HAR file lacks the requests that were under way";

impl Session {
    /// Restores the checkpoint, lets commands in, and keeps the checkpoint and the tabs alive. `cause` is
    /// why there is a new browser, if users are to be told. Returns when the user has closed the last window.
    pub(super) async fn serve(
        &self,
        storage: &StorageTracker,
        strikes: &mut Strikes,
        cause: Option<&str>,
        resumption: Option<Resumption>,
    ) {
        let workspace = storage.workspace();
        let serve = async {
            let failed_tabs = match self
                .restore(storage, strikes, resumption.as_ref().map(|it| &it.frozen))
                .await
            {
                Ok(failed_tabs) => failed_tabs,
                Err(error) => {
                    tracing::warn!(session = self.name, code = ?error.code, "the checkpoint could not be restored");
                    // The caller takes this for a crash, and tries another browser.
                    workspace.browser().disconnect();
                    return std::future::pending().await;
                }
            };
            if let Some(Resumption { deferral, .. }) = resumption {
                if let Some(deferral) = deferral {
                    deferral.end().await;
                    // Its answer comes after those events.
                    workspace.browser().ping().await;
                }
                self.notify(NoticeKind::Service, UPGRADED);
            } else if let Some(cause) = cause {
                self.announce_restore(cause, strikes, failed_tabs.is_empty());
            }
            for url in failed_tabs {
                self.notify(
                    NoticeKind::Checkpoint,
                    format!("the tab at {} could not be loaded again; `reload` tries anew", brief(&url)),
                );
            }
            strikes.recovered(self.usage.successes());
            self.open_to_commands(Change::Restored(storage.clone()));
            tracing::info!(session = self.name, "browser ready");
            tokio::select! {
                () = self.keep_a_tab_open(workspace) => {}
                () = self.keep_checkpointing(storage), if self.is_checkpointed() => {}
                () = self.revive_tabs(storage) => {}
            }
        };
        tokio::select! {
            () = serve => {}
            () = storage.follow() => {}
            () = self.network.follow(workspace) => {}
        }
    }

    /// Returns the addresses of the tabs that could not be loaded. Pages that were `frozen` are still there.
    async fn restore(
        &self,
        storage: &StorageTracker,
        strikes: &Strikes,
        frozen: Option<&FrozenWorkspace>,
    ) -> Result<Vec<String>> {
        let reach = self.status.borrow().lifecycle.options().map(|options| options.reach().clone());
        self.network.govern(storage.workspace(), &reach.ok_or(crate::bidi::Error::Closed)?).await?;
        let last = self.checkpointer.lock().await;
        let stored = last.checkpoint().map(|checkpoint| checkpoint.snapshot.clone());
        let needs_saving = matches!(*last, Last::None | Last::Seed(_)) || strikes.are_out();
        let is_only_copy = storage.lacks_profile() || matches!(*last, Last::Seed(_));
        let mut snapshot = stored.unwrap_or_default();
        if strikes.are_out() {
            snapshot = snapshot.with_blank_tabs();
        }
        if needs_saving {
            let launch = self.status.borrow().launch.clone();
            self.checkpointer.save(last, launch, snapshot.clone()).await;
        } else {
            drop(last);
        }
        if let Some(frozen) = frozen {
            storage.resume(&snapshot).await;
            return storage.workspace().emulator().restore(frozen.emulation()).await.map(|()| Vec::new());
        }
        if snapshot == Snapshot::default() || self.status.borrow().is_borrowed() {
            return Ok(Vec::new());
        }
        let missed = Box::pin(storage.restore(&snapshot, is_only_copy)).await?;
        for origin in missed.origins.iter().filter(|_| is_only_copy) {
            self.notify(
                NoticeKind::Checkpoint,
                format!("the storage of {origin} could not be restored; its login may be gone"),
            );
        }
        Ok(missed.tabs)
    }

    fn announce_restore(&self, cause: &str, strikes: &mut Strikes, has_all_tabs: bool) {
        let message = if self.attached().is_some() {
            "the session has attached anew, in a new tab; `pages --all` lists the others, and `page claim` takes one back".into()
        } else if self.status.borrow().is_borrowed() {
            format!("{cause}; its tabs and cookies are as its owner has them")
        } else if strikes.are_out() {
            *strikes = Strikes::default();
            self.log.append(SessionEvent::Retracted(NoticeKind::Recovery));
            "the browser crashed again and again on its pages, so it was restarted with one blank tab; \
             cookies and storage were kept"
                .into()
        } else if has_all_tabs {
            format!(
                "{cause}; cookies, storage and tabs were restored (pages are loaded afresh, never posted again), but not {NOT_RESTORED}"
            )
        } else {
            format!("{cause}; cookies and storage were restored, but not every tab, nor {NOT_RESTORED}")
        };
        self.notify(NoticeKind::Recovery, message);
    }

    fn open_to_commands(&self, change: Change<StorageTracker>) {
        if self.state() == State::Recovering {
            self.host.metrics.recoveries.inc();
        }
        self.status.send_modify(|status| {
            status.lifecycle.apply(change);
            status.last_failure = None;
        });
    }

    /// Returns when the last tab of a browser with a window has closed, which no command of ours does.
    async fn keep_a_tab_open(&self, workspace: &Workspace) {
        loop {
            workspace.wait_until(|model| model.tabs().is_empty()).await;
            if self.status.borrow().lifecycle.options().is_some_and(|options| options.has_window()) {
                return;
            }
            // Its owner must be able to close the last tab, and with it the browser.
            if self.attached().is_some() {
                self.until(|status| status.waiters > 0).await;
            }
            let _ = workspace.open_first_tab().await;
            // Wake the commands that wait for a tab.
            self.status.send_modify(|_| {});
            workspace.next_change(Duration::from_secs(1)).await;
        }
    }

    pub(super) fn is_checkpointed(&self) -> bool {
        !self.terms.is_leased && !self.status.borrow().is_borrowed()
    }

    async fn keep_checkpointing(&self, storage: &StorageTracker) {
        loop {
            if timeout(CHECKPOINT_INTERVAL, storage.changed()).await.is_ok() {
                sleep(CHECKPOINT_DELAY).await;
            }
            self.checkpoint(storage.snapshot()).await;
        }
    }

    /// `snapshot` must not read the browser before it is polled.
    pub(super) async fn checkpoint(&self, snapshot: impl Future<Output = Result<Snapshot>>) {
        let last = self.checkpointer.lock().await;
        // A browser that is quitting has no tabs, which is not the state to come back to.
        if let Some(snapshot) = snapshot.await.ok().filter(Snapshot::has_tabs) {
            let launch = self.status.borrow().launch.clone();
            self.checkpointer.save(last, launch, snapshot).await;
        }
    }

    /// The emulation to bring back if the browser were lost now. It may be newer than the last checkpoint.
    /// A change that the browser has not answered may be what ends it, so then there is none.
    pub(super) fn current_emulation(&self) -> Option<Emulation> {
        let storage = self.work().filter(|_| self.is_checkpointed() && self.terms.joined.is_none())?;
        storage.workspace().emulator().confirmed_settings()
    }

    /// Replaces the emulation in the last checkpoint, which needs no browser.
    pub(super) async fn checkpoint_emulation(&self, emulation: Emulation) {
        let last = self.checkpointer.lock().await;
        if let Some(outdated) = last.checkpoint().filter(|it| it.snapshot.emulation != emulation) {
            let (launch, snapshot) =
                (outdated.launch.clone(), Snapshot { emulation, ..outdated.snapshot.clone() });
            self.checkpointer.save(last, launch, snapshot).await;
        }
    }

    /// Loads each tab whose renderer dies again, and leaves the others alone.
    async fn revive_tabs(&self, storage: &StorageTracker) {
        let mut strikes: HashMap<ContextId, Strikes> = HashMap::new();
        loop {
            let tab = storage.workspace().crashed_tab().await;
            let fate = self
                .lack_of_memory()
                .map_or("crashed".into(), |reason| format!("was ended for its memory ({reason})"));
            tracing::warn!(session = self.name, "a tab {fate}; loading it again");
            self.host.metrics.crashes.get_or_create(&[("kind", "tab")]).inc();
            self.log.append(SessionEvent::Milestone(format!("a tab {fate}")));
            self.change(Change::TabCrashed);
            strikes.retain(|tab, _| storage.workspace().model().has(tab));
            let strikes = strikes.entry(tab.id().clone()).or_default();
            strikes.crashed(self.usage.successes());
            sleep(strikes.backoff()).await;
            let message = if strikes.are_out() {
                *strikes = Strikes::default();
                storage.revive(&tab, "about:blank").await;
                format!("a tab {fate} again and again, so it was left blank; cookies and storage were kept")
            } else {
                storage.revive(&tab, &tab.url()).await;
                format!("a tab {fate} and was loaded again, without its form contents, script state or refs")
            };
            self.notify(NoticeKind::Recovery, message);
            strikes.recovered(self.usage.successes());
            self.open_to_commands(Change::TabRevived);
        }
    }
}
