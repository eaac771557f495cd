//! Tells the client of each request's phases and of its end, in the specification's order.

use serde::Serialize;

use super::data::{RequestData, ResponseData};
use super::request::{Phase, Request};
use super::{collect, intercept};
use crate::bidi::protocol::network::Bytes;
use crate::bridge::cdp::error::ABORTED;
use crate::bridge::cdp::network::Initiator;
use crate::bridge::events;
use crate::bridge::ids::{FrameId, InterceptId, NavigationId, RequestId};
use crate::bridge::json::to_json;
use crate::bridge::macros::outgoing;
use crate::bridge::state::State;

outgoing! {
    struct RequestEvent<'a> {
        context: &'a FrameId,
        navigation: Option<&'a NavigationId>,
        redirect_count: u64,
        request: WithBody<'a>,
        timestamp: u64,
        is_blocked: bool,
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        intercepts: &'a [InterceptId],
        #[serde(flatten)]
        detail: Detail<'a>,
    }
}

outgoing! {
    struct WithBody<'a> {
        #[serde(flatten)]
        data: &'a RequestData,
    } optional {
        /// What is posted. Chrome forgets it with the page, and a form leaves its page.
        #[serde(rename = "vibium:body")]
        body: Bytes,
    }
}

/// The field in which the events of a request differ.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Detail<'a> {
    Initiator(&'a Initiator),
    Response(Option<&'a ResponseData>),
    ErrorText(&'a str),
}

fn emit(state: &State, method: &str, request: &Request, intercepts: &[InterceptId], detail: Detail) {
    let is_wanted =
        method == events::BEFORE_REQUEST_SENT && state.network.collectors.iter().any(|it| it.is_durable);
    let body = request.body.as_ref().filter(|_| is_wanted);
    state.emit(method, &request.context, || {
        to_json(RequestEvent {
            context: &request.context,
            navigation: request.navigation.as_ref(),
            redirect_count: request.redirect_count,
            request: WithBody { data: &request.data, body: body.map(|bytes| Bytes::of(bytes.to_vec())) },
            timestamp: events::timestamp(),
            is_blocked: !intercepts.is_empty(),
            intercepts,
            detail,
        })
    });
}

/// Tells the client that a request has reached `phase`, where `intercepts` block it. If the client
/// has not heard of the request yet, `beforeRequestSent` goes first.
pub fn announce(state: &mut State, id: &RequestId, phase: Phase, intercepts: &[InterceptId]) {
    let Some(request) = state.network.requests.get_mut(id) else { return };
    let before = request.announced;
    request.announced = before.max(Some(phase));
    let request = &state.network.requests[id];
    if before.is_none() {
        let intercepts = if phase == Phase::BeforeRequestSent { intercepts } else { &[] };
        emit(state, events::BEFORE_REQUEST_SENT, request, intercepts, Detail::Initiator(&request.initiator));
    }
    let is_due = match phase {
        Phase::BeforeRequestSent => false,
        // A server may challenge one request again and again.
        Phase::AuthRequired => true,
        Phase::ResponseStarted => before != Some(phase),
    };
    if is_due {
        emit(state, phase.event(), request, intercepts, Detail::Response(request.response.as_ref()));
    }
}

/// Takes a request out of the store, after making sure that the client has heard of it.
fn remove(state: &mut State, id: &RequestId) -> Option<Request> {
    announce(state, id, Phase::BeforeRequestSent, &[]);
    let request = state.network.requests.remove(id)?;
    if let Some(pause) = &request.pause {
        intercept::update_session(state, &pause.session);
    }
    Some(request)
}

/// Ends one step of a request: a redirect, or the last.
pub fn complete_step(state: &mut State, id: &RequestId) -> Option<Request> {
    let request = remove(state, id)?;
    if request.response.is_some() {
        emit(state, events::RESPONSE_COMPLETED, &request, &[], Detail::Response(request.response.as_ref()));
    }
    Some(request)
}

/// Ends a request that has succeeded.
pub fn complete(state: &mut State, id: &RequestId) {
    state.network.early_headers.forget(id);
    if let Some(request) = complete_step(state, id) {
        collect::remember(state, &request);
    }
}

pub fn fail(state: &mut State, id: &RequestId, reason: &str) {
    state.network.early_headers.forget(id);
    if let Some(request) = remove(state, id) {
        emit(state, events::FETCH_ERROR, &request, &[], Detail::ErrorText(reason));
    }
}

/// Ends the requests of a document that is gone, because Chrome reports no more of them.
pub fn abandon(state: &mut State, is_abandoned: impl Fn(&Request) -> bool) {
    let requests = state.network.requests.values().filter(|request| is_abandoned(request));
    let requests: Vec<_> = requests.map(|it| (it.data.request.clone(), it.raw_headers.is_finished)).collect();
    for (id, is_finished) in requests {
        if is_finished {
            complete(state, &id);
        } else {
            fail(state, &id, ABORTED);
        }
    }
}
