//! Opening an address, reloading, and moving through the history.

use std::time::Duration;

use serde::Serialize;
use serde_json::Value;
use tokio::time::{sleep, timeout};

use super::call::Call;
use super::frame::Frame;
use super::tab::Tab;
use crate::bidi::protocol::Command;
use crate::bidi::protocol::browsing_context::{Navigate, Readiness, Reload, TraverseHistory};
use crate::bidi::{NetworkFailure, is_error_page};
use crate::model::urls::{brief, is_other_fragment};
use crate::model::{Model, Navigation, Phase};
use crate::wire::{Code, Error, NoticeKind, Result};

/// How long a navigation under way gets to arrive, in a browser that would confuse it with ours.
const RIVAL_PATIENCE: Duration = Duration::from_secs(2);

const INTERRUPT_EVERY: Duration = Duration::from_millis(250);

/// How long a page that was stuck gets to start a navigation, and then to make way for the next page.
const UNLOAD_PATIENCE: Duration = Duration::from_secs(3);

/// Where a navigation ended, and with what HTTP status.
#[derive(Serialize)]
pub struct Arrival {
    url: String,
    status: Option<u64>,
}

/// What to do with a tab whose page is stuck and will not make way.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IfStuck {
    Replace,
    /// For a client that knows the tab by its id.
    Keep,
}

impl Frame {
    pub async fn title(&self, call: &Call) -> Result<String> {
        self.script(call, "title", Value::Null).await
    }

    /// The address as the document has it.
    pub async fn url(&self, call: &Call) -> Result<String> {
        let shown: String = self.script(call, "url", Value::Null).await?;
        Ok(if is_error_page(&shown) { self.known_url() } else { shown })
    }

    /// Opens `url` and waits for its load.
    pub async fn navigate(&self, call: &Call, url: &str, if_stuck: IfStuck) -> Result<Arrival> {
        self.shared.check_fence(url).map_err(|error| error.context("failed to navigate"))?;
        if !self.is_stuck().await {
            return self.open(call, url, false).await;
        }
        // A stuck page would hold up a navigation within its site for ever.
        let is_free = self.unstick().await;
        if if_stuck == IfStuck::Keep {
            return self.open(call, url, true).await;
        }
        if is_free {
            tokio::select! {
                biased;
                () = self.stuck_again() => {}
                arrival = self.open(call, url, true) => return arrival,
            }
        }
        let replacement = self.tab().replace().await?;
        call.notify(NoticeKind::Recovery, "the page was not responding, so a new tab took its place");
        replacement.main_frame().open(call, url, false).await
    }

    pub async fn reload(&self, call: &Call) -> Result<Arrival> {
        let reload = Reload { context: self.id.clone(), wait: Readiness::Complete };
        self.interrupting(self.is_stuck().await, self.load(call, reload)).await
    }

    /// Waits until the document, or the one that it leads on to, has loaded.
    pub async fn loaded(&self, call: &Call) -> Result<()> {
        call.on_timeout(not_loaded(call));
        self.usable(call).await?;
        self.script(call, "loaded", Value::Null).await
    }

    async fn is_stuck(&self) -> bool {
        self.awaited_url().is_none() && !self.responds().await
    }

    /// Returns if the answer to a navigation has come and the old page does not make way. A loop that
    /// starts again just then is out of an interruption's reach.
    async fn stuck_again(&self) {
        let before = self.moves();
        let earlier = self.navigation().map(|it| it.id);
        let has_started = |model: &Model| model.navigation(&self.id).map(|it| &it.id) != earlier.as_ref();
        if timeout(UNLOAD_PATIENCE, self.shared.wait_until(has_started)).await.is_ok() {
            let is_answered = |model: &Model| model.navigation(&self.id).is_none_or(|it| !it.is_unanswered());
            self.shared.wait_until(is_answered).await;
            sleep(UNLOAD_PATIENCE).await;
        }
        if self.moves() != before {
            std::future::pending().await
        }
    }

    async fn open(&self, call: &Call, url: &str, was_stuck: bool) -> Result<Arrival> {
        let rival = self.rival_navigation(call).await.filter(|other| other != url);
        let navigate = || {
            let command = Navigate { context: self.id.clone(), url: url.into(), wait: Readiness::Complete };
            self.interrupting(was_stuck, self.load(call, command))
        };
        let (before, from) = (self.moves(), self.known_url());
        match navigate().await {
            // A router can cancel a move within its document.
            Ok(_)
                if self.moves() == before
                    && is_other_fragment(&from, url)
                    && self.url(call).await? == from =>
            {
                let message = format!("the page cancelled it, and stays at {}", brief(&from));
                Err(Error::new(Code::NavigationFailed, message))
            }
            Ok(arrival) if rival.as_ref() == Some(&arrival.url) => navigate().await,
            result => result,
        }
        .map_err(|error| error.context("failed to navigate"))
    }

    /// The address of a navigation that is still under way and that the browser may take for ours.
    async fn rival_navigation(&self, call: &Call) -> Option<String> {
        if !self.shared.bidi().quirks().confuses_navigations() {
            return None;
        }
        let _ = timeout(RIVAL_PATIENCE, self.usable(call)).await;
        self.navigation().filter(|it| it.phase == Phase::Started).map(|it| it.url)
    }

    /// A page that was stuck may start its loop again from a timer, so it is interrupted until it is gone.
    async fn interrupting<T>(&self, was_stuck: bool, navigation: impl Future<Output = T>) -> T {
        let before = self.moves();
        let interrupt = async {
            while was_stuck && self.moves() == before {
                self.stop_script(INTERRUPT_EVERY).await;
                sleep(INTERRUPT_EVERY).await;
            }
            std::future::pending().await
        };
        tokio::select! {
            biased;
            arrived = navigation => arrived,
            never = interrupt => never,
        }
    }

