//! What all the handles of one workspace share.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};
use std::time::Duration;

use tokio::sync::watch;

use super::browser::Browser;
use super::dispatch::Scope;
use super::element::refs::Refs;
use super::policy::{Interception, Router};
use super::staging::StagedUploads;
use crate::bidi::protocol::browser::{ClientWindow, RemoveUserContext};
use crate::bidi::{Connection, ContextId, Event, PreloadScriptId};
use crate::events::EventLog;
use crate::model::{Emulation, Model, SessionEvent};
use crate::sync::Locked;

/// Only tokio's locks in here are held across an await.
pub struct Shared {
    pub browser: Browser,
    pub scope: Scope,
    pub log: EventLog,
    model: Mutex<Model>,
    /// Ticks after every change of `model`.
    changed: watch::Sender<()>,
    pub settings: Mutex<Settings>,
    pub refs: Mutex<RefsByTab>,
    pub router: Mutex<Router>,
    /// It is held while the browser is told.
    pub interception: tokio::sync::Mutex<Interception>,
    /// Held while a viewer's screenshot is taken, or the viewport is set: a screenshot ends by putting back the
    /// viewport that it began with. Where a screenshot closes an open list, a person's press holds it too.
    pub viewport: tokio::sync::Mutex<()>,
    /// Numbers the pointer's input source that is in use.
    pub mouse: Mutex<u8>,
    pub uploads: StagedUploads,
}

#[derive(Default)]
pub struct RefsByTab {
    pub tabs: HashMap<ContextId, Arc<Mutex<Refs>>>,
    /// The tab that was last given refs. If it has closed, a command may still mean those.
    pub last_numbered: Option<ContextId>,
}

/// What the user has set.
#[derive(Default)]
pub struct Settings {
    pub for_all_tabs: Applied,
    /// The workspace whose emulation a guest's pages have.
    pub host: Weak<Shared>,
    /// What a client library has set for single tabs.
    pub by_tab: HashMap<ContextId, Applied>,
    /// Where downloads go until the user chooses a directory.
    pub default_download_dir: Option<PathBuf>,
    /// The window as it was before the user first changed it.
    pub first_window: Option<ClientWindow>,
    /// It was there before an upgrade of the service, so not all that its pages have begun is known.
    pub is_inherited: bool,
}

/// Emulation, and the preload scripts that carry a part of it out.
#[derive(Default)]
pub struct Applied {
    pub emulation: Emulation,
    /// The browser has not answered the latest change.
    pub is_unconfirmed: bool,
    pub preloads: Vec<PreloadScriptId>,
}

impl Shared {
    /// From now on it gets the events of its tabs.
    pub fn new(browser: Browser, scope: Scope, log: EventLog) -> Arc<Self> {
        let shared = Arc::new(Self {
            browser,
            scope,
            log,
            model: Mutex::default(),
            changed: watch::Sender::new(()),
            settings: Mutex::default(),
            refs: Mutex::default(),
            router: Mutex::default(),
            interception: Default::default(),
            viewport: Default::default(),
            mouse: Mutex::default(),
            uploads: StagedUploads::default(),
        });
        shared.browser.dispatcher.add(shared.clone());
        shared
    }

    pub fn bidi(&self) -> &Connection {
        &self.browser.bidi
    }

    /// For reading. Changes go through [`Self::update`], so that those who wait see them.
    pub fn model(&self) -> impl std::ops::Deref<Target = Model> + use<'_> {
        self.model.locked()
    }

    /// Changes the model, and logs the events that follow from that.
    pub fn update<T>(&self, change: impl FnOnce(&mut Model) -> T) -> T {
        let mut model = self.model.locked();
        let result = change(&mut model);
        let events = model.take_events();
        drop(model);
        self.publish(events);
        result
    }

    /// Applies an event of the browser's, and logs the events that follow from it.
    pub fn apply(&self, event: &Arc<Event>) {
        let events = self.model.locked().apply(event);
        self.publish(events);
    }

    pub fn publish(&self, events: impl IntoIterator<Item = SessionEvent>) {
        for event in events {
            if let SessionEvent::TabClosed(tab) = &event {
                self.settings.locked().by_tab.remove(tab);
                self.refs.locked().tabs.remove(tab);
                let unused = self.model.locked().take_unused_isolations();
                for user_context in unused {
                    drop(self.bidi().whole().send(RemoveUserContext { user_context }));
                }
            }
            self.log.append(event);
        }
        self.changed.send_replace(());
    }

    /// Looks at the model now and after each change, until `check` gives something.
    pub async fn wait_for<T>(&self, mut check: impl FnMut(&Model) -> Option<T>) -> T {
        let mut changes = self.changed.subscribe();
        loop {
            if let Some(found) = check(&self.model.locked()) {
                return found;
            }
            let _ = changes.changed().await;
        }
    }

    pub async fn wait_until(&self, mut holds: impl FnMut(&Model) -> bool) {
        self.wait_for(|model| holds(model).then_some(())).await;
    }

    /// Returns at the next event, or after `at_most`: the pause of a loop that asks the page itself.
    pub async fn next_change(&self, at_most: Duration) {
        let _ = tokio::time::timeout(at_most, self.changed.subscribe().changed()).await;
    }
}
