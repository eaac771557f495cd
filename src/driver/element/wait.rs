//! Waits that run inside the page, in short slices, so that they survive a navigation and end soon
//! after their command does.

use std::time::Duration;

use futures_util::stream::{FuturesUnordered, StreamExt};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::time::{Instant, timeout_at};

use super::handle::Element;
use super::locator::Locator;
use crate::driver::call::Call;
use crate::driver::frame::Frame;
use crate::wire::{Cause, Code, Error, Result};

const SLICE: Duration = Duration::from_millis(500);

/// A background tab's timers run late, so its last answer is not waited for longer than this.
const LATENESS: Duration = Duration::from_millis(300);

/// How long a widget may take to show its options, to show the choice, or to ask for files.
pub const WIDGET_PATIENCE: Duration = Duration::from_secs(3);

/// What still stood in the way when the time was up.
#[derive(Debug, Deserialize)]
pub struct Obstacle {
    pub reason: String,
    pub code: Code,
}

impl Obstacle {
    pub fn timed_out(self, call: &Call) -> Error {
        Error::new(self.code, format!("{}: {}", call.timeout_words(), self.reason)).caused_by(Cause::Deadline)
    }
}

pub type Waited<T> = std::result::Result<T, Obstacle>;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Answer<T> {
    Done(T),
    Obstacle(Obstacle),
}

impl Element {
    /// Calls an entry point built on `waitFor` until it is done or the call's deadline has passed.
    pub(super) async fn poll<T: DeserializeOwned>(
        &self,
        call: &Call,
        name: &str,
        args: Value,
    ) -> Result<Waited<T>> {
        self.poll_until(call, name, args, call.deadline).await
    }

    /// [`Self::poll`], where an obstacle at the deadline is the command's error.
    pub(super) async fn require<T: DeserializeOwned>(
        &self,
        call: &Call,
        name: &str,
        args: Value,
    ) -> Result<T> {
        self.poll(call, name, args).await?.map_err(|obstacle| obstacle.timed_out(call))
    }

    /// [`Self::poll`], where an obstacle at the deadline is a plain timeout that names the element.
    pub(super) async fn wait<T: DeserializeOwned>(&self, call: &Call, name: &str, args: Value) -> Result<T> {
        let waited = self.poll(call, name, args).await?;
        waited.map_err(|obstacle| call.timed_out(format!(" waiting for '{self}': {}", obstacle.reason)))
    }

    /// [`Self::poll`], for at most `patience`.
    pub(super) async fn poll_for<T: DeserializeOwned>(
        &self,
        call: &Call,
        name: &str,
        args: Value,
        patience: Duration,
    ) -> Result<Waited<T>> {
        self.poll_until(call, name, args, call.deadline.min(Instant::now() + patience)).await
    }

    async fn poll_until<T: DeserializeOwned>(
        &self,
        call: &Call,
        name: &str,
        mut args: Value,
        deadline: Instant,
    ) -> Result<Waited<T>> {
        // The first look does not wait, so that there is a reason to give whatever happens to the next.
        args["wait"] = 0.into();
        let mut answer = self.script(call, name, args.clone()).await?;
        loop {
            let obstacle = match answer {
                Answer::Done(value) => return Ok(Ok(value)),
                Answer::Obstacle(obstacle) => obstacle,
            };
            let left = deadline.saturating_duration_since(Instant::now());
            if left.is_zero() {
                return Ok(Err(obstacle));
            }
            args["wait"] = (left.min(SLICE).as_secs_f64() * 1000.0).ceil().into();
            match timeout_at(deadline + LATENESS, self.script(call, name, args.clone())).await {
                Ok(next) => answer = next?,
                Err(_) => return Ok(Err(obstacle)),
            }
        }
    }

    /// `state` is `attached`, `detached`, `visible` or `hidden`.
    pub async fn wait_for_state(&self, call: &Call, state: &str) -> Result<()> {
        self.wait::<bool>(call, "waitState", json!({"state": state})).await.map(drop)
    }
}

impl Frame {
    /// Waits until it or one of its frames shows `text`.
    pub async fn wait_for_text(&self, call: &Call, text: &str) -> Result<()> {
        let missing = || Error::new(Code::Timeout, format!("timeout waiting for text {text:?} to appear"));
        call.on_timeout(missing());
        if self.shows_text_by(call, text, call.deadline).await? { Ok(()) } else { Err(missing()) }
    }

    pub(super) async fn shows_text_by(&self, call: &Call, text: &str, deadline: Instant) -> Result<bool> {
        self.poll_subtree(call, &Locator::default(), "waitText", json!({"text": text}), deadline).await
    }

    /// Whether an entry point built on `waitFor` gets done by `deadline`, here or in any frame below.
    pub(super) async fn poll_subtree(
        &self,
        call: &Call,
        locator: &Locator,
        name: &str,
        args: Value,
        deadline: Instant,
    ) -> Result<bool> {
        loop {
            // Frames come and go, so they are listed anew for each slice.
            let slice_end = deadline.min(Instant::now() + SLICE);
            let look = async |frame: Frame| {
                let element = frame.element(locator.clone());
                let looking = element.poll_until::<bool>(call, name, args.clone(), slice_end);
                if frame.id == self.id {
                    return Ok(looking.await?.is_ok());
                }
                // A frame below that fails or keeps silent is no failure of the wait.
                Ok::<_, Error>(matches!(timeout_at(slice_end + LATENESS, looking).await, Ok(Ok(Ok(_)))))
            };
            let mut looks = FuturesUnordered::new();
            for frame in self.subtree() {
                looks.push(look(frame));
            }
            while let Some(found) = looks.next().await {
                if found? {
                    return Ok(true);
                }
            }
            if Instant::now() >= deadline {
                return Ok(false);
            }
        }
    }
}
