//! Drives a context's navigation state machine, and waits for the renderer where order matters.

use std::time::Duration;

use super::navigation::Navigations;
use crate::bridge::events;
use crate::bridge::ids::{FrameId, NavigationId};
use crate::bridge::json::to_json;
use crate::bridge::macros::outgoing;
use crate::bridge::state::{Bridge, State};

/// How long Chrome gets to start a navigation that the page asked for. It can drop one without any
/// event, as when a policy forbids a form's action.
pub const START_TIMEOUT: Duration = Duration::from_secs(1);

outgoing! {
    struct NavigationInfo<'a> { context: &'a FrameId, navigation: NavigationId, timestamp: u64, url: String }
}

/// Feeds a context's state machine, and sends the events that result.
pub fn advance<T>(
    state: &mut State,
    context: &FrameId,
    feed: impl FnOnce(&mut Navigations) -> T,
) -> Option<T> {
    let output = feed(&mut state.contexts.find_mut(context)?.navigations);
    send_due_events(state, context);
    Some(output)
}

fn send_due_events(state: &mut State, context: &FrameId) {
    let Some(found) = state.contexts.find_mut(context) else { return };
    for event in found.navigations.take_due_events() {
        let timestamp = events::timestamp();
        let info = NavigationInfo { context, navigation: event.navigation, timestamp, url: event.url };
        state.emit(event.method, context, || to_json(info));
    }
}

/// Waits until the browser process has heard what the page has already said. A navigation that the
/// page asked for, or its refusal to be left, would otherwise arrive after a later command and
/// cancel it.
pub async fn wait_for_turn(bridge: &Bridge, context: &FrameId) {
    let is_free = |state: &State| {
        let is_requesting = state.contexts.find(context).is_some_and(|it| it.navigations.has_unstarted());
        let is_refusing = state.contexts.tab_of(context).is_some_and(|tab| tab.is_refusing_unload);
        !is_requesting && !is_refusing
    };
    let _ = tokio::time::timeout(START_TIMEOUT, bridge.wait_until(is_free)).await;
}

/// Waits until a context's renderer has sent the events of all that it has done so far.
pub async fn wait_for_renderer(bridge: &Bridge, context: &FrameId) {
    let session = bridge.state().session_of(context);
    if let Ok(session) = session {
        let _ = bridge.cdp.round_trip(&session).await;
    }
}
