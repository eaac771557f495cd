//! What a session wants of its requests, and what the router remembers.

use std::sync::Arc;

use futures_util::future::BoxFuture;

use crate::bidi::protocol::ids::InterceptId;
use crate::bidi::protocol::network::{AuthAction, Bytes, Header, NetworkEvent};
use crate::bidi::{ContextId, Event, UserContextId};
use crate::fence::Fence;

pub trait Policy: Send + Sync {
    fn fence(&self) -> Option<&Fence>;
    fn needs(&self) -> Needs;
    fn route(&self, request: &NetworkEvent) -> BoxFuture<'static, Verdict>;
    fn authenticate(&self, challenge: &NetworkEvent) -> BoxFuture<'static, AuthAction>;
    /// Sees every event of the workspace, once the model has.
    fn observe(&self, event: &Arc<Event>);
}

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Needs {
    pub requests: bool,
    /// Even those that a cache would answer.
    pub cached_requests: bool,
    pub challenges: bool,
}

pub enum Verdict {
    /// With other headers, if any.
    Continue(Option<Vec<Header>>),
    Abort,
    Respond {
        status: u16,
        headers: Vec<Header>,
        body: Bytes,
    },
}

#[derive(Default)]
pub struct Router {
    pub policy: Option<Arc<dyn Policy>>,
    /// The tabs whose requests get an empty document.
    pub stand_ins: Vec<ContextId>,
    pub of_clients: Vec<InterceptId>,
}

/// The intercept that serves the policy.
#[derive(Default)]
pub struct Interception {
    pub id: Option<InterceptId>,
    pub needs: Needs,
    pub user_contexts: Option<Vec<UserContextId>>,
}
