//! One browser kept warm for the next session that wants the same options.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::oneshot;
use tokio::task::JoinHandle;

use super::host::{Host, Slot};
use crate::browser::{Browser, Options, Profile};
use crate::page::Pages;
use crate::sync::Locked;
use crate::wire::LaunchRequest;

#[derive(Default)]
pub(super) struct Spare(Mutex<Inner>);

#[derive(Default)]
struct Inner {
    offer: Option<Offer>,
    /// Tasks that may still own a browser.
    tasks: Vec<JoinHandle<()>>,
    closed: bool,
}

/// Dropping it dismisses the browser.
struct Offer {
    options: Options,
    take: oneshot::Sender<oneshot::Sender<Warm>>,
}

pub(super) struct Warm {
    pub slot: Slot,
    pub browser: Browser,
    pub profile: Profile,
    pub pages: Pages,
}

impl Spare {
    pub fn dismiss(&self) {
        self.0.locked().offer = None;
    }

    /// Waits for a spare that is still starting, which beats starting another beside it.
    pub async fn take(&self, options: &Options) -> Option<Warm> {
        let offer = self.0.locked().offer.take_if(|offer| offer.options == *options)?;
        let (give, given) = oneshot::channel();
        offer.take.send(give).ok()?;
        given.await.ok()
    }
}

impl Host {
    /// Starts a spare for `wish`, if it is local and headless and there is room.
    pub fn warm_spare(self: &Arc<Self>, wish: &LaunchRequest) {
        if self.settings().spare && !self.settings().sends_away(wish) {
            self.launch_unclaimed(wish, self.settings().spare_timeout);
        }
    }

    /// Launches the settings' browser only to learn whether that works again.
    pub fn try_launch(self: &Arc<Self>) {
        self.launch_unclaimed(
            &LaunchRequest { headless: Some(true), ..LaunchRequest::default() },
            Duration::ZERO,
        );
    }

    fn launch_unclaimed(self: &Arc<Self>, wish: &LaunchRequest, lifetime: Duration) {
        let Some(options) = self.options(wish).ok().filter(|options| !options.has_window()) else { return };
        let mut inner = self.spare.0.locked();
        let is_there =
            inner.offer.as_ref().is_some_and(|offer| offer.options == options && !offer.take.is_closed());
        if is_there || inner.closed || self.waiting() > 0 {
            return;
        }
        let Some(slot) = self.try_slot() else { return };
        let (take, taken) = oneshot::channel();
        inner.offer = Some(Offer { options: options.clone(), take });
        inner.tasks.retain(|task| !task.is_finished());
        inner.tasks.push(tokio::spawn(keep_warm(self.clone(), wish.clone(), options, slot, lifetime, taken)));
    }

    /// Ends the spare, and starts no other.
    pub async fn close_spare(&self) {
        let tasks =
            std::mem::replace(&mut *self.spare.0.locked(), Inner { closed: true, ..Inner::default() }).tasks;
        futures_util::future::join_all(tasks).await;
    }
}

async fn keep_warm(
    host: Arc<Host>,
    wish: LaunchRequest,
    options: Options,
    slot: Slot,
    lifetime: Duration,
    taken: oneshot::Receiver<oneshot::Sender<Warm>>,
) {
    let (profile, mut browser) = (Profile::fresh(&host.paths), None);
    let handover = async {
        let mut taken = std::pin::pin!(taken);
        let mut launch = std::pin::pin!(host.launch(&mut browser, &wish, &options, &profile));
        let pages = tokio::select! {
            pages = &mut launch => pages.ok()?,
            give = &mut taken => return Some((give.ok()?, launch.await.ok()?)),
        };
        tokio::select! {
            give = taken => Some((give.ok()?, pages)),
            () = tokio::time::sleep(lifetime) => None,
            () = pages.bidi().closed() => None,
        }
    };
    let mut handover = handover.await.filter(|(give, _)| !give.is_closed());
    if let Some((_, pages)) = &handover
        && !super::liveness::answers_soon(pages).await
    {
        handover = None;
    }
    let (_slot, browser, profile) = match (handover, browser) {
        (Some((give, pages)), Some(browser)) => match give.send(Warm { slot, browser, profile, pages }) {
            Ok(()) => return,
            Err(warm) => (warm.slot, Some(warm.browser), warm.profile),
        },
        (_, browser) => (slot, browser, profile),
    };
    host.close(browser, Duration::ZERO).await;
    let _ = tokio::task::spawn_blocking(move || profile.remove()).await;
}
