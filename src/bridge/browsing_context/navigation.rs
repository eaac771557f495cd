//! The navigations of one context, as a state machine: Chrome's reports go in, BiDi's events come out.
//!
//! A navigation is *commanded* until Chrome starts it, *pending* until it commits or fails, and
//! then *current*. Chrome knows it by a loader id, which it gets when it starts.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};

use serde::Deserialize;
use tokio::sync::watch;

use crate::bridge::events;
use crate::bridge::ids::{LoaderId, NavigationId};

pub const BLANK: &str = "about:blank";

const SUPERSEDED: &str = "navigation canceled by concurrent navigation";

/// `window.open()` asks for a blank document with an empty URL.
fn is_blank(url: &str) -> bool {
    url.is_empty() || url.split(['?', '#']).next() == Some(BLANK)
}

/// How far a navigation has come. The names are those of `wait` in commands.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Stage {
    #[serde(skip)]
    Started,
    #[default]
    #[serde(rename = "none")]
    Committed,
    Interactive,
    Complete,
}

#[derive(Clone, Debug)]
pub struct Progress {
    pub id: NavigationId,
    pub url: String,
    pub stage: Stage,
    pub failure: Option<String>,
}

/// A BiDi event that is due to be sent.
#[derive(Debug, PartialEq)]
pub struct NavigationEvent {
    pub method: &'static str,
    pub navigation: NavigationId,
    pub url: String,
}

struct Navigation {
    loader: Option<LoaderId>,
    progress: watch::Sender<Progress>,
}

impl Navigation {
    fn new(url: &str) -> Self {
        static LAST: AtomicU64 = AtomicU64::new(0);
        let id = format!("navigation-{}", LAST.fetch_add(1, Ordering::Relaxed) + 1).into();
        let progress = Progress { id, url: url.into(), stage: Stage::Started, failure: None };
        Self { loader: None, progress: watch::Sender::new(progress) }
    }

    fn id(&self) -> NavigationId {
        self.progress.borrow().id.clone()
    }

    fn has_loader(&self, loader: &LoaderId) -> bool {
        self.loader.as_ref() == Some(loader)
    }

    fn is_loading(&self) -> bool {
        let progress = self.progress.borrow();
        progress.stage < Stage::Complete && progress.failure.is_none()
    }

    fn set_url(&self, url: &str) {
        self.progress.send_modify(|progress| progress.url = url.into());
    }

    fn event(&self, method: &'static str) -> NavigationEvent {
        NavigationEvent { method, navigation: self.id(), url: self.progress.borrow().url.clone() }
    }

    fn reach(&self, stage: Stage, method: &'static str) -> NavigationEvent {
        self.progress.send_modify(|progress| progress.stage = stage);
        self.event(method)
    }

    fn fail(&self, reason: &str, method: &'static str) -> NavigationEvent {
        self.progress.send_modify(|progress| progress.failure = Some(reason.into()));
        self.event(method)
    }
}

#[derive(Default)]
pub struct Navigations {
    commanded: VecDeque<Navigation>,
    pending: Option<Navigation>,
    current: Option<Navigation>,
    /// The last navigation that failed. It may yet turn into a download or an error page.
    failed: Option<Navigation>,
    due_events: Vec<NavigationEvent>,
}

impl Navigations {
    pub fn take_due_events(&mut self) -> Vec<NavigationEvent> {
        std::mem::take(&mut self.due_events)
    }

    /// A command is about to ask Chrome for a navigation.
    pub fn command(&mut self, url: &str) -> watch::Receiver<Progress> {
        let navigation = Navigation::new(url);
        let progress = navigation.progress.subscribe();
        self.commanded.push_back(navigation);
        progress
    }

    /// The navigation that was last commanded will come as a request of the page's.
    pub fn leave_to_the_page(&mut self) {
        if let Some(navigation) = self.commanded.pop_back() {
            self.begin(navigation);
        }
    }

