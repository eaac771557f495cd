//! What happens in a session, as its event log holds it.

use std::sync::Arc;

use crate::bidi::protocol::ids::RequestId;
use crate::bidi::{ContextId, Event, UserContextId};
use crate::wire::{Notice, NoticeKind};

#[derive(Clone, Debug)]
pub enum SessionEvent {
    /// The browser's own event, with the tab that held its context at the time.
    Protocol {
        event: Arc<Event>,
        tab: Option<ContextId>,
    },
    /// A tab has opened beside others.
    TabOpened(ContextId),
    TabClosed(ContextId),
    /// `new` takes the place of `old`, which was stuck.
    TabReplaced {
        old: ContextId,
        new: ContextId,
    },
    Moved(Move),
    /// The tab's opening or last move was a command's own doing, so it needs no notice.
    Expected(ContextId),
    /// A preload script of the tab's own document has sent `event`, a channel message.
    /// By now the tab shows `origin`, which may be that of the next document.
    TabMessage {
        tab: ContextId,
        origin: String,
        /// The tab's user context, if it is an isolated page.
        isolation: Option<UserContextId>,
        event: Arc<Event>,
    },
    /// One hop of a request is answered by us, and not by its server.
    RequestSettled {
        hop: (RequestId, u64),
        by: Settler,
    },
    /// Cookies, storage or tabs may have changed, so the checkpoint may be out of date.
    StateChanged,
    /// Something that a page did, for the next reply. It is forgotten if the browser goes first.
    PageNotice(Notice),
    /// Something that befell the session, such as a recovery, for the next reply.
    SessionNotice(Notice),
    /// The session's notices of this kind that nobody has read are no longer true.
    Retracted(NoticeKind),
    /// We are done with a tab that we used for our own ends. Its requests so far were not the user's.
    ScratchDone(ContextId),
    /// Something that befell the session, for whoever watches. Its agent is told in other ways, or need not be.
    Milestone(String),
    /// From now on, or no longer, what the pages do may hold what a person has typed, and is not to be kept.
    Private(bool),
    /// The browser has gone, and its pages with it.
    BrowserClosed,
    /// The session was made as new.
    Reset,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Settler {
    Fence,
    Route,
}

/// A tab or frame shows another document or history entry.
#[derive(Clone, Debug)]
pub struct Move {
    pub context: ContextId,
    pub is_frame: bool,
    pub is_new_document: bool,
    pub is_new_url: bool,
    /// The origin of its address.
    pub origin: String,
    /// The origins from its tab's document down to its own.
    pub origins: Vec<String>,
    /// Its user context, if it is in an isolated page.
    pub isolation: Option<UserContextId>,
}
