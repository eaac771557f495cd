//! The state of a workspace that outlives its browser, and taking it.

use std::collections::BTreeMap;

use futures_util::future::join_all;
use serde::{Deserialize, Serialize};

use super::databases::Databases;
use super::freshness::Afterwards;
use super::items::{FrameItems, Items, OriginItems};
use super::ledger::Ledger;
use super::tracker::{LAST_READ_TIME, READ_TIME, StorageTracker};
use crate::bidi::ContextId;
use crate::bidi::protocol::passkeys::Passkey;
use crate::bidi::protocol::storage::Cookie;
use crate::driver::Tab;
use crate::model::urls::origin_of;
use crate::model::{Emulation, Model};
use crate::wire::Result;

/// Checkpoints store this shape: new fields need defaults, and none may change its meaning.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Snapshot {
    pub cookies: Vec<Cookie>,
    /// Those of the virtual authenticator, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passkeys: Option<Vec<Passkey>>,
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
    /// Each isolated page, with its popups, cookies and storage.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub isolated: Vec<Snapshot>,
    /// Where there are isolated pages: the ids of all pages in their order, and that of the current one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub arrangement: Option<(Vec<String>, String)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct SavedTab {
    /// The id by which users know it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub id: Option<String>,
    pub url: String,
    pub session_storage: BTreeMap<String, Items>,
    /// The session storage of the sites that it embeds.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub frames: Vec<FrameItems>,
}

impl Snapshot {
    /// The same login and settings in one blank tab.
    pub fn without_tabs(self) -> Self {
        Self { tabs: Vec::new(), current: 0, isolated: Vec::new(), arrangement: None, ..self }
    }

    /// [`Self::without_tabs`], but each isolated page keeps its login and its id.
    pub fn with_blank_tabs(mut self) -> Self {
        let blank = |page: Self| {
            let tab = SavedTab {
                id: page.tabs.first().and_then(|tab| tab.id.clone()),
                url: "about:blank".into(),
                ..SavedTab::default()
            };
            Self { tabs: vec![tab], ..page.without_tabs() }
        };
        let isolated = std::mem::take(&mut self.isolated).into_iter().map(blank).collect();
        Self { isolated, ..self.without_tabs() }
    }

    pub fn has_tabs(&self) -> bool {
        !self.tabs.is_empty() || !self.isolated.is_empty()
    }
}

impl StorageTracker {
    pub async fn snapshot(&self) -> Result<Snapshot> {
        self.with_isolated(Afterwards::KeepsRunning).await
    }

    /// For a browser that is about to be closed in good order.
    pub async fn last_snapshot(&self) -> Result<Snapshot> {
        for tracker in self.isolated().iter().chain([self]) {
            tracker.refresh_unshown_databases().await;
        }
        self.with_isolated(Afterwards::Closes).await
    }

    async fn with_isolated(&self, afterwards: Afterwards) -> Result<Snapshot> {
        let mut snapshot = self.take_snapshot(afterwards).await?;
        for tracker in self.isolated() {
            let own = Box::pin(tracker.take_snapshot(afterwards)).await?;
            snapshot.isolated.push(Snapshot { emulation: Emulation::default(), ..own });
        }
        let ids = || self.workspace.tabs().iter().map(Tab::page_id).collect();
        snapshot.arrangement =
            (!snapshot.isolated.is_empty()).then(|| (ids(), self.workspace.current_tab().page_id()));
        Ok(snapshot)
    }

    pub(super) async fn take_snapshot(&self, afterwards: Afterwards) -> Result<Snapshot> {
        let patience = if afterwards == Afterwards::Closes { LAST_READ_TIME } else { READ_TIME };
        let afterwards = if self.lacks_profile() { Afterwards::LosesProfile } else { afterwards };
        self.doubt_shown_origins().await;
        let tabs = self.tabs();
        join_all(tabs.iter().map(|tab| self.refresh(tab, false, patience))).await;
        if let Some(host) = self.host() {
            // The login is the host's to save.
            host.notify_one();
            return Ok(self.tabs_only(&*self.ledger().await));
        }
        let user_context = self.user_context();
        let (cookies, passkeys) = tokio::try_join!(user_context.cookies(), user_context.passkeys())?;
        let mut ledger = self.ledger().await;
        let shown = if ledger.embedded.is_empty() { Vec::new() } else { self.shown_places() };
        Ok(Snapshot {
            cookies,
            passkeys,
            local_storage: ledger.local_storage(afterwards),
            frame_storage: ledger.embedded.take_snapshot(&shown, afterwards),
            databases: ledger.databases(),
            visited: ledger.visited(),
            emulation: self.workspace.emulator().settings(),
            ..self.tabs_only(&ledger)
        })
    }

    fn tabs_only(&self, ledger: &Ledger) -> Snapshot {
        let (tabs, current) = (self.tabs(), self.workspace.current_tab());
        Snapshot {
            tabs: tabs.iter().map(|tab| saved_tab(ledger, tab)).collect(),
            current: tabs.iter().position(|tab| tab.id() == current.id()).unwrap_or(0),
            ..Snapshot::default()
        }
    }

    /// Any open document may have written since its origin was last read.
    async fn doubt_shown_origins(&self) {
        let mut ledger = self.ledger().await;
        let model = self.workspace.model();
        self.contexts(&model).for_each(|context| ledger.doubt(&origin_of(model.url(context))));
    }

    /// The origins that lead to each open document.
    fn shown_places(&self) -> Vec<Vec<String>> {
        let model = self.workspace.model();
        self.contexts(&model).map(|context| model.origins(context)).collect()
    }

    /// Its tabs and their frames.
    fn contexts<'a>(&'a self, model: &'a Model) -> impl Iterator<Item = &'a ContextId> {
        model.contexts().filter(|context| model.isolation_of(context) == self.isolation())
    }
}

fn saved_tab(ledger: &Ledger, tab: &Tab) -> SavedTab {
    let (url, mut storage) = (tab.url(), ledger.tab(tab.id()));
    let origin = origin_of(&url);
    storage.of_frames.retain(|frame| frame.top_origin() == origin);
    SavedTab { id: Some(tab.page_id()), url, session_storage: storage.by_origin, frames: storage.of_frames }
}
