//! The browsers that light sessions share, as those see them: how far each has come, and who has a seat in it.

use std::sync::{Arc, Mutex};

use tokio::sync::watch;

use super::lifecycle::BrowserStatus;
use super::slots::Slot;
use crate::browser::Options;
use crate::driver::Browser;
use crate::sync::Locked;
use crate::wire::{Error, Notice, Result};

#[derive(Default)]
pub struct SharedBrowsers(pub(super) Mutex<Vec<Arc<SharedBrowser>>>);

pub(super) struct SharedBrowser {
    pub options: Arc<Options>,
    pub status: watch::Sender<Status>,
    /// Its slot, once it has died.
    pub vacant: Mutex<Option<Slot>>,
}

#[derive(Default)]
pub(super) struct Status {
    pub seats: usize,
    pub stage: Stage,
    /// It is late with an answer.
    pub is_late: bool,
}

#[derive(Default)]
pub(super) enum Stage {
    #[default]
    AwaitingSlot,
    Launching,
    Running(Running),
    /// With why it could not be launched, if that is so.
    Closing(Option<Error>),
    Closed(Option<Error>),
}

#[derive(Clone)]
pub struct Running {
    pub browser: Browser,
    pub status: BrowserStatus,
    /// What its launch exposes to the machine's other users.
    pub warning: Option<Notice>,
}

/// One session's claim on a shared browser, which runs for as long as there is any.
pub struct Seat(Arc<SharedBrowser>);

impl Drop for Seat {
    fn drop(&mut self) {
        self.0.status.send_modify(|status| status.seats -= 1);
    }
}

impl Seat {
    pub(super) fn new(browser: &Arc<SharedBrowser>) -> Self {
        browser.status.send_modify(|status| status.seats += 1);
        Self(browser.clone())
    }

    /// Returns once the limit on browsers no longer holds it up.
    pub async fn has_room(&self) {
        let _ =
            self.0.status.subscribe().wait_for(|status| !matches!(status.stage, Stage::AwaitingSlot)).await;
    }

    pub async fn running(&self) -> Result<Running> {
        let mut changes = self.0.status.subscribe();
        loop {
            match &changes.borrow_and_update().stage {
                Stage::AwaitingSlot | Stage::Launching => {}
                Stage::Running(running) => return Ok(running.clone()),
                Stage::Closing(failure) | Stage::Closed(failure) => {
                    return Err(failure.clone().unwrap_or_else(|| crate::bidi::Error::Closed.into()));
                }
            }
            let _ = changes.changed().await;
        }
    }

    /// If the browser goes with this seat or has gone already, returns when its processes have.
    pub async fn leave(self) {
        let mut changes = self.0.status.subscribe();
        drop(self);
        let is_done = |status: &Status| matches!(status.stage, Stage::Closed(_)) || status.takes_sessions();
        let _ = changes.wait_for(is_done).await;
    }
}

impl Status {
    pub fn takes_sessions(&self) -> bool {
        let is_alive = match &self.stage {
            Stage::AwaitingSlot | Stage::Launching => true,
            Stage::Running(running) => !running.browser.is_disconnected(),
            Stage::Closing(_) | Stage::Closed(_) => false,
        };
        is_alive && self.seats > 0
    }
}

impl SharedBrowsers {
    pub fn is_any_late(&self) -> bool {
        self.0.locked().iter().any(|browser| browser.status.borrow().is_late)
    }
}
