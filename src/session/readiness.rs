//! Wakes a session for a command, and waits until it can take one.

use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use super::handle::Session;
use super::lifecycle::Lifecycle;
use super::progress;
use super::status::{Order, Status, Window};
use crate::persist::StorageTracker;
use crate::wire::{Code, Error, LaunchRequest, Result};

const CONSENT_HINT: &str =
    "waiting for the browser; if it asks whether to allow remote debugging, click Allow";
const CONSENT_HINT_AFTER: Duration = Duration::from_millis(700);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// A browser with a tab, and no tab that awaits its revival.
    Tabs,
    /// A browser, for a client that names its tabs and hears of their crashes itself.
    Browser,
}

/// Counts a command as wanting a browser.
struct Waiter<'a>(&'a Session);

impl Drop for Waiter<'_> {
    fn drop(&mut self) {
        self.0.status.send_modify(|status| status.waiters -= 1);
    }
}

impl Session {
    pub(super) async fn ready(
        &self,
        launch: &LaunchRequest,
        timeout: Duration,
        need: Need,
    ) -> Result<StorageTracker> {
        if launch.idle_timeout_ms.is_some() {
            self.status.send_modify(|status| status.launch.idle_timeout_ms = launch.idle_timeout_ms);
        }
        let verdict = self.verdict(&self.status.borrow(), launch, need);
        match verdict {
            Some(result) => result,
            None => Box::pin(self.wake(launch, timeout, need)).await,
        }
    }

    async fn wake(&self, launch: &LaunchRequest, timeout: Duration, need: Need) -> Result<StorageTracker> {
        let failed_wakes = self.status.borrow().failed_wakes;
        self.status.send_modify(|status| {
            let is_first = status.lifecycle.options().is_none() && status.waiters == 0;
            if is_first || matches!(status.order, Order::Sleep | Order::Wipe) {
                let was_launched = !status.launch.env.is_empty();
                let merge = if was_launched { LaunchRequest::resuming } else { LaunchRequest::over };
                status.launch = merge(launch.clone(), &status.launch);
            }
            status.waiters += 1;
        });
        let _waiter = Waiter(self);
        let (mut changes, started) = (self.status.subscribe(), Instant::now());
        let mut has_hinted = false;
        // Launches and restores are bounded by themselves; this only ends a wait on endless crashes.
        let limit = timeout + self.host.settings().launch_timeout * 2;
        loop {
            let deadline = {
                let status = changes.borrow_and_update();
                if let Some(failure) =
                    status.last_failure.as_ref().filter(|_| status.failed_wakes > failed_wakes)
                {
                    return Err(failure.clone());
                }
                if let Some(result) = self.verdict(&status, launch, need) {
                    return result;
                }
                let waits_for_others = matches!(status.lifecycle, Lifecycle::AwaitingSlot(..))
                    || status.lifecycle.options().is_some_and(|it| !it.is_local());
                started + if waits_for_others { timeout } else { limit }
            };
            tokio::select! {
                biased;
                _ = changes.changed() => {}
                () = sleep_until(deadline) => return Err(self.not_ready(deadline - started)),
                () = sleep_until(started + CONSENT_HINT_AFTER), if !has_hinted && self.awaits_consent() => {
                    progress::tell(CONSENT_HINT);
                    has_hinted = true;
                }
            }
        }
    }

    /// `None` while a command has to wait.
    fn verdict(&self, status: &Status, launch: &LaunchRequest, need: Need) -> Option<Result<StorageTracker>> {
        match status.order {
            Order::None => {}
            Order::Sleep | Order::Wipe => return None,
            Order::Suspend => {
                return Some(Err(Error::new(Code::ServiceUnavailable, "the service is stopping")));
            }
            Order::End | Order::Remove => return Some(Err(ended())),
        }
        let lifecycle = &status.lifecycle;
        // An agent's standing `--headless` is not at odds with what `show` has done since.
        let is_moved = status.window != Window::AsLaunched;
        let any_window = is_moved.then(|| LaunchRequest { headless: None, ..launch.clone() });
        if let Some(running) = lifecycle.options()?.conflict(any_window.as_ref().unwrap_or(launch)) {
            return Some(Err(self.conflict(&running)));
        }
        let (storage, pids) = (lifecycle.work()?, lifecycle.browser()?.pids);
        // A killed browser takes a moment to close its pipe, and a command sent meanwhile would be lost.
        let is_lost =
            pids.is_some_and(|pids| pids.is_exiting()) || storage.workspace().browser().is_disconnected();
        let has_tabs = matches!(lifecycle, Lifecycle::Ready(..)) && storage.workspace().is_usable();
        (!is_lost && (has_tabs || need == Need::Browser)).then(|| Ok(storage.clone()))
    }

    fn awaits_consent(&self) -> bool {
        matches!(&self.status.borrow().lifecycle, Lifecycle::Launching(_, options) if options.attached().is_some())
    }

    fn not_ready(&self, waited: Duration) -> Error {
        let waited = humantime::format_duration(waited);
        if self.awaits_consent() {
            return Error::new(
                Code::Timeout,
                format!("timeout after {waited} {CONSENT_HINT}; a longer --timeout waits on"),
            );
        }
        let status = self.status.borrow();
        if let Lifecycle::AwaitingSlot(..) = status.lifecycle {
            let limit = self.host.settings().max_browsers;
            let advice = "`vibium sessions` lists them; stop one, or raise pool.max_browsers";
            let message =
                format!("timeout after {waited}: the limit of {limit} browsers is in use; {advice}");
            return Error::new(Code::PoolFull, message);
        }
        let state = status.lifecycle.state().name();
        let what = status.remote().map_or(format!("the session is still {state}"), |remote| {
            format!("no browser yet from {remote}, which is slow or has us in its queue; a longer --timeout waits on")
        });
        let timed_out = Error::new(Code::Timeout, format!("timeout after {waited}: {what}"));
        status.last_failure.clone().unwrap_or(timed_out)
    }
}

pub fn ended() -> Error {
    Error::new(Code::SessionEnded, "the session was ended during the command")
}
