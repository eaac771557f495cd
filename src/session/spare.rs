//! One browser kept warm for the next session that wants the same options.

use std::sync::Mutex;

use tokio::sync::oneshot;
use tokio::task::JoinHandle;

use super::slots::Slot;
use crate::browser::{BrowserHandle, Options, Profile};
use crate::driver::Browser;
use crate::sync::Locked;

#[derive(Default)]
pub struct Spare(Mutex<Inner>);

#[derive(Default)]
struct Inner {
    offer: Option<Offer>,
    /// Tasks that may still own a browser.
    tasks: Vec<JoinHandle<()>>,
    is_closed: bool,
}

/// Dropping it dismisses the browser.
struct Offer {
    options: Options,
    take: oneshot::Sender<oneshot::Sender<Warm>>,
}

/// Gives the way to hand the browser over, once a session wants it.
pub type Wanted = oneshot::Receiver<oneshot::Sender<Warm>>;

pub struct Warm {
    pub slot: Slot,
    pub handle: BrowserHandle,
    pub profile: Profile,
    pub browser: Browser,
}

impl Spare {
    /// Offers a browser in the place of any other, unless one like it is on offer. `spawn` starts the
    /// task that keeps it, or declines.
    pub fn offer(&self, options: &Options, spawn: impl FnOnce(Wanted) -> Option<JoinHandle<()>>) {
        let mut inner = self.0.locked();
        let is_there =
            inner.offer.as_ref().is_some_and(|offer| offer.options == *options && !offer.take.is_closed());
        if is_there || inner.is_closed {
            return;
        }
        let (take, wanted) = oneshot::channel();
        let Some(task) = spawn(wanted) else { return };
        inner.offer = Some(Offer { options: options.clone(), take });
        inner.tasks.retain(|task| !task.is_finished());
        inner.tasks.push(task);
    }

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

    /// Ends the spare, and takes no other.
    pub async fn close(&self) {
        let closed = Inner { is_closed: true, ..Inner::default() };
        let tasks = std::mem::replace(&mut *self.0.locked(), closed).tasks;
        futures_util::future::join_all(tasks).await;
    }
}