    /// Forgets the commanded navigation `id` if Chrome has not started it, as it then never will.
    pub fn withdraw(&mut self, id: &NavigationId) {
        self.commanded.retain(|navigation| navigation.id() != *id);
    }

    /// The page asks for a navigation. The renderer reports that before it replies to any later
    /// command, whereas the browser process may report the start after such a reply.
    pub fn request(&mut self, url: &str) -> NavigationId {
        // Chrome may ignore a repeat of the navigation that is under way. If not, it will start it.
        match self.pending.as_ref().filter(|pending| pending.progress.borrow().url == url) {
            Some(pending) => pending.id(),
            None => self.begin(Navigation::new(url)),
        }
    }

    pub fn start(&mut self, url: &str, loader: &LoaderId) {
        if self.is_pending(loader) || self.is_initial(url) {
            return;
        }
        let requested = self.pending.as_ref().filter(|pending| pending.loader.is_none());
        if !requested.is_some_and(|it| self.commanded.is_empty() || it.progress.borrow().url == url) {
            let navigation = self.commanded.pop_front().unwrap_or_else(|| Navigation::new(url));
            navigation.set_url(url);
            self.begin(navigation);
        }
        if let Some(pending) = &mut self.pending {
            pending.loader = Some(loader.clone());
        }
    }

    /// The blank document that every context begins with is no navigation.
    pub fn is_initial(&self, url: &str) -> bool {
        is_blank(url)
            && self.current.is_none()
            && self.pending.is_none()
            && self.commanded.front().is_none_or(|commanded| commanded.progress.borrow().url != url)
    }

    fn begin(&mut self, navigation: Navigation) -> NavigationId {
        self.fail(|_| true, SUPERSEDED);
        self.due_events.push(navigation.event(events::NAVIGATION_STARTED));
        self.pending.insert(navigation).id()
    }

    /// A new document is in place. One that was `restored` from the back-forward cache has kept its
    /// old loader, and will not load again.
    pub fn commit(&mut self, url: &str, loader: &LoaderId, restored: bool) {
        let matches = |it: &mut Navigation| restored || it.loader.is_none() || it.has_loader(loader);
        let navigation = if let Some(failed) = self.failed.take_if(|failed| failed.has_loader(loader)) {
            // The document is an error page, or was too far along for its successor to cancel.
            failed
        } else if let Some(pending) = self.pending.take_if(matches) {
            pending
        } else if is_blank(url) && self.current.is_none() {
            return;
        } else {
            let unannounced = self.commanded.pop_front().unwrap_or_else(|| Navigation::new(url));
            self.due_events.push(unannounced.event(events::NAVIGATION_STARTED));
            unannounced
        };
        self.abort("navigation aborted");
        navigation.set_url(url);
        if navigation.is_loading() {
            self.due_events.push(navigation.reach(Stage::Committed, events::NAVIGATION_COMMITTED));
        }
        self.current = Some(Navigation { loader: Some(loader.clone()), ..navigation });
        if restored {
            self.reach(loader, Stage::Interactive);
            self.reach(loader, Stage::Complete);
        }
    }

    /// A script writes the document anew, and it will load again. A context's first blank document
    /// gets a navigation then, for those events to name.
    pub fn reopen(&mut self, url: &str, loader: &LoaderId) {
        if self.current.is_none() {
            let navigation = Navigation { loader: Some(loader.clone()), ..Navigation::new(url) };
            navigation.progress.send_modify(|progress| progress.stage = Stage::Complete);
            self.current = Some(navigation);
        }
    }

    pub fn reach(&mut self, loader: &LoaderId, stage: Stage) {
        if let Some(current) = self.current.as_ref().filter(|current| current.has_loader(loader)) {
            let method = if stage == Stage::Complete { events::LOAD } else { events::DOM_CONTENT_LOADED };
            self.due_events.push(current.reach(stage, method));
        }
    }

