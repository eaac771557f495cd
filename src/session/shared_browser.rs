//! Each browser that light sessions share has a task that launches it, watches it, and ends it with its
//! last session. One that dies is not replaced here: its sessions each ask for a seat again.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::watch;

use super::host::Host;
use super::lifecycle::BrowserStatus;
use super::liveness;
use super::seats::{Running, Seat, SharedBrowser, Stage};
use super::slots::Slot;
use super::spare::Warm;
use crate::blocking;
use crate::browser::{BrowserHandle, Options, Profile};
use crate::sync::Locked;
use crate::wire::{LaunchRequest, Result};

/// How long the room of a browser that has died is kept for the one that its sessions will ask for.
const ROOM_KEPT: Duration = Duration::from_secs(3);

impl Host {
    /// A seat in a browser with these options that has one free, or else in a new one.
    pub(super) fn take_seat(self: &Arc<Self>, request: &LaunchRequest, options: &Arc<Options>) -> Seat {
        let limit = self.settings().light_sessions;
        let has_room = |browser: &&Arc<SharedBrowser>| {
            let status = browser.status.borrow();
            browser.options == *options && status.takes_sessions() && status.seats < limit
        };
        let running = self.shared_browsers.0.locked().iter().find(has_room).cloned();
        Seat::new(&running.unwrap_or_else(|| self.add_shared(request, options, None)))
    }

    /// Shares a browser that has gone on running through an upgrade, and gives `count` seats in it.
    pub(super) fn share_inherited(
        self: &Arc<Self>,
        options: &Arc<Options>,
        warm: Warm,
        count: usize,
    ) -> Vec<Seat> {
        let browser = self.add_shared(&LaunchRequest::default(), options, Some(warm));
        (0..count).map(|_| Seat::new(&browser)).collect()
    }

    /// It ends at once unless a seat is taken before the next await.
    fn add_shared(
        self: &Arc<Self>,
        request: &LaunchRequest,
        options: &Arc<Options>,
        warm: Option<Warm>,
    ) -> Arc<SharedBrowser> {
        let browser = Arc::new(SharedBrowser {
            options: options.clone(),
            status: watch::Sender::default(),
            vacant: Mutex::default(),
        });
        self.shared_browsers.0.locked().push(browser.clone());
        tokio::spawn(self.clone().keep_shared(browser.clone(), request.clone(), warm));
        browser
    }

    async fn keep_shared(
        self: Arc<Self>,
        shared: Arc<SharedBrowser>,
        request: LaunchRequest,
        warm: Option<Warm>,
    ) {
        let mut parts =
            Parts { slot: None, handle: BrowserHandle::default(), profile: Profile::fresh(&self.paths) };
        let mut changes = shared.status.subscribe();
        let (has_died, failure) = tokio::select! {
            biased;
            result = self.run_shared(&shared, &request, warm, &mut parts) => (result.is_ok(), result.err()),
            _ = changes.wait_for(|status| status.seats == 0) => (false, None),
        };
        shared.status.send_modify(|status| {
            if let Stage::Running(running) = &status.stage {
                running.browser.disconnect();
            }
            status.stage = Stage::Closing(failure.clone());
        });
        let Parts { slot, mut handle, profile } = parts;
        self.close(&mut handle, Duration::ZERO).await;
        blocking::run(move || profile.remove()).await;
        *shared.vacant.locked() = slot.filter(|_| has_died);
        shared.status.send_modify(|status| (status.stage, status.is_late) = (Stage::Closed(failure), false));
        if has_died {
            tokio::time::sleep(ROOM_KEPT).await;
        }
        shared.vacant.locked().take();
        self.shared_browsers.0.locked().retain(|each| !Arc::ptr_eq(each, &shared));
    }

    /// Returns when the browser has been lost, or could not be launched.
    async fn run_shared(
        &self,
        shared: &SharedBrowser,
        request: &LaunchRequest,
        mut warm: Option<Warm>,
        parts: &mut Parts,
    ) -> Result<()> {
        if warm.is_none() {
            warm = self.spare.take(&shared.options).await;
        }
        let browser = if let Some(warm) = warm {
            *parts = Parts { slot: Some(warm.slot), handle: warm.handle, profile: warm.profile };
            warm.browser
        } else {
            parts.slot = self.shared_browsers.0.locked().iter().find_map(|dead| dead.vacant.locked().take());
            if parts.slot.is_none() {
                parts.slot = Some(self.slots.take(|| self.spare.dismiss()).await);
            }
            shared.status.send_modify(|status| status.stage = Stage::Launching);
            self.launch(&mut parts.handle, request, &shared.options, &parts.profile).await?
        };
        let Some(instance) = parts.handle.instance() else { return Ok(()) };
        let pids = instance.pids();
        let status = BrowserStatus::of(&shared.options, Some(instance));
        let running = Running { browser: browser.clone(), status, warning: instance.warning() };
        shared.status.send_modify(|status| status.stage = Stage::Running(running));
        let on_late = |is_late| shared.status.send_modify(|status| status.is_late = is_late);
        let (kind, cause) = tokio::select! {
            biased;
            how = instance.ended() => ("browser", how),
            () = browser.disconnected() => ("browser", "the browser crashed".into()),
            () = liveness::frozen(&browser, pids, on_late) => ("frozen", "the browser froze".into()),
        };
        tracing::warn!("{cause}; its light sessions get another");
        self.metrics.crashes.get_or_create(&[("kind", kind)]).inc();
        Ok(())
    }
}

/// What has to be given back, however far the launch got.
struct Parts {
    slot: Option<Slot>,
    handle: BrowserHandle,
    profile: Profile,
}
