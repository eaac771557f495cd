//! What all sessions share: settings, metrics, and the supply of browsers.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::Instant;

use super::spare::Spare;
use crate::browser::{Browser, Options, Profile};
use crate::metrics::Metrics;
use crate::page::Pages;
use crate::paths::Paths;
use crate::settings::Settings;
use crate::sync::Locked;
use crate::wire::{Code, Error, LaunchRequest, Result};

pub struct Host {
    pub paths: Paths,
    pub metrics: Metrics,
    pub(super) spare: Spare,
    settings: Mutex<Arc<Settings>>,
    slots: watch::Sender<Slots>,
    last_launch: Mutex<Option<Launch>>,
}

#[derive(Default)]
struct Slots {
    used: usize,
    wanted: usize,
}

/// The right to run one browser.
pub(super) struct Slot(Arc<Host>);

impl Drop for Slot {
    fn drop(&mut self) {
        self.0.slots.send_modify(|slots| slots.used -= 1);
    }
}

/// How the latest attempt to launch a browser went.
#[derive(Clone)]
pub struct Launch {
    pub at: Instant,
    pub wish: LaunchRequest,
    pub failure: Option<Code>,
}

impl Launch {
    /// Whether the settings alone chose the browser, so that the next client would fare the same.
    pub fn is_by_settings(&self) -> bool {
        self.wish
            == LaunchRequest {
                env: self.wish.env.clone(),
                headless: self.wish.headless,
                ..LaunchRequest::default()
            }
    }
}

impl Host {
    pub fn new(paths: Paths, settings: Settings) -> Arc<Self> {
        Arc::new(Self {
            paths,
            metrics: Metrics::new(),
            spare: Spare::default(),
            settings: Mutex::new(Arc::new(settings)),
            slots: watch::Sender::default(),
            last_launch: Mutex::default(),
        })
    }

    pub fn settings(&self) -> Arc<Settings> {
        self.settings.locked().clone()
    }

    pub fn set_settings(&self, settings: Settings) {
        *self.settings.locked() = Arc::new(settings);
        self.slots.send_modify(|_| {});
    }

    pub fn last_launch(&self) -> Option<Launch> {
        self.last_launch.locked().clone()
    }

    /// How many sessions wait for a browser that the limit denies them.
    pub fn waiting(&self) -> usize {
        self.slots.borrow().wanted
    }

    pub fn browsers(&self) -> usize {
        self.slots.borrow().used
    }

    pub(super) fn try_slot(self: &Arc<Self>) -> Option<Slot> {
        let limit = self.settings().max_browsers;
        let take = |slots: &mut Slots| {
            let is_free = slots.used < limit;
            slots.used += usize::from(is_free);
            is_free
        };
        self.slots.send_if_modified(take).then(|| Slot(self.clone()))
    }

    pub(super) async fn slot(self: &Arc<Self>) -> Slot {
        struct Waiting<'a>(&'a Host);
        impl Drop for Waiting<'_> {
            fn drop(&mut self) {
                self.0.slots.send_modify(|slots| slots.wanted -= 1);
            }
        }
        self.slots.send_modify(|slots| slots.wanted += 1);
        let (_waiting, mut changes) = (Waiting(self), self.slots.subscribe());
        loop {
            if let Some(slot) = self.try_slot() {
                return slot;
            }
            self.spare.dismiss();
            let _ = changes.changed().await;
        }
    }

    pub(super) fn options(&self, wish: &LaunchRequest) -> Result<Options> {
        Options::resolve(wish, &self.settings(), &self.paths)
            .inspect_err(|error| self.note_launch(wish, Some(error)))
    }

    /// Starts a browser into `place`, where it can be closed even if this future is dropped.
    pub(super) async fn launch(
        &self,
        place: &mut Option<Browser>,
        wish: &LaunchRequest,
        options: &Options,
        profile: &Profile,
    ) -> Result<Pages> {
        let settings = self.settings();
        let launch = async {
            let browser = place.insert(Browser::start(options, profile, &self.paths, &settings)?);
            self.metrics.launches.inc();
            let bidi = browser.connect(settings.launch_timeout).await?;
            let attached = tokio::time::timeout(settings.launch_timeout, Pages::attach(bidi)).await;
            let attached =
                attached.unwrap_or_else(|_| Err(Error::new(Code::LaunchFailed, "it stopped answering")));
            let did =
                options.remote().map_or("started".into(), |it| format!("at {} was reached", it.address));
            attached
                .map_err(|error| Error::new(Code::LaunchFailed, format!("the browser {did}, but {error}")))
        };
        let result = launch.await;
        self.note_launch(wish, result.as_ref().err());
        result
    }

    pub(super) async fn close(&self, browser: Option<Browser>, grace: Duration) {
        if let Some(browser) = browser {
            self.metrics.reaped.inc_by(browser.close(grace).await as u64);
        }
    }

    fn note_launch(&self, wish: &LaunchRequest, failure: Option<&Error>) {
        if let Some(error) = failure {
            self.metrics.launch_failures.inc();
            tracing::error!("{error}");
        }
        let failure = failure.map(|error| error.code);
        *self.last_launch.locked() = Some(Launch { at: Instant::now(), wish: wish.clone(), failure });
    }
}
