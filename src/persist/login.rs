//! Copies the whole of a login out of a running browser.

use std::time::Duration;

use tokio::time::timeout;

use super::databases::{self, Databases};
use super::freshness::Afterwards;
use super::snapshot::{SavedTab, Snapshot};
use super::tracker::StorageTracker;
use super::web_storage::harmless_url;
use crate::driver::{Tab, UserContext, Workspace};
use crate::events::EventLog;
use crate::model::urls::origin_of;
use crate::wire::{Code, Result};

/// A page that is busy for longer has its origin read through a stand-in.
const READ_TIME: Duration = Duration::from_secs(2);

/// An origin whose stand-in takes longer is left out.
const STAND_IN_TIME: Duration = Duration::from_secs(10);

/// Each origin that no tab shows costs a navigation, so only those that were visited last are read.
const MAX_UNSHOWN: usize = 20;

pub struct Login {
    /// With one blank tab, which has the session storage of the current one.
    pub snapshot: Snapshot,
    /// What could not be copied, in words.
    pub losses: Vec<String>,
}

/// Closes a tab of our own, even if its user is cancelled.
struct Scratch(Tab);

impl Drop for Scratch {
    fn drop(&mut self) {
        self.0.discard();
    }
}

/// A guest in a workspace, whose tab that one neither lists nor saves. It leaves even if its user is cancelled.
struct Visitor(Workspace);

impl Drop for Visitor {
    fn drop(&mut self) {
        let guest = self.0.clone();
        tokio::spawn(async move { guest.vacate().await });
    }
}

/// Databases that were read, and in words what was not.
#[derive(Default)]
pub struct Reading {
    pub found: Vec<Databases>,
    pub losses: Vec<String>,
}

impl StorageTracker {
    pub async fn copy_login(&self) -> Result<Login> {
        let Snapshot { cookies, passkeys, mut local_storage, frame_storage, tabs, current, .. } =
            self.take_snapshot(Afterwards::LosesProfile).await?;
        local_storage.retain(|saved| !saved.items.is_empty());
        let session_storage = tabs.into_iter().nth(current).unwrap_or_default().session_storage;
        let tabs = vec![SavedTab { url: "about:blank".into(), session_storage, ..SavedTab::default() }];
        let Reading { found: databases, losses } = self.read_databases().await?;
        let snapshot = Snapshot {
            cookies,
            passkeys,
            local_storage,
            frame_storage,
            databases,
            tabs,
            ..Snapshot::default()
        };
        Ok(Login { snapshot, losses })
    }

    /// The databases of the origins that tabs show or have shown.
    pub(super) async fn read_databases(&self) -> Result<Reading> {
        let (mut found, mut origins) = (Vec::new(), self.ledger().await.visited());
        for tab in self.tabs().iter().filter(|tab| tab.main_frame().is_scriptable()) {
            if origins.contains(&origin_of(&tab.url()))
                && let Ok(Ok(Some(read))) = timeout(READ_TIME, databases::read(&tab.main_frame())).await
            {
                origins.retain(|origin| *origin != read.origin);
                found.push(read);
            }
        }
        origins.drain(..origins.len().saturating_sub(MAX_UNSHOWN));
        let mut reading = self.read_unshown(&origins).await?;
        reading.found.extend(found);
        reading.found.retain(|read| !read.is_empty());
        reading.losses.extend(reading.found.iter().flat_map(Databases::losses));
        Ok(reading)
    }

    /// A page may have logged out just before it went to another site by itself.
    pub(super) async fn refresh_unshown_databases(&self) {
        let shown: Vec<_> = self.tabs().iter().map(|tab| origin_of(&tab.url())).collect();
        let mut origins: Vec<_> = self.ledger().await.databases().into_iter().map(|it| it.origin).collect();
        origins.retain(|origin| !shown.contains(origin) && !self.workspace.is_guest());
        if let Ok(Ok(Reading { found, .. })) = timeout(READ_TIME, self.read_unshown(&origins)).await {
            let mut ledger = self.ledger().await;
            found.into_iter().for_each(|read| ledger.note_databases(read));
        }
    }

    async fn read_unshown(&self, origins: &[String]) -> Result<Reading> {
        let mut reading = Reading::default();
        if origins.is_empty() {
            return Ok(reading);
        }
        let visitor = Visitor(self.workspace.admit_guest(EventLog::default()));
        let tab = visitor.0.user_context_named(self.user_context().id()).open_tab().await?;
        for origin in origins {
            let read = async {
                tab.show_stand_in(&harmless_url(origin)).await?;
                databases::read(&tab.main_frame()).await
            };
            match timeout(STAND_IN_TIME, read).await {
                Ok(Ok(read)) => reading.found.extend(read),
                Ok(Err(error)) if error.code == Code::Crashed => return Err(error),
                _ => reading
                    .losses
                    .push(format!("the IndexedDB of {origin} could not be read, and is left out")),
            }
        }
        visitor.0.vacate().await;
        Ok(reading)
    }

    /// Adds `all` to what the browser holds.
    pub(super) async fn write_databases(&self, user_context: &UserContext, all: &[Databases]) -> Result<()> {
        if all.is_empty() {
            return Ok(());
        }
        let scratch = Scratch(user_context.open_tab().await?);
        for each in all {
            let written = async {
                scratch.0.show_stand_in(&harmless_url(&each.origin)).await?;
                databases::write(&scratch.0.main_frame(), each).await?;
                self.note_databases(&scratch.0).await;
                Ok(())
            };
            let written: Result<()> = written.await;
            written.map_err(|error| error.context(format_args!("the IndexedDB of {}", each.origin)))?;
        }
        Ok(())
    }
}
