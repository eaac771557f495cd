//! What one reader has yet to be told.

use std::collections::HashMap;

use super::console::ConsoleMessage;
use crate::bidi::ContextId;
use crate::model::urls::brief;
use crate::model::{Model, Move, Navigation, SessionEvent};
use crate::wire::{Notice, NoticeKind};

/// A page can cause notices without end; past this many between two commands, the rest are dropped.
const MAX_PAGE_NOTICES: usize = 20;

/// A page can throw without end; past this many between two commands, `console` has the rest.
const MAX_PAGE_ERRORS: usize = 3;

#[derive(Default)]
pub struct Inbox {
    of_session: Vec<Notice>,
    of_pages: Vec<Notice>,
    /// These are put into words only when they are read, with each tab's index and address as they are then.
    tabs: HashMap<ContextId, TabChange>,
}

#[derive(Clone, Copy, PartialEq)]
enum TabChange {
    Opened,
    NewDocument,
    /// The address changed within the document, so no response belongs to it.
    NewUrl,
}

impl Inbox {
    pub(super) fn apply(&mut self, event: &SessionEvent) {
        match event {
            SessionEvent::SessionNotice(notice) => {
                self.of_session.retain(|earlier| earlier != notice);
                self.of_session.push(notice.clone());
            }
            SessionEvent::Retracted(kind) => self.of_session.retain(|notice| notice.kind != *kind),
            SessionEvent::PageNotice(notice) => self.add(notice.clone()),
            SessionEvent::TabOpened(tab) => drop(self.tabs.insert(tab.clone(), TabChange::Opened)),
            SessionEvent::Moved(moved) => self.moved(moved),
            SessionEvent::TabClosed(tab) | SessionEvent::Expected(tab) => drop(self.tabs.remove(tab)),
            SessionEvent::BrowserClosed => {
                self.of_pages.clear();
                self.tabs.clear();
            }
            SessionEvent::Reset => *self = Self::default(),
            _ => {}
        }
    }

    fn moved(&mut self, moved: &Move) {
        if moved.is_frame || !(moved.is_new_document || moved.is_new_url) {
            return;
        }
        let change = self.tabs.entry(moved.context.clone()).or_insert(TabChange::NewUrl);
        if moved.is_new_document && *change == TabChange::NewUrl {
            *change = TabChange::NewDocument;
        }
    }

    pub(super) fn logged(&mut self, message: &ConsoleMessage) {
        if message.is_exception() && self.page_errors() < MAX_PAGE_ERRORS {
            let first_line = brief(message.text.lines().next().unwrap_or_default());
            self.add(Notice::new(NoticeKind::PageError, format!("the page threw {first_line}")));
        }
    }

    pub(super) fn page_errors(&self) -> usize {
        self.of_pages.iter().filter(|notice| notice.kind == NoticeKind::PageError).count()
    }

    /// Adds a notice about the pages, unless it is there already or too many are.
    pub fn add(&mut self, notice: Notice) {
        if self.of_pages.len() < MAX_PAGE_NOTICES && !self.of_pages.contains(&notice) {
            self.of_pages.push(notice);
        }
    }

    /// `model` has the tabs as they are now. `page` is the id of the one that the command was for, if not the current.
    pub fn into_notices(mut self, model: &Model, page: Option<&str>) -> Vec<Notice> {
        let own_tab = page.and_then(|id| model.page(id)).map_or(model.current_tab(), |tab| &tab.id);
        // What was true when it happened may be over by now.
        let open: Vec<_> =
            model.tabs().iter().flat_map(|tab| &tab.dialogs).map(ToString::to_string).collect();
        self.of_pages.retain(|notice| match notice.kind {
            NoticeKind::Dialog => open.contains(&notice.message),
            NoticeKind::Download => model.downloads.oldest().is_some(),
            _ => true,
        });
        for (index, tab) in model.tabs().iter().map(|tab| &tab.id).enumerate() {
            let navigation = model.navigation(tab);
            match self.tabs.remove(tab) {
                Some(TabChange::Opened) => {
                    let url = brief(navigation.map_or(model.url(tab), |navigation| &navigation.url));
                    let message = format!("page {index} opened at {url}; `page switch {index}` goes there");
                    self.add(Notice::new(NoticeKind::Popup, message));
                }
                Some(change) if tab == own_tab => {
                    let detail = match navigation.filter(|_| change == TabChange::NewDocument) {
                        Some(Navigation { status: Some(status), .. }) => format!(" (HTTP {status})"),
                        Some(Navigation { failure: Some(failure), .. }) => format!(" ({failure})"),
                        _ => String::new(),
                    };
                    let message = format!("navigated to {}{detail}", brief(model.url(tab)));
                    self.add(Notice::new(NoticeKind::Navigation, message));
                }
                _ => {}
            }
        }
        self.of_session.into_iter().chain(self.of_pages).collect()
    }
}
