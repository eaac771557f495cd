//! A workspace's tabs and their frames, and which of them commands go to.

use std::collections::HashMap;

use super::dialog::Dialog;
use super::downloads::Downloads;
use super::event::SessionEvent;
use super::navigation::Navigation;
use super::urls::origin_of;
use crate::bidi::protocol::browsing_context::ContextInfo;
use crate::bidi::{ContextId, UserContextId};
use crate::wire::{Notice, NoticeKind};

#[derive(Debug, Default)]
pub struct Model {
    /// In the order they were opened, which is the order of their indices.
    pub(super) tabs: Vec<TabState>,
    /// Tabs and frames alike.
    pub(super) contexts: HashMap<ContextId, ContextState>,
    pub(super) current: ContextId,
    /// The user contexts of isolated pages. Each lasts as long as it has a tab.
    isolations: Vec<UserContextId>,
    pub downloads: Downloads,
    /// Counts the dialogs and downloads that pages have begun.
    pub prompts: u64,
    /// The browser may have kept a name and password for HTTP authentication.
    pub has_http_login: bool,
    /// What has happened since [`Self::take_events`].
    pub(super) events: Vec<SessionEvent>,
}

#[derive(Debug, Default)]
pub struct TabState {
    pub id: ContextId,
    /// The id of the first tab that stood for this page, through replacements and browsers.
    pub page_id: String,
    /// The frame that the `frame` command chose.
    pub(super) chosen_frame: Option<ContextId>,
    pub opener: Option<ContextId>,
    pub user_context: UserContextId,
    /// Oldest first. Frames of different sites can each open one; the last is in front.
    pub dialogs: Vec<Dialog>,
    /// How many dialogs of its present document have been closed.
    pub closed_dialogs: u64,
    /// Its renderer is dead, and it has not been loaded again yet.
    pub is_crashed: bool,
    pub crashes: u64,
    /// Counts the documents and history entries that it and its frames have shown.
    pub moves: u64,
    /// Counts the requests that it and its frames have started.
    pub requests: u64,
}

#[derive(Debug)]
pub(super) struct ContextState {
    pub parent: Option<ContextId>,
    pub url: String,
    /// The latest navigation to another document, finished or not.
    pub navigation: Option<Navigation>,
}

impl Model {
    pub fn tabs(&self) -> &[TabState] {
        &self.tabs
    }

    pub fn tab(&self, id: &ContextId) -> Option<&TabState> {
        self.tabs.iter().find(|tab| tab.id == *id)
    }

    pub fn index_of(&self, tab: &ContextId) -> Option<usize> {
        self.tabs.iter().position(|each| each.id == *tab)
    }

    /// The tab that holds a frame, or that is `context` itself.
    pub fn tab_of(&self, context: &ContextId) -> Option<&TabState> {
        self.tab(self.lineage(context).last()?)
    }

    pub(super) fn tab_of_mut(&mut self, context: &ContextId) -> Option<&mut TabState> {
        let index = self.index_of(self.lineage(context).last()?)?;
        self.tabs.get_mut(index)
    }

    /// The index of the first tab that shows a dialog.
    pub fn tab_with_dialog(&self) -> Option<usize> {
        self.tabs.iter().position(|tab| !tab.dialogs.is_empty())
    }

    /// The index of another tab that shows a dialog, and that descends from the same tab as `tab`.
    pub fn related_tab_with_dialog(&self, tab: &ContextId) -> Option<usize> {
        let is_related =
            |other: &TabState| other.id != *tab && self.first_opener(&other.id) == self.first_opener(tab);
        self.tabs.iter().position(|other| !other.dialogs.is_empty() && is_related(other))
    }

    /// The tab at the start of the chain of popups that leads to `context`, which may have closed.
    fn first_opener<'a>(&'a self, context: &'a ContextId) -> &'a ContextId {
        let Some(tab) = self.tab_of(context) else { return context };
        tab.opener.as_ref().map_or(&tab.id, |opener| self.first_opener(opener))
    }

