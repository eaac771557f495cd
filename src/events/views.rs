//! What commands ask of the past: notices, console messages, requests and the timeline. Each is brought up to date
//! as an event is appended and has a bound of its own, so a flood of one kind costs no other kind.

use super::console::{ConsoleMessage, Level};
use super::latest::Latest;
use super::notices::Inbox;
use super::requests::Requests;
use super::sockets::Sockets;
use super::timeline::{ItemKind, Timeline};
use crate::bidi::{ContextId, Event, EventData};
use crate::model::SessionEvent;

/// Who reads notices. Command lines cannot be told apart by their client, but by what they are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reader {
    /// Whoever works in the session.
    Agent,
    /// Whoever only looks at the console and the requests. It takes no notice from the agent.
    Observer,
}

#[derive(Default)]
pub struct Views {
    pub console: Latest<ConsoleMessage>,
    pub requests: Requests,
    pub sockets: Sockets,
    pub timeline: Timeline,
    is_private: bool,
    /// How many times that has ended.
    handbacks: u64,
    agent: Inbox,
    observer: Inbox,
}

impl Views {
    pub(super) fn apply(&mut self, event: &SessionEvent) {
        self.agent.apply(event);
        self.observer.apply(event);
        match event {
            SessionEvent::Protocol { event, tab } => self.apply_protocol(event, tab.as_ref()),
            SessionEvent::Private(is_private) => {
                self.is_private = *is_private;
                self.handbacks += u64::from(!is_private);
            }
            SessionEvent::Milestone(text) => _ = self.timeline.add(ItemKind::Session, text),
            SessionEvent::SessionNotice(notice) => _ = self.timeline.add(ItemKind::Session, &notice.message),
            SessionEvent::PageNotice(notice) if !self.is_private => {
                self.timeline.add(ItemKind::Notice, &notice.message);
            }
            SessionEvent::RequestSettled { hop, by } => self.requests.settled(hop, *by),
            SessionEvent::ScratchDone(tab) => self.requests.forget_tab(tab),
            SessionEvent::BrowserClosed | SessionEvent::Reset => {
                self.console = Latest::default();
                self.requests.latest = Latest::default();
                self.sockets = Sockets::default();
            }
            _ => {}
        }
    }

    fn apply_protocol(&mut self, event: &Event, tab: Option<&ContextId>) {
        match &event.data {
            // A request that began earlier still gets its end.
            _ if self.is_private && event.network().is_none_or(|it| !self.requests.has(it)) => {}
            EventData::LogEntry(entry) => {
                let message = ConsoleMessage::new(entry);
                self.agent.logged(&message);
                self.observer.logged(&message);
                if message.level == Level::Error {
                    self.timeline.add(ItemKind::Console, &message.text);
                }
                self.console.push(message);
            }
            EventData::NavigationCommitted(info) if tab == Some(&info.context) => {
                self.timeline.add(ItemKind::Navigation, &info.url);
            }
            _ => {
                if let Some(failed) = self.requests.apply(event).filter(|request| request.has_ended_badly()) {
                    self.timeline.add(ItemKind::Request, &failed.line());
                }
                self.sockets.apply(event);
            }
        }
    }

    /// Whether what the pages do now may hold what a person has typed.
    pub fn is_private(&self) -> bool {
        self.is_private
    }

    pub fn handbacks(&self) -> u64 {
        self.handbacks
    }

    /// Whether a person has had the browser at any time since there were that many `handbacks`.
    pub fn was_private_since(&self, handbacks: u64) -> bool {
        self.is_private || self.handbacks != handbacks
    }

    /// What `reader` has not been told yet. An observer is not told what the agent has already read.
    pub fn take_notices(&mut self, reader: Reader) -> Inbox {
        let unobserved = std::mem::take(&mut self.observer);
        match reader {
            Reader::Agent => std::mem::take(&mut self.agent),
            Reader::Observer => unobserved,
        }
    }

    /// How many different uncaught errors the agent has yet to be told of.
    pub fn unread_page_errors(&self) -> usize {
        self.agent.page_errors()
    }
}