    /// The URL changed and the document stayed.
    pub fn move_within_document(&mut self, url: &str, to_fragment: bool) {
        let matches = |it: &Navigation| it.loader.is_none() && it.progress.borrow().url == url;
        let commanded = self.commanded.iter().position(matches).and_then(|at| self.commanded.remove(at));
        // The page took its own request over, with the Navigation API.
        self.fail(matches, "the page handled the navigation itself");
        let navigation = commanded.unwrap_or_else(|| Navigation::new(url));
        let event = navigation.reach(Stage::Complete, events::FRAGMENT_NAVIGATED);
        if to_fragment {
            self.due_events.push(event);
        }
        if let Some(current) = &self.current {
            current.set_url(url);
        }
    }

    pub fn fail_loader(&mut self, loader: &LoaderId, reason: &str) {
        self.fail(|pending| pending.has_loader(loader), reason);
    }

    pub fn is_pending(&self, loader: &LoaderId) -> bool {
        self.pending.as_ref().is_some_and(|pending| pending.has_loader(loader))
    }

    pub fn has_committed(&self) -> bool {
        self.current.is_some()
    }

    pub fn has_unstarted(&self) -> bool {
        self.pending.as_ref().is_some_and(|pending| pending.loader.is_none())
    }

    pub fn is_unstarted(&self, id: &NavigationId) -> bool {
        self.pending.as_ref().is_some_and(|pending| pending.loader.is_none() && pending.id() == *id)
    }

    /// Gives up on the request `id` if Chrome has not started it.
    pub fn fail_unstarted(&mut self, id: &NavigationId) {
        if self.is_unstarted(id) {
            self.fail_pending("the navigation did not start");
        }
    }

    pub fn fail_pending(&mut self, reason: &str) {
        self.fail(|_| true, reason);
    }

    fn fail(&mut self, matches: impl Fn(&Navigation) -> bool, reason: &str) {
        if let Some(pending) = self.pending.take_if(|pending| matches(pending)) {
            self.due_events.push(pending.fail(reason, events::NAVIGATION_FAILED));
            self.failed = Some(pending);
        }
    }

    /// Fails the current navigation, because its document will never finish loading.
    pub fn abort(&mut self, reason: &str) {
        if let Some(current) = self.current.as_ref().filter(|current| current.is_loading()) {
            self.due_events.push(current.fail(reason, events::NAVIGATION_ABORTED));
        }
    }

    /// Ends everything that is under way.
    pub fn abandon(&mut self, reason: &str) {
        self.fail_pending(reason);
        self.abort(reason);
        // The client has heard of no start of these, so it gets no event for their end.
        for navigation in self.commanded.drain(..) {
            navigation.fail(reason, events::NAVIGATION_FAILED);
        }
    }

    /// The id of the navigation that Chrome knows as `loader`.
    pub fn id_of(&self, loader: &LoaderId) -> Option<NavigationId> {
        [&self.pending, &self.current, &self.failed]
            .into_iter()
            .flatten()
            .find(|it| it.has_loader(loader))
            .map(Navigation::id)
    }

    /// The id of the current navigation while it loads with no other one pending.
    pub fn loading(&self) -> Option<NavigationId> {
        self.current
            .as_ref()
            .filter(|current| current.is_loading() && self.pending.is_none())
            .map(Navigation::id)
    }

    /// The id of the navigation to `url` that brought no document, as one that becomes a download.
    pub fn without_document(&self, url: &str) -> Option<NavigationId> {
        [&self.pending, &self.failed]
            .into_iter()
            .flatten()
            .find(|it| it.progress.borrow().url == url)
            .map(Navigation::id)
    }

    pub fn redirect(&mut self, loader: &LoaderId, url: &str) {
        if let Some(pending) = self.pending.as_ref().filter(|pending| pending.has_loader(loader)) {
            pending.set_url(url);
        }
    }
}
