//! Chrome attaches a shared worker to the browser, and does not say whose it is. The bridge counts its requests as those of the
//! tab that started it, and when that closes, of another tab of its user context.

use super::store::TargetKind;
use crate::bridge::emulation::overrides;
use crate::bridge::ids::{FrameId, RequestId, SessionId, UserContextId};
use crate::bridge::network::intercept;
use crate::bridge::state::State;

/// A tab that can own a shared worker of `user_context`.
pub fn any_owner(state: &State, user_context: &UserContextId) -> Option<FrameId> {
    state.contexts.tabs().find(|tab| tab.user_context == *user_context).map(|tab| tab.id.clone())
}

/// The request for a shared worker's script has the worker's id, and comes from the frame that starts it.
pub fn note_request(state: &mut State, request: &RequestId, frame: &FrameId) {
    let started = state
        .targets
        .iter()
        .find(|(_, it)| it.kind == TargetKind::SharedWorker && it.id == request.as_target());
    if let Some((session, tab)) = started
        .map(|(session, _)| session.clone())
        .zip(state.contexts.tab_of(frame).map(|tab| tab.id.clone()))
    {
        give_to(state, &session, tab);
    }
}

/// Finds the shared workers of a `closed` tab another owner.
pub fn pass_on(state: &mut State, closed: &FrameId, user_context: &UserContextId) {
    let Some(heir) = any_owner(state, user_context) else { return };
    let orphans =
        state.targets.iter().filter(|(_, it)| it.kind == TargetKind::SharedWorker && it.context == *closed);
    for session in orphans.map(|(session, _)| session.clone()).collect::<Vec<_>>() {
        give_to(state, &session, heir.clone());
    }
}

fn give_to(state: &mut State, session: &SessionId, tab: FrameId) {
    if let Some(target) = state.targets.get_mut(session).filter(|target| target.context != tab) {
        target.context = tab;
        intercept::update_session(state, session);
        overrides::set_up(state, session);
    }
}
