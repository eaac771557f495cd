//! Feeds Chrome's navigation events to each context's state machine.

use super::frames;
use super::navigation::Stage;
use super::progress::{START_TIMEOUT, advance, wait_for_renderer};
use crate::bridge::cdp::page::{
    CommitType, Disposition, Frame, FrameNavigated, FrameRequestedNavigation, FrameStartedNavigating,
    FrameStoppedLoading, Lifecycle, Milestone, NavigatedWithinDocument, NavigationType, RequestReason,
    SameDocumentType,
};
use crate::bridge::emulation::overrides;
use crate::bridge::events;
use crate::bridge::ids::{FrameId, SessionId};
use crate::bridge::json::to_json;
use crate::bridge::macros::outgoing;
use crate::bridge::network::report;
use crate::bridge::state::State;

pub fn requested(state: &mut State, event: FrameRequestedNavigation) {
    let FrameRequestedNavigation { frame_id: context, url, reason, disposition } = event;
    // A new frame's first navigation is left to `started`, because nobody can be waiting for it yet.
    if disposition != Disposition::CurrentTab
        || reason == RequestReason::InitialFrameNavigation
        || url.starts_with("javascript:")
        || state.contexts.find(&context).is_some_and(|it| it.navigations.is_initial(&url))
    {
        return;
    }
    let Some(id) = advance(state, &context, |navigations| navigations.request(&url)) else { return };
    state.spawn(|bridge| async move {
        tokio::time::sleep(START_TIMEOUT).await;
        if bridge.state().contexts.find(&context).is_some_and(|it| it.navigations.is_unstarted(&id)) {
            // A page that is busy, or that asks whether to leave, may still start it.
            wait_for_renderer(&bridge, &context).await;
            advance(&mut bridge.state(), &context, |navigations| navigations.fail_unstarted(&id));
        }
    });
}

pub fn started(state: &mut State, event: FrameStartedNavigating) {
    if !matches!(event.navigation_type, NavigationType::SameDocument | NavigationType::HistorySameDocument) {
        advance(state, &event.frame_id, |navigations| navigations.start(&event.url, &event.loader_id));
    }
}

pub fn committed(state: &mut State, session: &SessionId, FrameNavigated { frame, r#type }: FrameNavigated) {
    let url = frame.full_url();
    let is_restored = r#type == CommitType::BackForwardCacheRestore;
    // A renderer that commits is alive, even if Chrome has not reported its revival.
    if let Some(target) = state.targets.get_mut(session) {
        target.is_crashed = false;
    }
    frames::place(state, session, &frame.id, frame.parent_id.as_ref());
    frames::remove_old_children(state, &frame.id, is_restored);
    let Some(context) = state.contexts.find_mut(&frame.id) else { return };
    let old_document = std::mem::replace(&mut context.document, frame.loader_id.clone());
    context.url.clone_from(&url);
    if old_document != frame.loader_id {
        report::abandon(state, |request| request.context == frame.id && request.loader == old_document);
    }
    advance(state, &frame.id, |navigations| navigations.commit(&url, &frame.loader_id, is_restored));
    overrides::reapply_to_processes(state);
    if is_restored {
        frames::read_tree(state, session);
    }
}

outgoing! {
    struct HistoryUpdated<'a> { context: &'a FrameId, timestamp: u64, url: &'a str }
}

pub fn moved_within_document(state: &mut State, event: NavigatedWithinDocument) {
    let NavigatedWithinDocument { frame_id: id, url, navigation_type } = event;
    let Some(context) = state.contexts.find_mut(&id) else { return };
    context.url.clone_from(&url);
    let to_fragment = navigation_type == SameDocumentType::Fragment;
    advance(state, &id, |navigations| navigations.move_within_document(&url, to_fragment));
    if !to_fragment {
        let params = || to_json(HistoryUpdated { context: &id, timestamp: events::timestamp(), url: &url });
        state.emit(events::HISTORY_UPDATED, &id, params);
    }
}

pub fn document_opened(state: &mut State, frame: &Frame) {
    advance(state, &frame.id, |navigations| navigations.reopen(&frame.full_url(), &frame.loader_id));
}

pub fn reached_milestone(state: &mut State, event: Lifecycle) {
    let stage = match event.name {
        Milestone::DomContentLoaded => Stage::Interactive,
        Milestone::Load => Stage::Complete,
        Milestone::Other => return,
    };
    advance(state, &event.frame_id, |navigations| navigations.reach(&event.loader_id, stage));
}

/// Aborts the navigation of a document that was stopped, as by `window.stop()`: it never fires `load`.
pub fn stopped_loading(state: &mut State, session: &SessionId, event: FrameStoppedLoading) {
    let context = state.contexts.find(&event.frame_id).filter(|context| context.session == *session);
    let Some(id) = context.and_then(|context| context.navigations.loading()) else { return };
    state.spawn(|bridge| async move {
        // The renderer's `load` event may still be on its way.
        wait_for_renderer(&bridge, &event.frame_id).await;
        advance(&mut bridge.state(), &event.frame_id, |navigations| {
            if navigations.loading() == Some(id) {
                navigations.abort("navigation aborted: the page stopped loading");
            }
        });
    });
}
