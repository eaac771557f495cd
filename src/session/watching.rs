//! What a viewer may know of a session. Nothing here wakes it, counts as its use or takes a notice.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde::Serialize;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

use super::handle::Session;
use super::lifecycle::Lifecycle;
use crate::bidi::ContextId;
use crate::driver::{Camera, Picture, Tab};
use crate::persist::SavedTab;
use crate::text::cut;

/// No event tells that a title has changed.
const TITLE_INTERVAL: Duration = Duration::from_secs(1);

/// The pause after a camera has failed, and how long one may take to start.
const RETRY_PAUSE: Duration = Duration::from_millis(200);
const CAMERA_PATIENCE: Duration = Duration::from_secs(5);

const MAX_CHARS: usize = 2000;

#[derive(Clone, Default, Serialize)]
pub struct TabView {
    id: String,
    url: String,
    title: String,
    current: bool,
    dialog: Option<DialogView>,
}

#[derive(Clone, Serialize)]
struct DialogView {
    kind: String,
    message: String,
    answer: String,
}

/// A session's tabs as one viewer knows them: when it has no browser, as they were last.
pub struct TabWatcher {
    session: Arc<Session>,
    tabs: Vec<TabView>,
    titles: HashMap<ContextId, Title>,
    /// Reads the checkpoint of a session that was asleep before it was seen.
    stored: Option<AbortOnDropHandle<Vec<TabView>>>,
}

struct Title {
    text: String,
    asked: Instant,
    /// A page that is stuck is not asked again.
    answer: Option<AbortOnDropHandle<Option<String>>>,
}

impl TabWatcher {
    pub fn new(session: Arc<Session>) -> Self {
        let stored = session
            .work()
            .is_none()
            .then(|| AbortOnDropHandle::new(tokio::spawn(stored_tabs(session.clone()))));
        Self { session, tabs: Vec::new(), titles: HashMap::new(), stored }
    }

    /// It waits for no page, so a title may be a second old.
    pub fn tabs(&mut self) -> &[TabView] {
        let Some(storage) = self.session.work() else {
            if let Some(Some(Ok(tabs))) =
                self.stored.take_if(|task| task.is_finished()).map(FutureExt::now_or_never)
            {
                self.tabs = tabs;
            }
            return &self.tabs;
        };
        let (workspace, mut known) = (storage.workspace(), std::mem::take(&mut self.titles));
        self.stored = None;
        for tab in workspace.tabs() {
            let mut title = known.remove(tab.id()).unwrap_or_else(|| Title::ask(&tab, String::new()));
            title.refresh(&tab);
            self.titles.insert(tab.id().clone(), title);
        }
        let model = workspace.model();
        let views = model.tabs().iter().map(|tab| TabView {
            id: tab.page_id.clone(),
            url: cut(model.url(&tab.id), MAX_CHARS),
            title: self.titles.get(&tab.id).map(|title| title.text.clone()).unwrap_or_default(),
            current: tab.id == *model.current_tab(),
            dialog: tab.dialogs.last().map(|dialog| DialogView {
                kind: dialog.0.kind.to_string(),
                message: cut(&dialog.0.message, MAX_CHARS),
                answer: cut(&dialog.0.default_value, MAX_CHARS),
            }),
        });
        self.tabs = views.collect();
        &self.tabs
    }
}

async fn stored_tabs(session: Arc<Session>) -> Vec<TabView> {
    let read = session.checkpointer.on_disk(|store| {
        let snapshot = store.peek().ok()??.snapshot;
        let view = |(index, tab): (usize, &SavedTab)| TabView {
            id: index.to_string(),
            url: cut(&tab.url, MAX_CHARS),
            current: index == snapshot.current,
            ..TabView::default()
        };
        Some(snapshot.tabs.iter().enumerate().map(view).collect())
    });
    read.await.unwrap_or_default()
}

impl Title {
    fn ask(tab: &Tab, text: String) -> Self {
        let tab = tab.clone();
        let answer = tokio::spawn(async move { Some(tab.glance().await.ok()?.title) });
        Self { text, asked: Instant::now(), answer: Some(AbortOnDropHandle::new(answer)) }
    }

    fn refresh(&mut self, tab: &Tab) {
        if let Some(Some(Ok(Some(text)))) =
            self.answer.take_if(|task| task.is_finished()).map(FutureExt::now_or_never)
        {
            self.text = text;
        }
        if self.answer.is_none() && self.asked.elapsed() > TITLE_INTERVAL && tab.main_frame().is_scriptable()
        {
            *self = Self::ask(tab, std::mem::take(&mut self.text));
        }
    }
}

/// Follows a session's current tab, from one browser to the next.
pub struct SessionCamera {
    session: Arc<Session>,
    max_side: u32,
    /// With what returns when its tab is no longer the one to show.
    aimed: Option<(Camera, BoxFuture<'static, ()>)>,
}

impl SessionCamera {
    pub fn new(session: Arc<Session>, max_side: u32) -> Self {
        Self { session, max_side, aimed: None }
    }

    /// Until the next picture is asked for, which then comes whether or not it is new.
    pub fn turn_off(&mut self) {
        self.aimed = None;
    }

    /// Waits until there is something new to see.
    pub async fn next(&mut self) -> Picture {
        loop {
            let Some((camera, superseded)) = &mut self.aimed else {
                self.aimed = Self::aim(&self.session, self.max_side).await;
                if self.aimed.is_none() {
                    sleep(RETRY_PAUSE).await;
                }
                continue;
            };
            tokio::select! {
                biased;
                () = superseded => {}
                picture = camera.next() => match picture {
                    Ok(picture) => return picture,
                    Err(_) => sleep(RETRY_PAUSE).await,
                },
            }
            self.aimed = None;
        }
    }

    async fn aim(session: &Session, max_side: u32) -> Option<(Camera, BoxFuture<'static, ()>)> {
        session.until(|status| matches!(status.lifecycle, Lifecycle::Ready(..))).await;
        let tab = session.work()?.workspace().current_tab();
        let superseded = tab.superseded().boxed();
        Some((timeout(CAMERA_PATIENCE, tab.camera(max_side)).await.ok()?.ok()?, superseded))
    }
}
