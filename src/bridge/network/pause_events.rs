//! Handles the requests that Chrome's `Fetch` domain pauses. Those that an intercept blocks are
//! announced to the client, and the others are sent on at once.

use std::time::Duration;

use super::challenges::AuthChallenge;
use super::data::ResponseData;
use super::request::{Pause, Phase, Request};
use super::{intercept, report};
use crate::bridge::cdp::fetch::{
    AuthRequired, AuthResponse, AuthSource, ContinueRequest, ContinueWithAuth, RequestPaused,
};
use crate::bridge::cdp::network::{Headers, Response};
use crate::bridge::ids::{InterceptId, RequestId, SessionId};
use crate::bridge::state::State;

/// How long an early pause waits for its request after the page has caught up. A worker reports its
/// requests by itself, maybe later than the page that owns it.
const WORKER_REPORT_TIMEOUT: Duration = Duration::from_secs(5);

fn blocking_in_session(state: &State, session: &SessionId, url: &str, phase: Phase) -> Vec<InterceptId> {
    let target = state.targets.get(session);
    target.map(|target| intercept::blocking(state, &target.context, url, phase)).unwrap_or_default()
}

pub fn request_paused(state: &mut State, session: &SessionId, event: RequestPaused) {
    let phase =
        if event.response_status_code.is_some() { Phase::ResponseStarted } else { Phase::BeforeRequestSent };
    let intercepts = blocking_in_session(state, session, &event.request.url, phase);
    let id = match &event.network_id {
        Some(id) if !intercepts.is_empty() && event.response_error_reason.is_none() => id.clone(),
        _ => return state.cdp.post(session, ContinueRequest::unchanged(event.request_id)),
    };
    let request = state.network.requests.get_mut(&id);
    let Some(request) =
        request.filter(|request| phase == Phase::ResponseStarted || is_same_step(request, &event))
    else {
        return hold_early_pause(state, id, session, event);
    };
    if request.announced >= Some(phase) {
        // The request was announced as not blocked, before the intercept was added.
        return state.cdp.post(session, ContinueRequest::unchanged(event.request_id));
    }
    if let Some(status) = event.response_status_code {
        let headers = Headers(event.response_headers);
        let response =
            Response { status, status_text: event.response_status_text, headers, ..Response::default() };
        request.response = Some(ResponseData::new(&request.data.url, response));
    } else {
        request.data.header_list = event.request.headers.0.into();
        request.body = event.request.body.or(request.body.take());
    }
    request.pause = Some(Pause { phase, session: session.clone(), id: event.request_id });
    report::announce(state, &id, phase, &intercepts);
}

/// The steps of a redirect share an id, so the request that we know may be the step before the
/// paused one.
fn is_same_step(request: &Request, pause: &RequestPaused) -> bool {
    if pause.redirected_request_id.is_some() && request.redirect_count == 0 {
        return false;
    }
    request.announced.is_none() || request.is_for(&pause.request.url)
}

/// Keeps a pause until the renderer reports its request. If it never does, the request is sent on.
fn hold_early_pause(state: &mut State, id: RequestId, session: &SessionId, event: RequestPaused) {
    let pause_id = event.request_id.clone();
    let caught_up = state.cdp.round_trip(session);
    state.network.intercepts.early_pauses.insert(id.clone(), (session.clone(), event));
    state.spawn(|bridge| async move {
        let _ = caught_up.await;
        tokio::time::sleep(WORKER_REPORT_TIMEOUT).await;
        let state = &mut *bridge.state();
        if state.network.intercepts.early_pauses.get(&id).is_some_and(|(_, held)| held.request_id == pause_id)
        {
            release_early_pause(state, &id);
        }
    });
}

/// Handles the pause that came before the request `id` was reported.
pub fn replay_early_pause(state: &mut State, id: &RequestId) {
    if let Some((session, event)) = state.network.intercepts.early_pauses.remove(id) {
        request_paused(state, &session, event);
    }
}

/// Sends on a request that was paused early and that the client will not hear of.
pub fn release_early_pause(state: &mut State, id: &RequestId) {
    if let Some((session, event)) = state.network.intercepts.early_pauses.remove(id) {
        state.cdp.post(&session, ContinueRequest::unchanged(event.request_id));
    }
}

/// The request that `url` has been challenged in. It is found by that, because Chrome's event lacks its id.
fn challenged_request<'a>(state: &'a mut State, url: &str) -> Option<&'a mut Request> {
    state.network.requests.values_mut().find(|request| {
        request.pause.is_none() && request.announced < Some(Phase::ResponseStarted) && request.is_for(url)
    })
}

pub fn auth_required(state: &mut State, session: &SessionId, event: AuthRequired) {
    if challenged_request(state, &event.request.url).is_some() {
        return announce_challenge(state, session, event);
    }
    // A server may answer before a busy renderer has reported the request.
    let (caught_up, session) = (state.cdp.round_trip(session), session.clone());
    state.spawn(|bridge| async move {
        let _ = tokio::time::timeout(WORKER_REPORT_TIMEOUT, caught_up).await;
        announce_challenge(&mut bridge.state(), &session, event);
    });
}

fn announce_challenge(state: &mut State, session: &SessionId, event: AuthRequired) {
    let AuthRequired { request_id: pause_id, request: challenged, auth_challenge: challenge } = event;
    let intercepts = blocking_in_session(state, session, &challenged.url, Phase::AuthRequired);
    let Some(request) = challenged_request(state, &challenged.url).filter(|_| !intercepts.is_empty()) else {
        let command =
            ContinueWithAuth { request_id: pause_id, auth_challenge_response: AuthResponse::Default };
        return state.cdp.post(session, command);
    };
    let (status, status_text) = match challenge.source {
        AuthSource::Proxy => (407, "Proxy Authentication Required"),
        AuthSource::Other => (401, "Unauthorized"),
    };
    let response = Response { status, status_text: status_text.into(), ..Response::default() };
    let mut response = ResponseData::new(&request.data.url, response);
    response.auth_challenges = Some(vec![AuthChallenge { scheme: challenge.scheme, realm: challenge.realm }]);
    request.response = Some(response);
    request.pause = Some(Pause { phase: Phase::AuthRequired, session: session.clone(), id: pause_id });
    let id = request.data.request.clone();
    report::announce(state, &id, Phase::AuthRequired, &intercepts);
}