    pub fn contexts(&self) -> impl Iterator<Item = &ContextId> {
        self.contexts.keys()
    }

    pub fn has(&self, context: &ContextId) -> bool {
        self.contexts.contains_key(context)
    }

    /// `context`, then the frames around it, then its tab.
    pub fn lineage<'a>(&'a self, context: &'a ContextId) -> impl Iterator<Item = &'a ContextId> {
        std::iter::successors(Some(context), |id| self.contexts.get(id)?.parent.as_ref())
    }

    /// `context` and every frame below it, outermost first.
    pub fn subtree(&self, context: &ContextId) -> Vec<ContextId> {
        let mut subtree = vec![context.clone()];
        let mut next = 0;
        while let Some(parent) = subtree.get(next) {
            let children = self.children(parent);
            subtree.extend(children);
            next += 1;
        }
        subtree
    }

    fn children(&self, parent: &ContextId) -> Vec<ContextId> {
        let children = self.contexts.iter().filter(|(_, context)| context.parent.as_ref() == Some(parent));
        children.map(|(id, _)| id.clone()).collect()
    }

    pub fn current_tab(&self) -> &ContextId {
        &self.current
    }

    /// Where commands go: the chosen frame, or else the current tab.
    pub fn current_frame(&self) -> &ContextId {
        self.chosen_frame(&self.current)
    }

    /// Where commands for `tab` go.
    pub fn chosen_frame<'a>(&'a self, tab: &'a ContextId) -> &'a ContextId {
        self.tab(tab).and_then(|tab| tab.chosen_frame.as_ref()).unwrap_or(tab)
    }

    /// The tab that users know by `id`.
    pub fn page(&self, id: &str) -> Option<&TabState> {
        self.tabs.iter().find(|tab| tab.page_id == id).or_else(|| self.tab(&id.into()))
    }

    pub fn set_page_id(&mut self, tab: &ContextId, page_id: &str) {
        if let Some(tab) = self.tab_of_mut(tab) {
            tab.page_id = page_id.into();
        }
    }

    /// Puts the tabs in the order of these ids, with any others last.
    pub fn order_pages(&mut self, ids: &[String]) {
        self.tabs.sort_by_key(|tab| ids.iter().position(|id| *id == tab.page_id).unwrap_or(ids.len()));
    }

    pub fn isolations(&self) -> &[UserContextId] {
        &self.isolations
    }

    /// Call it once `user_context` has a tab.
    pub fn isolate(&mut self, user_context: UserContextId) {
        self.isolations.push(user_context);
    }

    /// The user context of a tab or frame, if it is that of an isolated page.
    pub fn isolation_of(&self, context: &ContextId) -> Option<&UserContextId> {
        self.isolations.iter().find(|id| self.tab_of(context).is_some_and(|tab| tab.user_context == **id))
    }

    /// Forgets those whose last tab has closed.
    pub fn take_unused_isolations(&mut self) -> Vec<UserContextId> {
        self.isolations.extract_if(.., |id| self.tabs.iter().all(|tab| tab.user_context != *id)).collect()
    }

    /// Empty for a context that is gone.
    pub fn url(&self, context: &ContextId) -> &str {
        self.contexts.get(context).map_or("", |context| &context.url)
    }

    /// The origins of the documents from the tab's down to that of `context`. A blank one adds none.
    pub fn origins(&self, context: &ContextId) -> Vec<String> {
        let origins = self.lineage(context).map(|id| origin_of(self.url(id)));
        let mut origins: Vec<_> = origins.filter(|origin| origin.contains("://")).collect();
        origins.reverse();
        origins
    }

    pub fn navigation(&self, context: &ContextId) -> Option<&Navigation> {
        self.contexts.get(context)?.navigation.as_ref()
    }

