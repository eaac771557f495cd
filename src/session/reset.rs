//! `reset`. The checkpoint is emptied first and kept locked, so that no crash can bring the old state back.

use tokio::time::timeout_at;

use super::checkpointer::LastGuard;
use super::handle::Session;
use super::readiness::Need;
use super::status::Order;
use crate::handlers::Job;
use crate::model::SessionEvent;
use crate::persist::Snapshot;
use crate::wire::{Code, Error, Outcome, Result};
use crate::{blocking, paths};

const DONE: &str = "Session reset";

impl Session {
    pub(super) async fn reset(&self, job: &Job) -> Result<Outcome> {
        self.check_resettable()?;
        self.check_no_guest_is_taken_over()?;
        if job.workspace.can_reset() && !self.has_had_guests() && self.halt_pages(job).await {
            self.while_running(&job.storage, self.reset_in_place(job)).await
        } else {
            self.reset_by_relaunch(job).await
        }
    }

    /// Stops the pages' scripts, and returns whether nothing that they have begun can outlast them.
    async fn halt_pages(&self, job: &Job) -> bool {
        let directory = self.store.dir().to_owned();
        // On a full disk, the browser would forget only in its memory.
        let is_disk_full = blocking::run(move || paths::is_disk_full(&directory));
        job.workspace.stop_scripts().await
            && !self.log.views(|views| views.requests.has_unanswered_fetch())
            && !is_disk_full.await
    }

    async fn reset_in_place(&self, job: &Job) -> Result<Outcome> {
        let reset = async {
            let _locked = self.empty_checkpoint(job).await?;
            job.workspace.reset().await
        };
        let is_clean = timeout_at(job.call.deadline, reset).await.map_err(|_| job.call.timed_out(""))??;
        if !is_clean && !self.terms.is_leased {
            // The next command gets a new browser.
            self.order(Order::Sleep);
        }
        Ok(Outcome::text(DONE))
    }

    /// For a workspace that cannot forget: closes it, deletes its profile, and opens another.
    async fn reset_by_relaunch(&self, job: &Job) -> Result<Outcome> {
        let locked = self.empty_checkpoint(job).await?;
        self.wipe();
        drop(locked);
        let launch = self.status.borrow().launch.clone();
        self.ready(&launch, job.call.timeout, Need::Tabs).await?;
        self.log.append(SessionEvent::Reset);
        Ok(Outcome::text(DONE))
    }

    /// Has the browser closed and its profile deleted, whatever else is ordered meanwhile.
    pub(super) fn wipe(&self) {
        self.status.send_modify(|status| status.wipes_profile = true);
        self.order(Order::Wipe);
    }

    fn check_resettable(&self) -> Result<()> {
        if self.status.borrow().is_borrowed() {
            let message = "this session only attached to its browser, so `reset` would wipe the owner's cookies and tabs";
            return Err(Error::new(Code::InvalidState, message));
        }
        if self.status.borrow().lifecycle.options().is_some_and(|it| it.has_user_data_dir()) {
            let message = "`reset` would wipe the profile in --user-data-dir, which is never deleted; stop the session, and delete that yourself";
            return Err(Error::new(Code::InvalidState, message));
        }
        if let Some(host) = &self.terms.kind.join {
            let message = format!(
                "this session has the login of {host:?}, which `reset` would wipe; reset that one, or stop this"
            );
            return Err(Error::new(Code::InvalidState, message));
        }
        Ok(())
    }

    async fn empty_checkpoint(&self, job: &Job) -> Result<LastGuard> {
        self.network.clear().await?;
        job.workspace.update_interception().await?;
        self.reset_guests().await;
        let last = self.checkpointer.lock().await;
        let launch = self.status.borrow().launch.clone();
        Ok(self.checkpointer.save(last, launch, Snapshot::default()).await)
    }
}
