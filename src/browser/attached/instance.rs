//! An attached browser as a session holds it: a bridge of its own on the service's one connection.

use std::time::Duration;

use async_trait::async_trait;

use super::connections::Share;
use super::target::Target;
use crate::bidi::{Connection, Presence, Vendor};
use crate::browser::instance::Instance;
use crate::paths::Paths;
use crate::wire::{Code, Error, Notice, NoticeKind, Result};

pub struct Attached {
    target: Target,
    share: Share,
    /// It listens on this machine, and lets anyone in unless it asks for consent.
    is_open_to_all: bool,
    display: Option<String>,
    bidi: Option<Connection>,
}

impl Attached {
    /// Begins to connect. It reads files.
    pub fn open(target: &Target, paths: &Paths) -> Result<Self> {
        let (address, path) = target.locate(paths)?;
        let is_open_to_all = address.is_loopback() && address.secret_headers().is_empty();
        let display = target.display.clone().filter(|_| address.is_loopback());
        Ok(Self {
            display,
            target: target.clone(),
            share: Share::of(address, path),
            is_open_to_all,
            bidi: None,
        })
    }
}

#[async_trait]
impl Instance for Attached {
    /// A person may have to answer first, so only the command's own timeout bounds the wait.
    async fn connect(&mut self, _: Duration) -> Result<Connection> {
        let failed =
            |reason| Error::new(Code::LaunchFailed, format!("failed to attach to {}: {reason}", self.target));
        let dialled = self.share.dialled().await.map_err(failed)?;
        self.is_open_to_all &= !dialled.asks_consent;
        let bidi =
            Connection::new(dialled.socket.bridge(self.display.clone()), Vendor::Bridge(Presence::Attached));
        Ok(self.bidi.insert(bidi).clone())
    }

    fn warning(&self) -> Option<Notice> {
        let message =
            "this browser's debugging port asks for no consent, so any user of this machine can drive it";
        self.is_open_to_all.then(|| Notice::new(NoticeKind::OpenPort, message))
    }

    fn is_borrowed(&self) -> bool {
        true
    }

    async fn ended(&self) -> String {
        if let Some(bidi) = &self.bidi {
            bidi.closed().await;
        }
        format!("{} was closed", self.target)
    }

    async fn close(self: Box<Self>, _: Duration) -> usize {
        self.bidi.iter().for_each(|bidi| bidi.close());
        0
    }
}