    pub fn switch_to(&mut self, tab: &ContextId) {
        self.current = tab.clone();
        if let Some(tab) = self.tab_of_mut(tab) {
            tab.chosen_frame = None;
        }
    }

    pub fn choose_frame(&mut self, frame: &ContextId) {
        if let Some(tab) = self.tab_of_mut(frame) {
            tab.chosen_frame = Some(frame.clone());
        }
    }

    /// For an address that no event tells.
    pub fn set_url(&mut self, context: &ContextId, url: &str) {
        if let Some(context) = self.contexts.get_mut(context) {
            context.url = url.into();
        }
    }

    /// A crashed tab is about to be loaded again.
    pub fn revive(&mut self, tab: &ContextId) {
        if let Some(tab) = self.tab_of_mut(tab) {
            tab.is_crashed = false;
        }
    }

    /// Adds a context and its frames, unless they are known.
    pub fn add_context(&mut self, info: &ContextInfo) {
        self.add_below(info, info.parent.as_ref());
    }

    fn add_below(&mut self, info: &ContextInfo, parent: Option<&ContextId>) {
        let id = &info.context;
        if !self.has(id) && parent.is_none_or(|parent| self.has(parent)) {
            let context = ContextState { parent: parent.cloned(), url: info.url.clone(), navigation: None };
            self.contexts.insert(id.clone(), context);
            if parent.is_none() {
                self.add_tab(info);
            }
        }
        for child in &info.children {
            self.add_below(child, child.parent.as_ref().or(Some(id)));
        }
    }

    fn add_tab(&mut self, info: &ContextInfo) {
        if self.tabs.is_empty() {
            self.switch_to(&info.context);
        } else {
            self.events.push(SessionEvent::TabOpened(info.context.clone()));
        }
        self.tabs.push(TabState {
            id: info.context.clone(),
            page_id: info.context.to_string(),
            opener: info.original_opener.as_ref().and_then(|opener| self.lineage(opener).last().cloned()),
            user_context: info.user_context.clone().unwrap_or_else(UserContextId::initial),
            ..TabState::default()
        });
    }

    /// Forgets a context and its frames. If it was the current tab, its opener or a neighbour takes over.
    pub fn remove_context(&mut self, id: &ContextId) {
        self.contexts.remove(id);
        self.remove_frames_of(id);
        for tab in &mut self.tabs {
            tab.chosen_frame.take_if(|frame| frame == id);
        }
        let Some(index) = self.index_of(id) else { return };
        let closed = self.tabs.remove(index);
        self.events.push(SessionEvent::TabClosed(closed.id));
        if self.current == *id {
            let opener = closed.opener.filter(|opener| self.has(opener));
            let neighbour = self.tabs.get(index.saturating_sub(1)).map(|tab| tab.id.clone());
            self.switch_to(&opener.or(neighbour).unwrap_or_default());
        }
    }

    pub(super) fn remove_frames_of(&mut self, id: &ContextId) {
        for child in self.children(id) {
            self.remove_context(&child);
        }
    }

    /// Gives `new` the index of `old`, and makes it current if `old` was.
    pub fn replace_tab(&mut self, old: &ContextId, new: &ContextId) {
        if let (Some(from), Some(to)) = (self.index_of(old), self.index_of(new)) {
            self.tabs[to].page_id = std::mem::take(&mut self.tabs[from].page_id);
            self.tabs.swap(from, to);
            self.events.push(SessionEvent::TabReplaced { old: old.clone(), new: new.clone() });
        }
        if self.current == *old {
            self.switch_to(new);
        }
    }

    pub(super) fn notify(&mut self, kind: NoticeKind, message: impl Into<String>) {
        self.events.push(SessionEvent::PageNotice(Notice::new(kind, message)));
    }

    /// The events of the changes made since this was last called.
    pub fn take_events(&mut self) -> Vec<SessionEvent> {
        std::mem::take(&mut self.events)
    }
}
