//! A connection to one endpoint: a channel, with that endpoint's quirks applied to what comes in.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::channel::Channel;
use super::error::{Error, ErrorCode};
use super::event::Event;
use super::link::Link;
use super::protocol::browsing_context::{GetTree, Tree};
use super::protocol::goog::GetSession;
use super::protocol::ids::UserContextId;
use super::protocol::session::{Capabilities, New};
use super::vendor::{Chrome, Firefox, Presence, Quirks};
use crate::sync::Locked;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vendor {
    Chromedriver,
    Bridge(Presence),
    Firefox,
}

/// Clones share the connection.
#[derive(Clone)]
pub struct Connection {
    shared: Arc<Shared>,
    channel: Channel,
}

struct Shared {
    channel: Channel,
    quirks: Mutex<Arc<dyn Quirks>>,
    version: OnceLock<String>,
    staging: OnceLock<PathBuf>,
}

impl Drop for Shared {
    /// Nobody reads answers any more, so a task that still holds the channel must not wait for one.
    fn drop(&mut self) {
        self.channel.close();
    }
}

impl Deref for Connection {
    type Target = Channel;

    fn deref(&self) -> &Channel {
        &self.channel
    }
}

impl Connection {
    pub fn new(link: Link, vendor: Vendor) -> Self {
        let Link { tx, mut rx } = link;
        let closed = CancellationToken::new();
        let channel = Channel::new(tx, closed.clone());
        let shared = Arc::new(Shared {
            quirks: Mutex::new(quirks_of(vendor, &channel)),
            channel,
            version: OnceLock::new(),
            staging: OnceLock::new(),
        });
        let weak = Arc::downgrade(&shared);
        tokio::spawn(async move {
            while let Some(Some(message)) = closed.run_until_cancelled(rx.recv()).await {
                let Some(shared) = weak.upgrade() else { return };
                shared.receive(message);
            }
            if let Some(shared) = weak.upgrade() {
                shared.channel.close();
            }
        });
        Self { channel: shared.channel.clone(), shared }
    }

    /// The same connection for another user, who can close it for itself alone. It closes with this one.
    pub fn share(&self) -> Self {
        Self { shared: self.shared.clone(), channel: self.channel.share() }
    }

    /// The channel of all its users, on which one that has closed its share can still tidy up.
    pub fn whole(&self) -> &Channel {
        &self.shared.channel
    }

    /// What the standard lacks or this endpoint does in its own way.
    pub fn quirks(&self) -> Arc<dyn Quirks> {
        self.shared.quirks.locked().clone()
    }

    /// Begins the session of a browser that we have launched.
    pub async fn begin_session(&self, capabilities: Value) -> Result<Capabilities, Error> {
        let granted = self.send(New { capabilities }).await?.capabilities;
        let _ = self.shared.version.set(granted.browser_version.clone());
        Ok(granted)
    }

    /// The browser's major version, if [`Self::begin_session`] has learnt it.
    pub fn major_version(&self) -> Option<u32> {
        self.shared.version.get()?.split('.').next()?.parse().ok()
    }

    /// For a browser that cannot reach the user's files, the directory through which uploads and downloads pass.
    pub fn staging(&self) -> Option<&Path> {
        self.shared.staging.get().map(PathBuf::as_path)
    }

    pub fn stage_files_in(&self, directory: PathBuf) {
        let _ = self.shared.staging.set(directory);
    }

    /// Has the browser save downloads in `directory`, or else in [`Self::staging`], from where the caller moves them.
    pub async fn save_downloads_in(
        &self,
        directory: Option<&Path>,
        user_context: Option<&UserContextId>,
    ) -> Result<(), Error> {
        let directory = directory.map(|directory| self.staging().unwrap_or(directory));
        self.quirks().save_downloads_in(directory, user_context).await
    }

    /// Learns what is behind a remote end, which a session that was already there does not tell.
    pub async fn identify(&self) -> Result<Vendor, Error> {
        let vendor = match self.send(GetSession { context: Default::default() }).await {
            Err(Error::Closed) => return Err(Error::Closed),
            Err(error) if error.is(ErrorCode::UnknownCommand) => Vendor::Firefox,
            _ => Vendor::Chromedriver,
        };
        *self.shared.quirks.locked() = quirks_of(vendor, &self.shared.channel);
        Ok(vendor)
    }

    /// Lists the tabs, which shows that the browser itself works. `session.status` would not,
    /// because chromedriver answers it without asking the browser.
    pub fn probe(&self) -> impl Future<Output = Result<Tree, Error>> + use<> {
        self.send(GetTree { root: None, max_depth: Some(0) })
    }
}

impl Shared {
    fn receive(&self, mut message: Value) {
        let quirks = self.quirks.locked().clone();
        let mut take = |key: &str| message.get_mut(key).map(Value::take).unwrap_or_default();
        if let Some(id) = take("id").as_u64() {
            let Some(answer) = self.channel.take_pending(id) else { return };
            match take("error") {
                Value::String(code) => {
                    let message = take("message").as_str().unwrap_or_default().to_owned();
                    quirks.refuse(answer, code.as_str().into(), message);
                }
                _ => drop(answer.send(Ok(take("result")))),
            }
        } else if let Value::String(method) = take("method")
            && let Some(event) = quirks.standardize(Event::decode(method, take("params")))
        {
            self.channel.emit(event);
        }
    }
}

fn quirks_of(vendor: Vendor, channel: &Channel) -> Arc<dyn Quirks> {
    match vendor {
        Vendor::Bridge(presence) => Arc::new(Chrome::through_bridge(channel.clone(), presence)),
        Vendor::Chromedriver => Arc::new(Chrome::through_chromedriver(channel.clone())),
        Vendor::Firefox => Arc::new(Firefox::new(channel.clone())),
    }
}
