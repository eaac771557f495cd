//! Adds and removes intercepts. Chrome's `Fetch` domain pauses every request of a tab that has one.

use serde::Deserialize;
use serde_json::Value;

use super::pattern::{Pattern, UrlPattern};
use super::request::Phase;
use super::store::Intercept;
use crate::bridge::cdp::connection::Reply;
use crate::bridge::cdp::fetch::{self, RequestPattern, RequestStage};
use crate::bridge::emulation::overrides;
use crate::bridge::emulation::store::Setting;
use crate::bridge::error::{Code, Result, invalid, not_found};
use crate::bridge::ids::{FrameId, InterceptId, SessionId, new_uuid};
use crate::bridge::json::{empty, to_json};
use crate::bridge::macros::outgoing;
use crate::bridge::scope::{Scope, wait_until_applied};
use crate::bridge::state::{Bridge, State};
use crate::bridge::target::store::TargetKind;

/// The intercepts that block a request. None does unless the client listens for the phase's event,
/// because the request would then wait for ever.
pub fn blocking(state: &State, context: &FrameId, url: &str, phase: Phase) -> Vec<InterceptId> {
    let intercepts = state.network.intercepts.matching(state.contexts.tab_of(context), url, phase);
    if intercepts.is_empty() || !state.is_subscribed(phase.event(), context) {
        Vec::new()
    } else {
        intercepts
    }
}

/// Has a session pause at the phases that are needed now. A phase stays on until the client has
/// answered the requests that are paused in it, because switching it off would let them go.
pub fn update_session(state: &mut State, session: &SessionId) -> Option<Reply> {
    // A dedicated worker's requests pause in its owner's session.
    if !state.targets.get(session).is_some_and(|it| it.kind != TargetKind::Worker && it.reports_requests) {
        return None;
    }
    let tab = state.tab_of_session(session);
    let network = &state.network;
    let wanted = network.intercepts.all.iter().filter(|it| it.scope.covers(tab)).flat_map(|it| &it.phases);
    let pauses = network.requests.values().flat_map(|it| &it.pause).filter(|it| it.session == *session);
    let mut phases: Vec<_> = wanted.copied().chain(pauses.map(|pause| pause.phase)).collect();
    phases.sort();
    phases.dedup();
    let before = state.network.intercepts.enabled.insert(session.clone(), phases.clone()).unwrap_or_default();
    if before == phases {
        return None;
    }
    if phases.is_empty() {
        return Some(state.cdp.send(session, fetch::Disable {}));
    }
    let stages = phases.iter().map(|phase| match phase {
        Phase::BeforeRequestSent | Phase::AuthRequired => RequestStage::Request,
        Phase::ResponseStarted => RequestStage::Response,
    });
    let patterns = stages.map(|request_stage| RequestPattern { request_stage }).collect();
    let handle_auth_requests = phases.contains(&Phase::AuthRequired);
    Some(state.cdp.send(session, fetch::Enable { patterns, handle_auth_requests }))
}

async fn update_all_sessions(bridge: &Bridge, changes_caching: bool) -> Result<()> {
    let mut replies = Vec::new();
    {
        let state = &mut *bridge.state();
        for session in &state.targets.keys().cloned().collect::<Vec<_>>() {
            replies.extend(update_session(state, session));
            replies.extend(
                changes_caching.then(|| overrides::send(state, session, Setting::BypassCache)).flatten(),
            );
        }
    }
    Ok(wait_until_applied(replies).await?)
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct AddIntercept {
    phases: Vec<Phase>,
    #[serde(default)]
    url_patterns: Vec<UrlPattern>,
    #[serde(default, rename = "vibium:bypassCache")]
    bypasses_cache: bool,
    #[serde(flatten)]
    scope: Scope,
}

outgoing! {
    struct AddInterceptResult { intercept: InterceptId }
}

pub async fn add(
    bridge: &Bridge,
    AddIntercept { phases, url_patterns, bypasses_cache, scope }: AddIntercept,
) -> Result<Value> {
    if phases.is_empty() {
        return Err(invalid("the list of phases is empty"));
    }
    bridge.state().check_scope(&scope)?;
    let patterns = url_patterns.iter().map(Pattern::parse).collect::<Result<_>>()?;
    let id: InterceptId = new_uuid();
    bridge.state().network.intercepts.all.push(Intercept {
        id: id.clone(),
        phases,
        patterns,
        bypasses_cache,
        scope,
    });
    update_all_sessions(bridge, bypasses_cache).await?;
    Ok(to_json(AddInterceptResult { intercept: id }))
}

#[derive(Deserialize)]
pub struct RemoveIntercept {
    intercept: InterceptId,
}

pub async fn remove(bridge: &Bridge, RemoveIntercept { intercept }: RemoveIntercept) -> Result<Value> {
    let removed = bridge.state().network.intercepts.all.extract_if(.., |known| known.id == intercept).next();
    let removed = removed.ok_or_else(|| not_found(Code::NoSuchIntercept, intercept))?;
    update_all_sessions(bridge, removed.bypasses_cache).await?;
    empty()
}
