//! The user contexts that exist, and the state of downloads.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;

use crate::bridge::error::{Code, Result, not_found};
use crate::bridge::ids::{BrowserContextId, DownloadId, FrameId, NavigationId, UserContextId};
use crate::bridge::macros::outgoing;

/// The browser contexts that were created as user contexts. The default one is not among them.
#[derive(Default)]
pub struct UserContexts(Vec<BrowserContextId>);

impl UserContexts {
    /// Chrome's id of a user context, or `None` for the default one, which commands leave unnamed.
    pub fn browser_context(&self, id: &UserContextId) -> Result<Option<BrowserContextId>> {
        match self.0.iter().find(|known| UserContextId::from(*known) == *id) {
            None if *id != UserContextId::default() => Err(not_found(Code::NoSuchUserContext, id)),
            found => Ok(found.cloned()),
        }
    }

    pub fn of_browser_context(&self, id: &BrowserContextId) -> UserContextId {
        if self.0.contains(id) { id.into() } else { UserContextId::default() }
    }

    pub fn all(&self) -> impl Iterator<Item = UserContextId> {
        [UserContextId::default()].into_iter().chain(self.0.iter().map(UserContextId::from))
    }

    pub fn created(&self) -> &[BrowserContextId] {
        &self.0
    }

    pub fn add(&mut self, id: BrowserContextId) {
        self.0.push(id);
    }

    pub fn remove(&mut self, id: &BrowserContextId) {
        self.0.retain(|known| known != id);
    }
}

#[derive(Clone, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum DownloadBehavior {
    Allowed { destination_folder: String },
    Denied,
}

#[derive(Default)]
pub struct Downloads {
    /// Holds for every user context that is not in [`Self::own_behavior`].
    pub global_behavior: Option<DownloadBehavior>,
    /// The user contexts that have a behavior of their own.
    pub own_behavior: HashSet<UserContextId>,
    pub running: HashMap<DownloadId, Download>,
}

outgoing! {
    /// A running download. It is written as the fields that its two events share.
    struct Download {
        /// The tab decides who hears of the end, because the frame may be gone by then.
        #[serde(skip)]
        tab: FrameId,
        context: FrameId,
        navigation: Option<NavigationId>,
        url: String,
        download: DownloadId,
    }
}
