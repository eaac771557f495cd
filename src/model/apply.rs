//! Applies a browser's events to the model.

use std::sync::Arc;

use super::dialog::Dialog;
use super::event::{Move, SessionEvent};
use super::navigation::{Navigation, Phase};
use super::tree::{Model, TabState};
use super::urls::{brief, origin_of};
use crate::bidi::protocol::browsing_context::{NavigationInfo, PromptType};
use crate::bidi::protocol::network::NetworkEvent;
use crate::bidi::{ContextId, Event, EventData, NavigationId, brings_error_page, is_error_page};
use crate::wire::{Error, NoticeKind};

impl Model {
    /// The first event that it returns is the browser's own.
    pub fn apply(&mut self, event: &Arc<Event>) -> Vec<SessionEvent> {
        let tab = event.context().and_then(|context| self.tab_of(context)).map(|tab| tab.id.clone());
        self.events.push(SessionEvent::Protocol { event: event.clone(), tab: tab.clone() });
        self.has_http_login |=
            event.network().is_some_and(is_http_login) || matches!(event.data, EventData::AuthRequired(_));
        match &event.data {
            EventData::ContextCreated(info) => {
                self.add_context(info);
                if info.parent.is_none() {
                    self.events.push(SessionEvent::StateChanged);
                }
            }
            EventData::ContextDestroyed(info) => self.destroyed(&info.context),
            EventData::NavigationStarted(info) => self.started(info),
            EventData::NavigationCommitted(info) => self.committed(info),
            EventData::DomContentLoaded(info) => self.advance(info, Phase::Parsed),
            EventData::Load(info) => self.advance(info, Phase::Loaded),
            EventData::NavigationFailed(info) | EventData::NavigationAborted(info) => {
                self.abandon(&info.context, info.navigation.as_ref());
            }
            EventData::FragmentNavigated(info) | EventData::HistoryUpdated(info) => {
                self.abandon(&info.context, info.navigation.as_ref());
                self.moved(&info.context, &info.url, false);
            }
            EventData::DownloadWillBegin(info) => {
                self.abandon(&info.context, info.navigation.as_ref());
                self.prompts += 1;
                let name = self.downloads.begin(info);
                let message = format!("a download of {name:?} began; `wait download` gives its path");
                self.notify(NoticeKind::Download, message);
            }
            EventData::UserPromptOpened(prompt) => {
                let dialog = Dialog(prompt.clone());
                self.prompts += 1;
                self.notify(NoticeKind::Dialog, dialog.to_string());
                if let Some(tab) = self.tab_of_mut(&prompt.context) {
                    tab.dialogs.retain(|earlier| earlier.0.context != prompt.context);
                    tab.dialogs.push(dialog);
                }
            }
            EventData::UserPromptClosed(prompt) => self.dialog_closed(&prompt.context),
            EventData::BeforeRequestSent(request) => self.requested(request),
            EventData::ResponseStarted(request) | EventData::ResponseCompleted(request) => {
                self.responded(request);
            }
            EventData::FetchError(request) => self.request_failed(request),
            EventData::ChannelMessage(_) => {
                if let Some(tab) = tab.filter(|tab| Some(tab) == event.context()) {
                    let origin = origin_of(self.url(&tab));
                    let isolation = self.isolation_of(&tab).cloned();
                    self.events.push(SessionEvent::TabMessage {
                        tab,
                        origin,
                        isolation,
                        event: event.clone(),
                    });
                }
            }
            EventData::Crashed(info) => self.crashed(&info.context),
            _ => {}
        }
        self.take_events()
    }

    fn destroyed(&mut self, context: &ContextId) {
        if self.tab(context).is_some() {
            self.events.push(SessionEvent::StateChanged);
        }
        if self.tab_of(context).is_some_and(|tab| tab.chosen_frame.as_ref() == Some(context)) {
            self.notify(NoticeKind::PageClosed, "the chosen frame is gone; commands go to its page again");
        }
        let was_current = self.current == *context;
        let url = brief(self.url(context));
        self.remove_context(context);
        if was_current {
            let current = brief(self.url(&self.current));
            self.notify(NoticeKind::PageClosed, format!("the page at {url} closed; {current} is current"));
        }
    }

    fn started(&mut self, info: &NavigationInfo) {
        if let Some(context) = self.contexts.get_mut(&info.context) {
            let id = info.navigation.clone().unwrap_or_default();
            context.navigation = Some(Navigation::new(id, info.url.clone()));
        }
    }

    /// The navigation `id` of `context`, unless a later one has replaced it.
    fn navigation_mut(&mut self, context: &ContextId, id: Option<&NavigationId>) -> Option<&mut Navigation> {
        let navigation = self.contexts.get_mut(context)?.navigation.as_mut()?;
        (Some(&navigation.id) == id).then_some(navigation)
    }

    fn navigation_of_request(&mut self, request: &NetworkEvent) -> Option<&mut Navigation> {
        self.navigation_mut(request.context.as_ref()?, request.navigation.as_ref())
    }

