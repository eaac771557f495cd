//! The state of a workspace that outlives its browser, and taking it.

use std::collections::BTreeMap;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};

use super::databases::Databases;
use super::freshness::Afterwards;
use super::items::{FrameItems, Items, OriginItems};
use super::ledger::Ledger;
use super::tracker::StorageTracker;
use crate::bidi::protocol::storage::Cookie;
use crate::driver::Tab;
use crate::model::Emulation;
use crate::model::urls::origin_of;
use crate::wire::Result;

/// Checkpoints store this shape: new fields need defaults, and none may change its meaning.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Snapshot {
    pub cookies: Vec<Cookie>,
    pub local_storage: Vec<OriginItems>,
    /// The local storage of embedded sites.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub frame_storage: Vec<FrameItems>,
    /// Only where no profile holds them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub databases: Vec<Databases>,
    /// The origins that tabs have shown, oldest first. Any of them may have databases.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub visited: Vec<String>,
    pub tabs: Vec<SavedTab>,
    pub current: usize,
    pub emulation: Emulation,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedTab {
    pub url: String,
    pub session_storage: BTreeMap<String, Items>,
    /// The session storage of the sites that it embeds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub frames: Vec<FrameItems>,
}

impl Snapshot {
    /// The same login and settings in one blank tab.
    pub fn without_tabs(self) -> Self {
        Self { tabs: Vec::new(), current: 0, ..self }
    }
}

impl StorageTracker {
    pub async fn snapshot(&self) -> Result<Snapshot> {
        self.take_snapshot(Afterwards::KeepsRunning).await
    }

    /// For a browser that is about to be closed in good order.
    pub async fn last_snapshot(&self) -> Result<Snapshot> {
        self.refresh_unshown_databases().await;
        self.take_snapshot(Afterwards::Closes).await
    }

    pub(super) async fn take_snapshot(&self, afterwards: Afterwards) -> Result<Snapshot> {
        let afterwards = if self.lacks_profile() { Afterwards::LosesProfile } else { afterwards };
        self.doubt_shown_origins().await;
        let tabs = self.workspace.tabs();
        join_all(tabs.iter().map(|tab| self.refresh(tab, false))).await;
        if let Some(host) = self.host() {
            // The login is the host's to save.
            host.notify_one();
            return Ok(self.tabs_only(&*self.ledger().await));
        }
        let cookies = self.workspace.user_context().cookies().await?;
        let mut ledger = self.ledger().await;
        let shown = if ledger.embedded.is_empty() { Vec::new() } else { self.shown_places() };
        Ok(Snapshot {
            cookies,
            local_storage: ledger.local_storage(afterwards),
            frame_storage: ledger.embedded.take_snapshot(&shown, afterwards),
            databases: ledger.databases(),
            visited: ledger.visited(),
            emulation: self.workspace.emulator().settings(),
            ..self.tabs_only(&ledger)
        })
    }

    fn tabs_only(&self, ledger: &Ledger) -> Snapshot {
        Snapshot {
            tabs: self.workspace.tabs().iter().map(|tab| saved_tab(ledger, tab)).collect(),
            current: self.workspace.current_tab().index().unwrap_or(0),
            ..Snapshot::default()
        }
    }

    /// Any open document may have written since its origin was last read.
    async fn doubt_shown_origins(&self) {
        let mut ledger = self.ledger().await;
        let model = self.workspace.model();
        model.contexts().for_each(|context| ledger.doubt(&origin_of(model.url(context))));
    }

    /// The origins that lead to each open document.
    fn shown_places(&self) -> Vec<Vec<String>> {
        let model = self.workspace.model();
        model.contexts().map(|context| model.origins(context)).collect()
    }
}

fn saved_tab(ledger: &Ledger, tab: &Tab) -> SavedTab {
    let (url, mut storage) = (tab.url(), ledger.tab(tab.id()));
    let origin = origin_of(&url);
    storage.of_frames.retain(|frame| frame.top_origin() == origin);
    SavedTab { url, session_storage: storage.by_origin, frames: storage.of_frames }
}
