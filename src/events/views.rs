//! What commands ask of the past: notices, console messages and requests. Each is brought up to date
//! as an event is appended and has a bound of its own, so a flood of one kind costs no other kind.

use super::console::ConsoleMessage;
use super::latest::Latest;
use super::notices::Inbox;
use super::requests::Requests;
use super::sockets::Sockets;
use crate::bidi::EventData;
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
    agent: Inbox,
    observer: Inbox,
}

impl Views {
    pub(super) fn apply(&mut self, event: &SessionEvent) {
        self.agent.apply(event);
        self.observer.apply(event);
        match event {
            SessionEvent::Protocol { event, .. } => match &event.data {
                EventData::LogEntry(entry) => {
                    let message = ConsoleMessage::new(entry);
                    self.agent.logged(&message);
                    self.observer.logged(&message);
                    self.console.push(message);
                }
                _ => {
                    self.requests.apply(event);
                    self.sockets.apply(event);
                }
            },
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