    /// A page that wakes from the back-forward cache may be committed under the id of its first
    /// navigation, and no load follows.
    fn committed(&mut self, info: &NavigationInfo) {
        let awaited = self.contexts.get_mut(&info.context).and_then(|context| context.navigation.as_mut());
        let woken =
            awaited.filter(|it| it.phase == Phase::Started && it.url == info.url && it.status.is_none());
        match (woken, &info.navigation) {
            (Some(navigation), Some(id)) if navigation.id != *id => {
                navigation.id = id.clone();
                self.advance(info, Phase::Loaded);
            }
            _ => self.advance(info, Phase::Committed),
        }
    }

    fn advance(&mut self, info: &NavigationInfo, phase: Phase) {
        let Some(navigation) = self.navigation_mut(&info.context, info.navigation.as_ref()) else { return };
        let is_new_document = navigation.phase == Phase::Started;
        navigation.phase = navigation.phase.max(phase);
        if is_new_document {
            // An error page has an address of its own, which is of no use to anyone.
            let url = if is_error_page(&info.url) { navigation.url.clone() } else { info.url.clone() };
            self.moved(&info.context, &url, true);
        }
        self.events.push(SessionEvent::StateChanged);
    }

    fn abandon(&mut self, context: &ContextId, id: Option<&NavigationId>) {
        if let Some(navigation) = self.navigation_mut(context, id).filter(|it| it.phase < Phase::Loaded) {
            navigation.phase = Phase::Abandoned;
        }
    }

    fn moved(&mut self, id: &ContextId, url: &str, is_new_document: bool) {
        let Some(context) = self.contexts.get_mut(id) else { return };
        let (is_frame, is_new_url) = (context.parent.is_some(), context.url != url);
        context.url = url.into();
        if let Some(tab) = self.tab_of_mut(id) {
            tab.moves += 1;
            if is_new_document && !is_frame {
                tab.dialogs.retain(|dialog| dialog.0.context == *id);
                tab.closed_dialogs = 0;
            }
        }
        self.events.push(SessionEvent::Moved(Move {
            context: id.clone(),
            is_frame,
            is_new_document,
            is_new_url,
            origin: origin_of(url),
            origins: self.origins(id),
            isolation: self.isolation_of(id).cloned(),
        }));
        if !is_frame && (is_new_document || is_new_url) {
            self.events.push(SessionEvent::StateChanged);
        }
    }

    fn requested(&mut self, request: &NetworkEvent) {
        if let Some(tab) = request.context.as_ref().and_then(|context| self.tab_of_mut(context)) {
            tab.requests += 1;
        }
        if let Some(navigation) = self.navigation_of_request(request) {
            navigation.is_intercepted = request.is_blocked;
        }
    }

    /// We keep `request` from going out.
    pub fn refuse(&mut self, request: &NetworkEvent, refusal: Error) {
        if let Some(navigation) = self.navigation_of_request(request) {
            navigation.refusal = Some(refusal);
        }
    }

    fn responded(&mut self, request: &NetworkEvent) {
        let status = request.status();
        if let Some(navigation) = self.navigation_of_request(request) {
            navigation.status = status.filter(|status| !matches!(status, 301..=303 | 307 | 308));
            if matches!(status, Some(204 | 205)) {
                navigation.phase = Phase::Abandoned;
            }
        }
        // A login by fetch can end long after the command that started it.
        if request.request.method == "POST" {
            self.events.push(SessionEvent::StateChanged);
        }
    }

    /// The browser shows its error page under the address that failed, and may report no commit.
    fn request_failed(&mut self, request: &NetworkEvent) {
        let Some(navigation) = self.navigation_of_request(request) else { return };
        let reason = request.error_text.as_deref().unwrap_or_default();
        navigation.failure = Some(reason.into());
        if matches!(navigation.phase, Phase::Started | Phase::Abandoned)
            && brings_error_page(reason)
            && let Some(context) = &request.context
        {
            self.moved(context, &request.request.url, true);
        }
    }

    /// A dialog that has outlived its frame is reported under its tab.
    fn dialog_closed(&mut self, context: &ContextId) {
        let Some(TabState { dialogs, closed_dialogs, .. }) = self.tab_of_mut(context) else { return };
        *closed_dialogs += u64::from(dialogs.iter().any(|dialog| dialog.0.kind != PromptType::BeforeUnload));
        match dialogs.iter().position(|dialog| dialog.0.context == *context) {
            Some(index) => drop(dialogs.remove(index)),
            None => dialogs.clear(),
        }
    }

    fn crashed(&mut self, context: &ContextId) {
        let Some(tab) = self.tab_of_mut(context).filter(|tab| tab.id == *context) else { return };
        tab.is_crashed = true;
        tab.crashes += 1;
        tab.dialogs.clear();
        self.remove_frames_of(context);
    }
}

/// Whether a request has a login in its URL, or its server asks the browser for one.
fn is_http_login(event: &NetworkEvent) -> bool {
    let url = &event.request.url;
    let has_login = url.starts_with("http") && url.split('/').nth(2).is_some_and(|host| host.contains('@'));
    has_login || event.is_challenge()
}
