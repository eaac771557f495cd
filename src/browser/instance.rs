//! A browser that a session holds, however it came by it.

use std::time::Duration;

use async_trait::async_trait;
use tokio::task::JoinHandle;

use super::portable::Portable;
use crate::bidi::Connection;
use crate::os;
use crate::wire::{Code, Error, Notice, Result};

/// Only a launched browser has processes, so only that can be killed.
#[async_trait]
pub trait Instance: Send + Sync {
    /// Waits until the browser answers, or says why it does not. To be called once.
    async fn connect(&mut self, patience: Duration) -> Result<Connection>;

    fn pids(&self) -> Option<Pids> {
        None
    }

    /// `None` if it cannot outlast an upgrade of the service.
    fn portable(&self) -> Option<Portable> {
        None
    }

    /// What its launch exposes to the machine's other users.
    fn warning(&self) -> Option<Notice> {
        None
    }

    /// Whether we only attached to it, so that its cookies and tabs are its owner's.
    fn is_borrowed(&self) -> bool {
        false
    }

    /// Waits until the browser is gone, and says how.
    async fn ended(&self) -> String;

    /// Gives it `grace` to save its profile. Returns how many processes had to be killed.
    async fn close(self: Box<Self>, grace: Duration) -> usize;
}

/// The processes of a running browser.
#[derive(Clone, Copy, Debug)]
pub struct Pids {
    pub keeper: i32,
    /// The keeper's child: the driver if there is one, else the browser.
    pub leader: i32,
    pub browser: i32,
}

impl Pids {
    /// Whether the browser or its driver is dead, or has been told to die.
    pub fn is_exiting(self) -> bool {
        os::is_exiting(self.browser) || self.leader != self.browser && os::is_exiting(self.leader)
    }
}

/// Holds a browser from before its first process on, so that a launch which is given up can still be closed.
#[derive(Default)]
pub struct BrowserHandle {
    starting: Option<JoinHandle<Result<Box<dyn Instance>>>>,
    instance: Option<Box<dyn Instance>>,
}

impl BrowserHandle {
    pub(super) fn of(instance: Box<dyn Instance>) -> Self {
        Self { starting: None, instance: Some(instance) }
    }

    /// Runs `start`, which forks and writes files, on the blocking pool.
    pub async fn start(
        &mut self,
        start: impl FnOnce() -> Result<Box<dyn Instance>> + Send + 'static,
    ) -> Result<&mut Box<dyn Instance>> {
        let started = self.starting.insert(tokio::task::spawn_blocking(start)).await;
        self.starting = None;
        Ok(self.instance.insert(started.map_err(|panic| Error::new(Code::Internal, panic.to_string()))??))
    }

    pub fn instance(&self) -> Option<&dyn Instance> {
        self.instance.as_deref()
    }

    /// See [`Instance::close`].
    pub async fn close(&mut self, grace: Duration) -> usize {
        if let Some(starting) = self.starting.take() {
            self.instance = starting.await.ok().and_then(Result::ok);
        }
        match self.instance.take() {
            Some(instance) => instance.close(grace).await,
            None => 0,
        }
    }
}
