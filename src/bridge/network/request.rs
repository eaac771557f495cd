//! What the bridge knows of a request that is under way.

use std::sync::Arc;

use serde::Deserialize;

use super::data::{RequestData, ResponseData};
use crate::bridge::cdp::network::{HeaderEntry, Initiator};
use crate::bridge::events;
use crate::bridge::ids::{FrameId, LoaderId, NavigationId, PauseId, SessionId};

/// The points at which a request can be intercepted, in the order in which it meets them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Phase {
    BeforeRequestSent,
    AuthRequired,
    ResponseStarted,
}

impl Phase {
    pub fn event(self) -> &'static str {
        match self {
            Self::BeforeRequestSent => events::BEFORE_REQUEST_SENT,
            Self::AuthRequired => events::AUTH_REQUIRED,
            Self::ResponseStarted => events::RESPONSE_STARTED,
        }
    }
}

/// Where Chrome has paused a request, which now waits for the client.
pub struct Pause {
    pub phase: Phase,
    pub session: SessionId,
    pub id: PauseId,
}

/// How far a request has come with its raw headers, which Chrome reports separately.
#[derive(Default)]
pub struct RawHeaderProgress {
    pub has_request_headers: bool,
    /// The request's first event waits for its headers.
    pub delays_announcement: bool,
    /// The response came without them, and Chrome has promised that they follow.
    pub awaits_response_headers: bool,
    /// The request has finished, and its last event waits for the response's headers.
    pub is_finished: bool,
}

pub struct Request {
    pub session: SessionId,
    pub context: FrameId,
    /// The document that made the request, or that it brings.
    pub loader: LoaderId,
    pub navigation: Option<NavigationId>,
    pub redirect_count: u64,
    /// In seconds on Chrome's monotonic clock.
    pub started_at: f64,
    pub data: RequestData,
    pub body: Option<Arc<Vec<u8>>>,
    pub initiator: Initiator,
    pub response: Option<ResponseData>,
    /// The headers that the client has given the request and that are not ASCII. Chrome's report garbles them.
    pub given_headers: Vec<HeaderEntry>,
    /// What the client has put in place of the response's headers. Chrome goes on reporting the server's.
    pub changed_headers: Option<Vec<HeaderEntry>>,
    pub raw_headers: RawHeaderProgress,
    pub is_from_cache: bool,
    pub decoded_size: u64,
    /// The last phase that the client has been told of.
    pub announced: Option<Phase>,
    pub pause: Option<Pause>,
}

impl Request {
    /// `url` is as Chrome gives it, without a fragment.
    pub fn is_for(&self, url: &str) -> bool {
        self.data.url.split('#').next() == Some(url)
    }

    /// How long after the request's start a time on Chrome's monotonic clock is.
    pub fn milliseconds_until(&self, time: f64) -> f64 {
        (time - self.started_at).max(0.0) * 1000.0
    }
}
