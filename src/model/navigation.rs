//! One navigation to another document, from its request to its load.

use crate::bidi::NavigationId;
use crate::wire::Error;

#[derive(Clone, Debug)]
pub struct Navigation {
    pub id: NavigationId,
    pub url: String,
    pub phase: Phase,
    /// The HTTP status of the last response that was no redirect.
    pub status: Option<u64>,
    /// Why its request failed, in the browser's words.
    pub failure: Option<String>,
    /// An intercept has held its request.
    pub is_intercepted: bool,
    /// Why we have kept its request from going out.
    pub refusal: Option<Error>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Phase {
    Started,
    Committed,
    /// The document is parsed, so it can be used.
    Parsed,
    Loaded,
    /// It failed, was cancelled or became a download.
    Abandoned,
}

impl Navigation {
    pub fn new(id: NavigationId, url: String) -> Self {
        Self {
            id,
            url,
            phase: Phase::Started,
            status: None,
            failure: None,
            is_intercepted: false,
            refusal: None,
        }
    }

    /// Whether it still waits for the server. The old document's scripts stall meanwhile.
    pub fn is_unanswered(&self) -> bool {
        self.phase == Phase::Started && self.status.is_none() && self.failure.is_none()
    }
}
