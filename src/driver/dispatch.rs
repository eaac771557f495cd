//! Hands each event of a browser to the workspace that it concerns.

use std::sync::{Arc, Mutex, Weak};

use super::downloads;
use super::emulation::Emulator;
use super::shared::{Scope, Shared};
use crate::bidi::{Event, EventData, UserContextId};
use crate::sync::Locked;

/// One for each browser.
#[derive(Default)]
pub struct Dispatcher(Mutex<State>);

#[derive(Default)]
struct State {
    workspaces: Vec<Weak<Shared>>,
    /// How many tabs guests are opening. The browser announces a tab before it says who asked for it.
    opening: usize,
    /// Events of tabs that nobody knows, kept while one of them may turn out to be a guest's.
    held: Vec<Arc<Event>>,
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
    pub fn add(&self, workspace: &Arc<Shared>) {
        let workspaces = &mut self.0.locked().workspaces;
        workspaces.retain(|each| each.strong_count() > 0);
        workspaces.push(Arc::downgrade(workspace));
    }

    pub fn remove(&self, workspace: &Arc<Shared>) {
        self.0.locked().workspaces.retain(|each| each.as_ptr() != Arc::as_ptr(workspace));
    }

    /// The workspaces whose tabs have the cookies of `user_context`.
    pub fn users_of(&self, user_context: Option<&UserContextId>) -> Vec<Arc<Shared>> {
        let mut workspaces = self.workspaces();
        workspaces.retain(|each| each.scope.user_context() == user_context);
        workspaces
    }

    pub fn begin_opening(&self, scope: &Scope) -> Opening<'_> {
        let is_guest = matches!(scope, Scope::Guest(_));
        self.0.locked().opening += usize::from(is_guest);
        Opening { dispatcher: self, is_guest }
    }

    pub fn dispatch(&self, event: &Arc<Event>) {
        let workspaces = self.workspaces();
        if let [only] = &workspaces[..]
            && only.scope == Scope::Browser
        {
            return receive(only, event);
        }
        let shows = |each: &&Arc<Shared>| event.context().is_some_and(|context| each.model().has(context));
        if let Some(owner) =
            workspaces.iter().find(shows).or_else(|| workspaces.iter().find(|each| began(each, event)))
        {
            return receive(owner, event);
        }
        {
            let mut state = self.0.locked();
            if state.opening > 0 && event.context().is_some() {
                return state.held.push(event.clone());
            }
        }
        if let Some(host) = workspaces.iter().find(|each| takes_over(&each.scope, event)) {
            receive(host, event);
        }
    }

    fn workspaces(&self) -> Vec<Arc<Shared>> {
        self.0.locked().workspaces.iter().filter_map(Weak::upgrade).collect()
    }
}

/// Whether `event` is about a frame, a popup or a download that a page of `workspace` has begun.
fn began(workspace: &Shared, event: &Event) -> bool {
    let model = workspace.model();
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

fn receive(shared: &Arc<Shared>, event: &Arc<Event>) {
    if let EventData::DownloadEnd(info) = &event.data {
        return downloads::finish(shared, info, event);
    }
    shared.apply(event);
    if let EventData::ContextCreated(info) = &event.data
        && info.parent.is_none()
    {
        Emulator { shared: shared.clone(), only_tab: None }.extend_to_new_tab(info.context.clone());
    }
}
