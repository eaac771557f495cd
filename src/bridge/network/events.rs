//! Follows each request through the events of Chrome's `Network` domain.

use std::time::Duration;

use super::data::{RequestData, ResponseData};
use super::raw_headers::{self, Report};
use super::request::{Phase, RawHeaderProgress, Request};
use super::{intercept, pause_events, report};
use crate::bridge::browsing_context::progress::advance;
use crate::bridge::cdp::network::{
    DataReceived, LoadingFailed, LoadingFinished, RequestExtraInfo, RequestServedFromCache,
    RequestWillBeSent, Response, ResponseExtraInfo, ResponseReceived,
};
use crate::bridge::ids::{RequestId, SessionId};
use crate::bridge::state::State;
use crate::bridge::target::shared_worker;

/// How long a finished request waits for the raw headers that Chrome has promised.
const RAW_HEADERS_TIMEOUT: Duration = Duration::from_secs(1);

/// How long the announcement of a request waits for its raw headers. A request that stays off the network has none.
const ANNOUNCEMENT_TIMEOUT: Duration = Duration::from_secs(1);

pub fn will_be_sent(state: &mut State, session: &SessionId, mut event: RequestWillBeSent) {
    let id = event.request_id.clone();
    let mut redirect_count = 0;
    if let Some(redirect) = event.redirect_response.take() {
        start_response(state, &id, redirect, false);
        redirect_count = report::complete_step(state, &id).map_or(1, |previous| previous.redirect_count + 1);
    }
    if let Some(frame) = &event.frame_id {
        shared_worker::note_request(state, &id, frame);
    }
    let frame = event.frame_id.as_ref().or(state.targets.get(session).map(|target| &target.context));
    let Some(context) = frame.and_then(|frame| state.contexts.find(frame)) else {
        return pause_events::release_early_pause(state, &id);
    };
    let mut request = Request {
        session: session.clone(),
        context: context.id.clone(),
        navigation: context.navigations.id_of(&id.as_loader()),
        redirect_count,
        started_at: event.timestamp,
        data: RequestData::new(&mut event, context.parent.is_some()),
        loader: event.loader_id,
        body: event.request.body,
        initiator: event.initiator,
        response: None,
        given_headers: Vec::new(),
        changed_headers: None,
        raw_headers: RawHeaderProgress::default(),
        is_from_cache: false,
        decoded_size: 0,
        announced: None,
        pause: None,
    };
    state.network.early_headers.apply_to_request(&mut request);
    let url = &request.data.url;
    if redirect_count > 0 {
        advance(state, &request.context, |navigations| navigations.redirect(&id.as_loader(), url));
    }
    let is_intercepted =
        !intercept::blocking(state, &request.context, url, Phase::BeforeRequestSent).is_empty();
    let is_delayed = !is_intercepted
        && state.network.announces_raw_headers
        && !request.raw_headers.has_request_headers
        && url.starts_with("http");
    request.raw_headers.delays_announcement = is_delayed;
    state.network.add_request(request);
    if is_delayed {
        let id = id.clone();
        state.spawn(|bridge| async move {
            tokio::time::sleep(ANNOUNCEMENT_TIMEOUT).await;
            announce_if_delayed(&mut bridge.state(), &id);
        });
    } else if !is_intercepted {
        // An intercepted request is announced when Chrome has paused it, so that the client can answer at once.
        report::announce(state, &id, Phase::BeforeRequestSent, &[]);
    }
    pause_events::replay_early_pause(state, &id);
}

fn announce_if_delayed(state: &mut State, id: &RequestId) {
    if state.network.requests.get(id).is_some_and(|request| request.raw_headers.delays_announcement) {
        report::announce(state, id, Phase::BeforeRequestSent, &[]);
    }
}

/// The client sees the raw headers from the request's next event on.
pub fn request_extra_info(state: &mut State, event: RequestExtraInfo) {
    match state.network.requests.get_mut(&event.request_id) {
        Some(request) if !request.raw_headers.has_request_headers => {
            let id = event.request_id.clone();
            raw_headers::set_request_headers(request, event);
            announce_if_delayed(state, &id);
        }
        _ => state.network.early_headers.push(Report::Request(event)),
    }
}

pub fn response_extra_info(state: &mut State, event: ResponseExtraInfo) {
    let id = event.request_id.clone();
    match state.network.requests.get_mut(&id) {
        Some(request) if request.raw_headers.awaits_response_headers => {
            raw_headers::set_response_headers(request, event);
            if request.raw_headers.is_finished && !request.raw_headers.awaits_response_headers {
                report::complete(state, &id);
            }
        }
        _ => state.network.early_headers.push(Report::Response(event)),
    }
}

pub fn served_from_cache(state: &mut State, event: RequestServedFromCache) {
    if let Some(request) = state.network.requests.get_mut(&event.request_id) {
        request.is_from_cache = true;
    }
}

pub fn data_received(state: &mut State, event: DataReceived) {
    if let Some(request) = state.network.requests.get_mut(&event.request_id) {
        request.decoded_size += event.data_length;
    }
}

pub fn response_received(state: &mut State, event: ResponseReceived) {
    start_response(state, &event.request_id, event.response, event.has_extra_info);
}

fn start_response(state: &mut State, id: &RequestId, mut response: Response, has_raw_headers: bool) {
    let Some(request) = state.network.requests.get_mut(id) else { return };
    let fetch_start = request.milliseconds_until(response.timing.request_time);
    request.data.timings.update(&response.timing, fetch_start);
    if let Some(changed) = &request.changed_headers {
        response.headers.0.clone_from(changed);
    }
    let mut data = ResponseData::new(&request.data.url, response);
    data.from_cache |= request.is_from_cache;
    request.response = Some(data);
    request.raw_headers.awaits_response_headers = has_raw_headers;
    state.network.early_headers.apply_to_response(request);
    report::announce(state, id, Phase::ResponseStarted, &[]);
}

pub fn finished(state: &mut State, session: &SessionId, event: LoadingFinished) {
    let id = event.request_id;
    let Some(request) = state.network.requests.get_mut(&id) else { return };
    // A document's body stays with the renderer that read it, which may not be the one that asked.
    request.session = session.clone();
    request.data.timings.response_end = request.milliseconds_until(event.timestamp);
    if let Some(response) = &mut request.response {
        response.set_size(event.encoded_data_length as u64, request.decoded_size);
    }
    if !request.raw_headers.awaits_response_headers {
        return report::complete(state, &id);
    }
    request.raw_headers.is_finished = true;
    state.spawn(|bridge| async move {
        tokio::time::sleep(RAW_HEADERS_TIMEOUT).await;
        report::complete(&mut bridge.state(), &id);
    });
}

pub fn failed(state: &mut State, LoadingFailed { request_id, error_text }: LoadingFailed) {
    pause_events::release_early_pause(state, &request_id);
    report::fail(state, &request_id, &error_text);
    // The navigation is found by its loader, because one that is refused at once has had no request.
    let loader = request_id.as_loader();
    let navigating = state.contexts.all().find(|context| context.navigations.is_pending(&loader));
    if let Some(context) = navigating.map(|context| context.id.clone()) {
        advance(state, &context, |navigations| navigations.fail_pending(&error_text));
    }
}
