//! Keeps the tree of contexts in step with Chrome's frames, as they come, go and change process.

use super::navigation::BLANK;
use super::progress::advance;
use super::store::Context;
use crate::bidi::Presence;
use crate::bridge::cdp::error::ChromeError;
use crate::bridge::cdp::page::{DetachReason, FrameDetached, FrameTree, GetFrameTree};
use crate::bridge::cdp::target::TargetInfo;
use crate::bridge::emulation::store::Owner;
use crate::bridge::events;
use crate::bridge::ids::{FrameId, SessionId, TargetId};
use crate::bridge::json::to_json;
use crate::bridge::network::report;
use crate::bridge::script::realms;
use crate::bridge::state::State;
use crate::bridge::target::store::TargetKind;

pub fn add_tab(state: &mut State, session: &SessionId, info: &TargetInfo) {
    let id = info.target_id.root_frame();
    let tab = Context {
        id: id.clone(),
        tab: id,
        session: session.clone(),
        user_context: state.user_contexts.of_browser_context(&info.browser_context_id),
        url: BLANK.into(),
        opener: info.opener_frame_id.clone().or(info.opener_id.as_ref().map(TargetId::root_frame)),
        ..Context::default()
    };
    add(state, tab);
}

/// Records that a frame, new or known, is in the renderer of `session`.
pub fn place(state: &mut State, session: &SessionId, id: &FrameId, parent: Option<&FrameId>) {
    if let Some(known) = state.contexts.find_mut(id) {
        known.session = session.clone();
    } else if let Some(parent) = parent.and_then(|parent| state.contexts.find(parent)) {
        let frame = Context {
            id: id.clone(),
            parent: Some(parent.id.clone()),
            tab: parent.tab.clone(),
            session: session.clone(),
            user_context: parent.user_context.clone(),
            url: BLANK.into(),
            ..Context::default()
        };
        add(state, frame);
    }
}

fn add(state: &mut State, context: Context) {
    let id = context.id.clone();
    state.contexts.insert(context);
    if let Some(context) = state.contexts.find(&id)
        && state.is_subscribed(events::CONTEXT_CREATED, &id)
    {
        state.outbox.announce(state.contexts.describe(context, Some(0)));
    }
}

/// Learns the frames that a renderer had before we listened: in a new target, or in a page that
/// comes back from the back-forward cache.
pub fn read_tree(state: &mut State, session: &SessionId) {
    let reply = state.cdp.send(session, GetFrameTree {});
    let session = session.clone();
    state.spawn(|bridge| async move {
        if let Ok(root) = reply.await {
            let state = &mut *bridge.state();
            place_tree(state, &session, &root.frame_tree);
            place_orphans(state);
        }
    });
}

fn place_tree(state: &mut State, session: &SessionId, FrameTree { frame, child_frames }: &FrameTree) {
    place(state, session, &frame.id, frame.parent_id.as_ref());
    if let Some(context) = state.contexts.find_mut(&frame.id) {
        context.document = frame.loader_id.clone();
        // A frame that has not committed anything yet has no URL, or the placeholder ":".
        if frame.url.len() > 1 {
            context.url = frame.full_url();
        }
    }
    // A renderer that was still starting may have committed before it could tell us.
    // In somebody else's browser, so may a tab that nothing held up until we had attached.
    let is_late = state.presence == Presence::Attached && frame.parent_id.is_none() && frame.url.len() > 1;
    advance(state, &frame.id, |navigations| {
        if navigations.is_pending(&frame.loader_id) || is_late && !navigations.has_committed() {
            navigations.commit(&frame.full_url(), &frame.loader_id, false);
        }
    });
    child_frames.iter().for_each(|child| place_tree(state, session, child));
}

/// Places the out-of-process frames that were attached before the frame around them was known.
fn place_orphans(state: &mut State) {
    let is_known = |id: &FrameId| state.contexts.find(id).is_some();
    let orphans = state.targets.iter().filter(|(_, target)| {
        target.kind == TargetKind::Frame
            && !is_known(&target.context)
            && target.parent_frame.as_ref().is_some_and(is_known)
    });
    let orphans: Vec<_> =
        orphans.map(|(session, it)| (session.clone(), it.context.clone(), it.parent_frame.clone())).collect();
    for (session, id, parent) in orphans {
        place(state, &session, &id, parent.as_ref());
        read_tree(state, &session);
    }
}

/// Removes the frames of the document that `id` has left. If the new document is restored from the
/// back-forward cache, its out-of-process frames are attached already, and they stay.
pub fn remove_old_children(state: &mut State, id: &FrameId, is_restored: bool) {
    let children = state.contexts.find(id).map(|context| context.children.clone()).unwrap_or_default();
    for child in children {
        let stays = is_restored
            && state.targets.values().any(|it| it.kind == TargetKind::Frame && it.context == child);
        if !stays {
            remove(state, &child);
        }
    }
}

pub fn will_detach(state: &mut State, id: &FrameId) {
    if let Some(frame) = state.contexts.find_mut(id).filter(|context| context.parent.is_some()) {
        frame.is_detaching = true;
    }
}

/// Chrome reports the innermost frames first, whereas the client is told once, of the outermost.
fn goes_with_an_ancestor(state: &State, id: &FrameId) -> bool {
    let parent_of = |context: &Context| state.contexts.find(context.parent.as_ref()?);
    let parent = state.contexts.find(id).and_then(parent_of);
    std::iter::successors(parent, |context| parent_of(context)).any(|ancestor| ancestor.is_detaching)
}

pub fn detached(state: &mut State, session: &SessionId, FrameDetached { frame_id, reason }: FrameDetached) {
    if reason == DetachReason::Swap {
        realms::destroy(state, |realm| realm.context == frame_id && realm.session == *session);
        if let Some(frame) = state.contexts.find_mut(&frame_id) {
            frame.is_detaching = false;
        }
    } else if !goes_with_an_ancestor(state, &frame_id) {
        remove(state, &frame_id);
    }
}

pub fn crashed(state: &mut State, id: &FrameId) {
    advance(state, id, |navigations| navigations.abandon(&ChromeError::TargetCrashed.to_string()));
    remove_old_children(state, id, false);
    if let Some(context) = state.contexts.find_mut(id) {
        context.prompts.clear();
    }
}

/// Removes a context and its descendants, and ends what they had under way.
pub fn remove(state: &mut State, id: &FrameId) {
    let removed: Vec<_> = state.contexts.subtree(id).iter().map(|context| context.id.clone()).collect();
    for id in &removed {
        advance(state, id, |navigations| navigations.abandon(&ChromeError::TargetClosed.to_string()));
        report::abandon(state, |request| request.context == *id);
    }
    realms::destroy(state, |realm| removed.contains(&realm.context));
    if let Some(context) = state.contexts.find(id) {
        state.emit(events::CONTEXT_DESTROYED, id, || to_json(state.contexts.describe(context, None)));
    }
    state.contexts.remove(id);
    state.overrides.forget(&Owner::Tab(id.clone()));
}
