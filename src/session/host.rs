//! What all sessions share: settings, metrics, and the supply of browsers.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::sync::watch;
use tokio::time::{Instant, timeout};

use super::memory::MemoryKills;
use super::seats::SharedBrowsers;
use super::slots::Slots;
use super::spare::Spare;
use crate::bidi::Connection;
use crate::browser::{self, BrowserHandle, Options, Profile, Starter};
use crate::driver::Browser;
use crate::metrics::Metrics;
use crate::paths::Paths;
use crate::secrets::Vault;
use crate::settings::Settings;
use crate::sync::Locked;
use crate::wire::{Code, Error, LaunchRequest, Result};
use crate::{blocking, persist};

pub struct Host {
    pub paths: Paths,
    pub metrics: Metrics,
    pub vault: Vault,
    pub slots: Slots,
    pub memory_kills: MemoryKills,
    pub shared_browsers: SharedBrowsers,
    pub viewers: watch::Sender<Viewers>,
    pub(super) spare: Spare,
    starter: Starter,
    settings: Mutex<Arc<Settings>>,
    last_launch: Mutex<Option<Launch>>,
}

/// The pages in which people watch the sessions.
#[derive(Default)]
pub struct Viewers {
    pub connected: usize,
    /// Those of them that are not hidden.
    pub looking: usize,
}

/// How the latest attempt to launch a browser went.
#[derive(Clone)]
pub struct Launch {
    pub at: Instant,
    pub request: LaunchRequest,
    pub failure: Option<Code>,
}

impl Launch {
    /// Whether the settings alone chose the browser, so that the next client would fare the same.
    pub fn is_by_settings(&self) -> bool {
        let LaunchRequest { env, headless, .. } = self.request.clone();
        self.request == LaunchRequest { env, headless, ..LaunchRequest::default() }
    }
}

impl Host {
    pub fn new(paths: Paths, settings: Settings) -> Arc<Self> {
        Self::with_starter(paths, settings, Arc::new(browser::start))
    }

    pub(super) fn with_starter(paths: Paths, settings: Settings, starter: Starter) -> Arc<Self> {
        let slots = Slots::default();
        slots.set_limit(settings.max_browsers);
        Arc::new(Self {
            vault: Vault::new(&paths),
            paths,
            metrics: Metrics::new(),
            slots,
            memory_kills: MemoryKills::default(),
            shared_browsers: SharedBrowsers::default(),
            viewers: watch::Sender::default(),
            spare: Spare::default(),
            starter,
            settings: Mutex::new(Arc::new(settings)),
            last_launch: Mutex::default(),
        })
    }

    pub fn settings(&self) -> Arc<Settings> {
        self.settings.locked().clone()
    }

    pub fn set_settings(&self, settings: Settings) {
        self.slots.set_limit(settings.max_browsers);
        *self.settings.locked() = Arc::new(settings);
    }

    pub fn last_launch(&self) -> Option<Launch> {
        self.last_launch.locked().clone()
    }

    /// Finds the browser that `request` and the settings ask for.
    pub async fn resolve(&self, request: &LaunchRequest) -> Result<Options> {
        let (request, settings, paths) = (request.clone(), self.settings(), self.paths.clone());
        blocking::run(move || Options::resolve(&request, &settings, &paths)).await
    }

    /// [`Self::resolve`], where a failure counts as a failed launch.
    pub(super) async fn options(&self, request: &LaunchRequest) -> Result<Options> {
        self.resolve(request).await.inspect_err(|error| self.note_launch(request, Some(error)))
    }

    /// Starts a browser in `handle`, through which it can be closed even if this future is dropped.
    pub(super) async fn launch(
        &self,
        handle: &mut BrowserHandle,
        request: &LaunchRequest,
        options: &Options,
        profile: &Profile,
    ) -> Result<Browser> {
        let settings = self.settings();
        let start = {
            let (starter, options, profile) = (self.starter.clone(), options.clone(), profile.clone());
            let (paths, settings) = (self.paths.clone(), settings.clone());
            move || starter(options, &profile, &paths, &settings)
        };
        let launch = async {
            let instance = handle.start(start).await?;
            self.metrics.launches.inc();
            let bidi = instance.connect(settings.launch_timeout).await?;
            self.first_contact(options, Self::prepare(bidi)).await
        };
        let result = launch.await;
        self.note_launch(request, result.as_ref().err());
        result
    }

    /// Sets a browser up for any session.
    pub(super) async fn prepare(bidi: Connection) -> Result<Browser> {
        let browser = Browser::attach(bidi).await?;
        persist::report_on_unload(&browser).await.map(|()| browser)
    }

    /// Runs the first commands to a new browser. If they fail, so has its launch.
    pub(super) async fn first_contact<T>(
        &self,
        options: &Options,
        work: impl Future<Output = Result<T>>,
    ) -> Result<T> {
        let reason = match timeout(self.settings().launch_timeout, work).await {
            Ok(Ok(done)) => return Ok(done),
            Ok(Err(error)) => error.message,
            Err(_) => "it stopped answering".into(),
        };
        let did = match options {
            Options::Local(_) => "started".into(),
            Options::Remote(endpoint) => format!("at {} was reached", endpoint.address),
            Options::Attached(_) => "was reached".into(),
        };
        Err(Error::new(Code::LaunchFailed, format!("the browser {did}, but {reason}")))
    }

    pub(super) async fn close(&self, handle: &mut BrowserHandle, grace: Duration) {
        self.metrics.reaped.inc_by(handle.close(grace).await as u64);
    }

    pub(super) fn note_launch(&self, request: &LaunchRequest, failure: Option<&Error>) {
        // That its owner has closed a browser, or that a client has asked for too much, says nothing of the service's health.
        if self.settings().attaches(request) || failure.is_some_and(|error| error.code == Code::NotAllowed) {
            return;
        }
        if let Some(error) = failure {
            self.metrics.launch_failures.inc();
            tracing::error!("{error}");
        }
        let failure = failure.map(|error| error.code);
        *self.last_launch.locked() = Some(Launch { at: Instant::now(), request: request.clone(), failure });
    }
}
