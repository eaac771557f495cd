//! Hands each event of a browser to the workspace that it concerns.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, Weak};

use crate::bidi::{Event, EventData, UserContextId};
use crate::model::Model;
use crate::sync::Locked;

/// Which tabs of its browser are a workspace's.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Scope {
    /// All that are no guest's.
    Browser,
    /// Those of one user context that are no guest's.
    UserContext(UserContextId),
    /// Those that it opens, in another workspace's user context.
    Guest(Option<UserContextId>),
}

impl Scope {
    /// Where it opens its tabs. `None` is the initial user context.
    pub fn user_context(&self) -> Option<&UserContextId> {
        match self {
            Self::Browser => None,
            Self::UserContext(id) => Some(id),
            Self::Guest(id) => id.as_ref(),
        }
    }
}

/// A workspace, as far as its browser has to know it.
pub trait Recipient: Send + Sync {
    fn scope(&self) -> &Scope;

    /// Whether `question` is true of its model.
    fn holds(&self, question: &dyn Fn(&Model) -> bool) -> bool;

    fn receive(self: Arc<Self>, event: &Arc<Event>);

    /// Its user context's downloads now go to `directory`.
    fn expect_downloads_in(&self, directory: Option<PathBuf>);
}

/// One for each browser.
#[derive(Default)]
pub struct Dispatcher(Mutex<Recipients>);

type StrayHandler = Arc<dyn Fn(&Event) + Send + Sync>;

#[derive(Default)]
struct Recipients {
    workspaces: Vec<Weak<dyn Recipient>>,
    /// How many tabs guests are opening. The browser announces a tab before it says who asked for it.
    opening: usize,
    /// Events of tabs that nobody knows, kept while one of them may turn out to be a guest's.
    held: Vec<Arc<Event>>,
    /// Gets the events that no workspace does, once any has had requests held for its policy.
    on_stray: Option<StrayHandler>,
}

/// Lasts from asking for a tab until it is in its workspace's model.
pub struct Opening<'a> {
    dispatcher: &'a Dispatcher,
    is_guest: bool,
}

impl Drop for Opening<'_> {
    fn drop(&mut self) {
        let held = {
            let mut state = self.dispatcher.0.locked();
            state.opening -= usize::from(self.is_guest);
            std::mem::take(&mut state.held)
        };
        held.iter().for_each(|event| self.dispatcher.dispatch(event));
    }
}

impl Dispatcher {
    pub fn add(&self, workspace: Arc<dyn Recipient>) {
        let workspaces = &mut self.0.locked().workspaces;
        workspaces.retain(|each| each.strong_count() > 0);
        workspaces.push(Arc::downgrade(&workspace));
    }

    pub fn remove(&self, workspace: &dyn Recipient) {
        self.0.locked().workspaces.retain(|each| !std::ptr::addr_eq(each.as_ptr(), workspace));
    }

    /// The workspaces whose tabs have the cookies of `user_context`.
    pub fn users_of(&self, user_context: Option<&UserContextId>) -> Vec<Arc<dyn Recipient>> {
        let mut workspaces = self.workspaces();
        workspaces.retain(|each| each.scope().user_context() == user_context);
        workspaces
    }

    pub fn begin_intercepting(&self, on_stray: impl Fn(&Event) + Send + Sync + 'static) {
        self.0.locked().on_stray = Some(Arc::new(on_stray));
    }

    /// It stays true, since a request may still be held by an intercept that has been removed.
    pub fn is_intercepting(&self) -> bool {
        self.0.locked().on_stray.is_some()
    }

    pub fn begin_opening(&self, scope: &Scope) -> Opening<'_> {
        let is_guest = matches!(scope, Scope::Guest(_));
        self.0.locked().opening += usize::from(is_guest);
        Opening { dispatcher: self, is_guest }
    }

    pub fn dispatch(&self, event: &Arc<Event>) {
        let workspaces = self.workspaces();
        if let [only] = &workspaces[..]
            && *only.scope() == Scope::Browser
        {
            return only.clone().receive(event);
        }
        let shows = |each: &&Arc<dyn Recipient>| {
            event.context().is_some_and(|context| each.holds(&|model| model.has(context)))
        };
        if let Some(owner) = workspaces
            .iter()
            .find(shows)
            .or_else(|| workspaces.iter().find(|each| each.holds(&|model| began(model, event))))
        {
            return owner.clone().receive(event);
        }
        {
            let mut state = self.0.locked();
            if state.opening > 0 && event.context().is_some() {
                return state.held.push(event.clone());
            }
        }
        if let Some(host) = workspaces.iter().find(|each| takes_over(each.scope(), event)) {
            return host.clone().receive(event);
        }
        let on_stray = self.0.locked().on_stray.clone();
        on_stray.inspect(|on_stray| on_stray(event));
    }

    fn workspaces(&self) -> Vec<Arc<dyn Recipient>> {
        self.0.locked().workspaces.iter().filter_map(Weak::upgrade).collect()
    }
}

/// Whether `event` is about a frame, a popup or a download that a page in `model` has begun.
fn began(model: &Model, event: &Event) -> bool {
    match &event.data {
        EventData::ContextCreated(info) => {
            info.parent.iter().chain(&info.original_opener).any(|it| model.has(it))
        }
        EventData::DownloadEnd(info) => model.downloads.is_running(&info.id()),
        _ => false,
    }
}

/// Whether a workspace gets an event that none knows: a tab that a person has opened, or a service worker's doing.
fn takes_over(scope: &Scope, event: &Event) -> bool {
    match (scope, &event.data) {
        (Scope::Browser, EventData::ContextCreated(_)) => true,
        (Scope::Browser, _) => event.context().is_none(),
        (Scope::UserContext(own), EventData::ContextCreated(info)) => info.user_context.as_ref() == Some(own),
        _ => false,
    }
}
