//! Sets up each target as Chrome attaches it, and cleans up when it detaches or crashes.

use super::shared_worker;
use super::store::{Target, TargetKind};
use crate::bidi::Presence;
use crate::bridge::browser::{focus, window};
use crate::bridge::browsing_context::{frames, processor};
use crate::bridge::cdp::error::ChromeError;
use crate::bridge::cdp::runtime::RunIfWaitingForDebugger;
use crate::bridge::cdp::target::{AttachedToTarget, FilterEntry, SetAutoAttach, TargetType};
use crate::bridge::cdp::{page, runtime};
use crate::bridge::emulation::overrides;
use crate::bridge::ids::{SessionId, UserContextId};
use crate::bridge::input::files;
use crate::bridge::network::{collect, intercept, report};
use crate::bridge::passkeys::processor as passkeys;
use crate::bridge::script::{preload, realms};
use crate::bridge::speculation;
use crate::bridge::state::State;

/// Attaches to the targets that `session` has and will have. A new target waits until it is set
/// up, so that nothing it does is missed.
pub fn auto_attach(state: &State, session: &SessionId) {
    // In an attached browser, a service worker or a shared one serves the owner's tabs too.
    let types: &[_] = match (session.is_browser(), state.presence == Presence::Attached) {
        (true, true) => &[TargetType::Page],
        (true, false) => &[TargetType::Page, TargetType::SharedWorker],
        (false, true) => &[TargetType::Iframe, TargetType::Worker],
        (false, false) => &[TargetType::Iframe, TargetType::Worker, TargetType::ServiceWorker],
    };
    let filter = types.iter().map(|&r#type| FilterEntry { r#type }).collect();
    state.cdp.post(
        session,
        SetAutoAttach { auto_attach: true, wait_for_debugger_on_start: true, flatten: true, filter },
    );
}

pub fn attached(state: &mut State, parent_session: &SessionId, event: AttachedToTarget) {
    let AttachedToTarget { session_id: session, target_info: info } = &event;
    // Other bridges on the connection attach to tabs of their own.
    if state.presence == Presence::Attached
        && parent_session.is_browser()
        && !state.held_tabs.has(&info.target_id)
    {
        return;
    }
    let root_frame = info.target_id.root_frame();
    let owner = if info.r#type == TargetType::SharedWorker {
        shared_worker::any_owner(state, &state.user_contexts.of_browser_context(&info.browser_context_id))
    } else {
        state.targets.get(parent_session).map(|owner| owner.context.clone())
    };
    let (kind, context) = match (info.r#type, owner) {
        // A tab that is already known was attached again by a client, through `goog:cdp`.
        (TargetType::Page, None) if state.contexts.find(&root_frame).is_none() => {
            (TargetKind::Tab, root_frame)
        }
        (TargetType::Iframe, Some(_)) => (TargetKind::Frame, root_frame),
        (TargetType::Worker, Some(owner)) => (TargetKind::Worker, owner),
        (TargetType::ServiceWorker, Some(owner)) => (TargetKind::ServiceWorker, owner),
        (TargetType::SharedWorker, Some(owner)) => (TargetKind::SharedWorker, owner),
        _ => return state.cdp.post(session, RunIfWaitingForDebugger {}),
    };
    let target = Target {
        id: info.target_id.clone(),
        reports_requests: kind != TargetKind::ServiceWorker
            || state.targets.values().all(|other| other.id != info.target_id),
        kind,
        context: context.clone(),
        parent_frame: info.parent_frame_id.clone(),
        parent_session: parent_session.clone(),
        is_crashed: false,
        is_ready: false,
        intercepts_file_dialog: false,
    };
    state.targets.insert(session.clone(), target);
    match kind {
        TargetKind::Tab => {
            window::look_up_for_tab(state, context);
            frames::add_tab(state, session, info);
            if state.user_contexts.of_browser_context(&info.browser_context_id) == UserContextId::default() {
                state.held_tabs.profile.get_or_insert_with(|| info.browser_context_id.clone());
            }
            if state.presence != Presence::Unseen {
                focus::set_up_tab(state, session, info.opener_id.is_some());
            } else if state.targets.len() == 1 {
                processor::focus(&state.cdp, session);
            }
        }
        TargetKind::Frame => frames::place(state, session, &context, info.parent_frame_id.as_ref()),
        TargetKind::Worker => {}
        TargetKind::ServiceWorker | TargetKind::SharedWorker => {
            return set_up_independent_worker(state, session);
        }
    }
    set_up(state, session, kind);
}

