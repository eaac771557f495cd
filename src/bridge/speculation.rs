//! The `speculation` module, which tells how far the prefetches of a page's speculation rules have come.

use super::cdp::preload::{self, PrefetchStatusUpdated, PreloadingStatus};
use super::events::PREFETCH_STATUS_UPDATED;
use super::ids::{FrameId, SessionId};
use super::json::to_json;
use super::macros::outgoing;
use super::session::subscriptions::Subscription;
use super::state::State;

/// Asks for the reports of a new target, if the client listens for them.
pub fn set_up(state: &State, session: &SessionId) {
    if state.subscriptions.cover(PREFETCH_STATUS_UPDATED, state.tab_of_session(session)) {
        state.cdp.post(session, preload::Enable {});
    }
}

/// Asks for the reports that a subscription will be the first to cover.
pub fn prepare_for(state: &State, subscription: &Subscription) {
    for session in state.page_sessions() {
        let tab = state.tab_of_session(&session);
        if subscription.covers(PREFETCH_STATUS_UPDATED, tab)
            && !state.subscriptions.cover(PREFETCH_STATUS_UPDATED, tab)
        {
            state.cdp.post(&session, preload::Enable {});
        }
    }
}

outgoing! {
    struct PrefetchStatus<'a> { context: &'a FrameId, url: &'a str, status: &'static str }
}

pub fn prefetch_updated(state: &State, event: &PrefetchStatusUpdated) {
    let status = match event.status {
        PreloadingStatus::Running => "pending",
        PreloadingStatus::Ready => "ready",
        PreloadingStatus::Success => "success",
        PreloadingStatus::Failure => "failure",
        PreloadingStatus::Other => return,
    };
    let context = &event.initiating_frame_id;
    state.emit(PREFETCH_STATUS_UPDATED, context, || {
        to_json(PrefetchStatus { context, url: &event.prefetch_url, status })
    });
}
