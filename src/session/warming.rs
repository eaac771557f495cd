//! Launches a browser that no session has asked for yet, and keeps it until one does.

use std::sync::Arc;
use std::time::Duration;

use super::host::Host;
use super::liveness;
use super::slots::Slot;
use super::spare::{Wanted, Warm};
use crate::blocking;
use crate::browser::{BrowserHandle, Options, Profile};
use crate::wire::LaunchRequest;

impl Host {
    /// Starts a spare for `request`, if it is local and headless and there is room.
    pub async fn warm_spare(self: &Arc<Self>, request: &LaunchRequest) {
        let settings = self.settings();
        if settings.spare && !settings.is_remote(request) && request.user_data_dir.is_none() {
            self.launch_unclaimed(request.clone(), settings.spare_timeout).await;
        }
    }

    /// Launches the settings' browser only to learn whether that works again.
    pub async fn try_launch(self: &Arc<Self>) {
        let request = LaunchRequest { headless: Some(true), ..LaunchRequest::default() };
        self.launch_unclaimed(request, Duration::ZERO).await;
    }

    pub fn dismiss_spare(&self) {
        self.spare.dismiss();
    }

    /// Ends the spare, and starts no other.
    pub async fn close_spare(&self) {
        self.spare.close().await;
    }

    async fn launch_unclaimed(self: &Arc<Self>, request: LaunchRequest, lifetime: Duration) {
        let Some(options) =
            self.options(&request).await.ok().filter(|it| !it.has_window() && it.attached().is_none())
        else {
            return;
        };
        if self.slots.wanted() > 0 {
            return;
        }
        self.spare.offer(&options, |wanted| {
            let slot = self.slots.try_take()?;
            Some(tokio::spawn(self.clone().keep_warm(request, options.clone(), slot, lifetime, wanted)))
        });
    }

    async fn keep_warm(
        self: Arc<Self>,
        request: LaunchRequest,
        options: Options,
        slot: Slot,
        lifetime: Duration,
        wanted: Wanted,
    ) {
        let (profile, mut handle) = (Profile::fresh(&self.paths), BrowserHandle::default());
        let handover = async {
            let mut wanted = std::pin::pin!(wanted);
            let mut launch = std::pin::pin!(self.launch(&mut handle, &request, &options, &profile));
            let (give, browser) = tokio::select! {
                launched = &mut launch => {
                    let browser = launched.ok()?;
                    tokio::select! {
                        give = wanted => (give.ok()?, browser),
                        () = tokio::time::sleep(lifetime) => return None,
                        () = browser.disconnected() => return None,
                    }
                }
                give = &mut wanted => (give.ok()?, launch.await.ok()?),
            };
            (!give.is_closed() && liveness::answers_soon(&browser).await).then_some((give, browser))
        };
        let (_slot, mut handle, profile) = match handover.await {
            Some((give, browser)) => match give.send(Warm { slot, handle, profile, browser }) {
                Ok(()) => return,
                Err(warm) => (warm.slot, warm.handle, warm.profile),
            },
            None => (slot, handle, profile),
        };
        self.close(&mut handle, Duration::ZERO).await;
        blocking::run(move || profile.remove()).await;
    }
}