fn set_up_independent_worker(state: &mut State, session: &SessionId) {
    realms::follow_worker(state, session);
    collect::enable_network(state, session);
    intercept::update_session(state, session);
    overrides::set_up(state, session);
    state.cdp.post(session, RunIfWaitingForDebugger {});
}

/// Nothing here waits for a reply, because a session runs its commands in order.
fn set_up(state: &mut State, session: &SessionId, kind: TargetKind) {
    if kind.has_document() {
        state.cdp.post(session, page::Enable {});
        frames::read_tree(state, session);
        state.cdp.post(session, page::SetLifecycleEventsEnabled { enabled: true });
    }
    state.cdp.post(session, runtime::Enable {});
    auto_attach(state, session);
    // Requests are always watched, because only their events tell of a navigation that failed.
    collect::enable_network(state, session);
    intercept::update_session(state, session);
    overrides::set_up(state, session);
    if kind == TargetKind::Tab {
        passkeys::set_up(state, session);
    }
    if kind.has_document() {
        preload::set_up(state, session);
        files::update_session(state, session);
        speculation::set_up(state, session);
    }
    let done = state.cdp.round_trip(session);
    state.cdp.post(session, RunIfWaitingForDebugger {});
    let session = session.clone();
    state.spawn(|bridge| async move {
        let _ = done.await;
        if let Some(target) = bridge.state().targets.get_mut(&session) {
            target.is_ready = true;
        }
        bridge.notify_changed();
    });
}

pub fn detached(state: &mut State, session: &SessionId) {
    state.cdp.fail_session(session, ChromeError::TargetClosed);
    let children = state.targets.iter().filter(|(_, target)| target.parent_session == *session);
    for child in children.map(|(child, _)| child.clone()).collect::<Vec<_>>() {
        detached(state, &child);
    }
    realms::destroy(state, |realm| realm.session == *session);
    let Some(target) = state.targets.remove(session) else { return };
    state.preload_scripts.forget_session(session);
    state.console.forget_session(session);
    state.passkeys.authenticators.remove(session);
    state.network.intercepts.forget_session(session);
    // The request for a frame's next document stays, because it may end in another session.
    report::abandon(state, |request| request.session == *session && request.navigation.is_none());
    match target.kind {
        TargetKind::Tab => {
            state.held_tabs.release(&target.context.target());
            let user_context = state.contexts.find(&target.context).map(|tab| tab.user_context.clone());
            frames::remove(state, &target.context);
            shared_worker::pass_on(state, &target.context, &user_context.unwrap_or_default());
        }
        // The frame moves back into its parent's process, or its parent will report that it is gone.
        TargetKind::Frame => {
            if let Some(context) = state.contexts.find_mut(&target.context)
                && context.session == *session
            {
                context.session = target.parent_session;
            }
        }
        TargetKind::ServiceWorker if target.reports_requests => {
            if let Some((session, heir)) = state.targets.iter_mut().find(|(_, other)| other.id == target.id) {
                heir.reports_requests = true;
                let session = session.clone();
                intercept::update_session(state, &session);
                realms::follow_worker(state, &session);
            }
        }
        TargetKind::Worker | TargetKind::ServiceWorker | TargetKind::SharedWorker => {}
    }
    overrides::reapply_to_processes(state);
}

pub fn crashed(state: &mut State, session: &SessionId) {
    state.cdp.fail_session(session, ChromeError::TargetCrashed);
    realms::destroy(state, |realm| realm.session == *session);
    let Some(target) = state.targets.get_mut(session) else { return };
    target.is_crashed = true;
    if target.kind.has_document() {
        let context = target.context.clone();
        frames::crashed(state, &context);
    }
}

pub fn revived(state: &mut State, session: &SessionId) {
    if let Some(target) = state.targets.get_mut(session) {
        target.is_crashed = false;
    }
}