    /// Sends a command that loads a document, and makes sense of how it ends.
    async fn load(&self, call: &Call, command: impl Command) -> Result<Arrival> {
        let earlier = self.navigation().map(|navigation| navigation.id);
        call.on_timeout(not_loaded(call));
        let result = self.send(call, command).await.map(drop);
        let latest = self.navigation().filter(|now| Some(&now.id) != earlier.as_ref());
        let is_interrupted = |latest: &Navigation| {
            latest.phase < Phase::Loaded && self.shared.bidi().quirks().completes_interrupted_loads()
        };
        match (result, latest) {
            // It was redirected to where it may not go.
            (Err(_), Some(Navigation { refusal: Some(refusal), .. })) => return Err(refusal),
            (Ok(()), Some(latest)) if is_interrupted(&latest) => self.loaded(call).await?,
            (Ok(()), _) => {}
            // The page arrived and greets us with a dialog. One that holds us on the old page is a failure.
            (Err(error), Some(latest)) if error.code == Code::DialogOpen && latest.phase > Phase::Started => {
            }
            // The page sent us on to another before it had loaded.
            (Err(error), Some(latest))
                if error.code == Code::BrowserError
                    && self.network_failure(&error).is_none()
                    && latest.failure.is_none()
                    && latest.phase != Phase::Abandoned =>
            {
                self.loaded(call).await?;
            }
            // An error status with no body gets the browser's own error page.
            (Err(error), Some(latest)) if error.code == Code::BrowserError && latest.status >= Some(400) => {}
            (Err(error), latest) if error.code == Code::BrowserError => {
                self.tab().expect_move();
                return Err(self.failed(error, latest.and_then(|latest| latest.status)));
            }
            (Err(error), _) => return Err(error),
        }
        Ok(self.arrived(call))
    }

    fn network_failure(&self, error: &Error) -> Option<NetworkFailure> {
        self.shared.bidi().quirks().network_failure(error.endpoint_message()?)
    }

    fn failed(&self, error: Error, status: Option<u64>) -> Error {
        let advice = match (status, self.network_failure(&error)) {
            (Some(status @ (204 | 205)), _) => format!("; HTTP {status} brings no page"),
            (Some(200), Some(NetworkFailure::Aborted)) => {
                "; if it is a download, `wait download` gives the file".into()
            }
            _ => String::new(),
        };
        Error::new(Code::NavigationFailed, error.message + &advice)
    }

    /// Reports an error status. The move itself is the command's answer, so it needs no notice.
    fn arrived(&self, call: &Call) -> Arrival {
        let (url, status) = (self.known_url(), self.navigation().and_then(|navigation| navigation.status));
        if self.is_main() {
            self.tab().expect_move();
        }
        if let Some(status @ 400..) = status {
            call.notify(NoticeKind::HttpStatus, format!("{} answered with HTTP {status}", brief(&url)));
        }
        Arrival { url, status }
    }
}

impl Tab {
    /// Moves `delta` steps through the history. No one event tells that this has ended: it may stay in
    /// the document, move only a frame, or wake a page from the back-forward cache. So the page is asked.
    pub async fn traverse(&self, call: &Call, delta: i64) -> Result<Arrival> {
        let frame = self.main_frame();
        let place = async || {
            let entry: String = frame.script(call, "historyEntry", Value::Null).await?;
            Ok::<_, Error>((entry, frame.moves()))
        };
        let before = place().await?;
        call.on_timeout(call.timed_out(": the page stayed, and may have cancelled the move"));
        frame.send(call, TraverseHistory { context: self.id.clone(), delta }).await?;
        while place().await? == before {
            self.shared.next_change(Duration::from_millis(50)).await;
        }
        call.on_timeout(not_loaded(call));
        frame.script::<()>(call, "loaded", Value::Null).await?;
        let url = frame.url(call).await?;
        self.shared.update(|model| model.set_url(&self.id, &url));
        Ok(frame.arrived(call))
    }

    /// Whether the network or the fence has kept `url` from it. A load also fails when the page shows a dialog or moves on.
    pub fn has_failed_to_load(&self, url: &str) -> bool {
        self.shared.check_fence(url).is_err()
            || self.main_frame().navigation().is_some_and(|it| it.failure.is_some())
    }

    /// Loads a page that the tab is to have again, with no notice. It is always by GET, so that a page
    /// that was reached by POST is not posted twice. `is_there` says that a stand-in has the address.
    pub async fn load_again(&self, url: &str, is_there: bool) -> Result<()> {
        /// Also covers a load that is given up on, which goes on by itself.
        struct Expected<'a>(&'a Tab);
        impl Drop for Expected<'_> {
            fn drop(&mut self) {
                self.0.expect_move();
            }
        }
        self.shared.check_fence(url)?;
        let _expected = Expected(self);
        // Should the load fail or the browser die again, the address is still on record.
        self.shared.update(|model| model.set_url(&self.id, url));
        let (bidi, context, wait) = (self.shared.bidi(), self.id.clone(), Readiness::Complete);
        let load = async {
            if is_there {
                bidi.send(Reload { context, wait }).await
            } else {
                bidi.send(Navigate { context, url: url.into(), wait }).await
            }
        };
        let frame = self.main_frame();
        let is_gone = |model: &Model| model.tab(&self.id).is_none_or(|tab| tab.is_crashed);
        tokio::select! {
            loaded = frame.until_dialog(load) => Ok(loaded?.map(drop)?),
            () = self.shared.wait_until(is_gone) => Ok(()),
        }
    }
}

fn not_loaded(call: &Call) -> Error {
    call.timed_out(" waiting for the page to load")
}
