//! The commands that answer a request that an intercept has blocked.

use serde::Deserialize;
use serde_json::Value;

use super::data::Header;
use super::request::{Pause, Phase, Request};
use super::{intercept, report};
use crate::bridge::cdp::connection::{Cdp, Reply};
use crate::bridge::cdp::error::{ChromeError, Refusal};
use crate::bridge::cdp::fetch::{self, AuthResponse, Body};
use crate::bridge::cdp::network::HeaderEntry;
use crate::bridge::error::{Code, Result, invalid, not_found, refused_as};
use crate::bridge::ids::RequestId;
use crate::bridge::json::{Bytes, empty};
use crate::bridge::params::{JsInt, require};
use crate::bridge::state::{Bridge, State};
use crate::bridge::storage::cookie::SameSite;

/// Has `send` answer the request `id`, which must be blocked in one of `phases`.
async fn resume(
    bridge: &Bridge,
    id: &RequestId,
    phases: &[Phase],
    send: impl FnOnce(&mut Request, &Pause) -> Reply,
) -> Result<Value> {
    let (reply, pause) = {
        let mut state = bridge.state();
        let request = state.network.requests.get_mut(id).filter(|request| request.pause.is_some());
        let request = request.ok_or_else(|| not_found(Code::NoSuchRequest, id))?;
        let pause = request.pause.take_if(|pause| phases.contains(&pause.phase));
        let pause = pause.ok_or_else(|| invalid(format!("request {id} is blocked in another phase")))?;
        (send(request, &pause), pause)
    };
    let reply = reply.await;
    let mut state = bridge.state();
    match reply {
        Ok(_) => {
            intercept::update_session(&mut state, &pause.session);
            empty()
        }
        Err(ChromeError::Refused { reason: Refusal::PauseNotFound, .. }) => {
            Err(not_found(Code::NoSuchRequest, id))
        }
        Err(error) => {
            // Chrome refused the answer, such as for a faulty header, and waits for a better one.
            if let Some(request) = state.network.requests.get_mut(id) {
                request.pause = Some(pause);
            }
            Err(refused_as(Code::InvalidArgument)(error))
        }
    }
}

fn remove_header(headers: &mut Vec<HeaderEntry>, name: &str) {
    headers.retain(|header| !header.name.eq_ignore_ascii_case(name));
}

/// Joins the values of a repeated request header. Chrome would send only the last.
fn combine_repeated(headers: Vec<HeaderEntry>) -> Vec<HeaderEntry> {
    let mut combined: Vec<HeaderEntry> = Vec::new();
    for header in headers {
        match combined.iter_mut().find(|earlier| earlier.name.eq_ignore_ascii_case(&header.name)) {
            Some(earlier) => {
                earlier.value += if header.name.eq_ignore_ascii_case("Cookie") { "; " } else { ", " };
                earlier.value += &header.value;
            }
            None => combined.push(header),
        }
    }
    combined
}

fn to_cdp(headers: &[Header]) -> Vec<HeaderEntry> {
    headers.iter().map(Header::to_cdp).collect()
}

#[derive(Deserialize)]
pub struct ContinueRequest {
    request: RequestId,
    url: Option<String>,
    method: Option<String>,
    headers: Option<Vec<Header>>,
    cookies: Option<Vec<Header>>,
    body: Option<Bytes>,
}

pub async fn continue_request(bridge: &Bridge, params: ContinueRequest) -> Result<Value> {
    let ContinueRequest { request, url, method, headers, cookies, body } = params;
    if let Some(url) = &url {
        url::Url::parse(url).map_err(|reason| invalid(format!("{url} is not a valid URL: {reason}")))?;
    }
    require(
        method.as_ref().is_none_or(|it| it.parse::<hyper::Method>().is_ok()),
        "method is not an HTTP method",
    )?;
    let is_padded = |header: &Header| {
        let value = header.value.to_text();
        value.starts_with([' ', '\t']) || value.ends_with([' ', '\t'])
    };
    require(
        !headers.iter().flatten().any(is_padded),
        "a header's value must not begin or end with white space",
    )?;
    let send = |request: &mut Request, pause: &Pause| {
        // Chrome's later events tell nothing of these changes.
        if let Some(method) = &method {
            request.data.method.clone_from(method);
        }
        if let Some(url) = &url {
            request.data.url.clone_from(url);
        }
        if let Some(body) = &body {
            request.data.body_size = body.clone().into_bytes().map(|bytes| bytes.len() as u64);
        }
        let mut headers = headers.as_deref().map(to_cdp).map(combine_repeated);
        if let Some(cookies) = cookies {
            let pairs: Vec<_> =
                cookies.iter().map(|it| format!("{}={}", it.name, it.value.to_text())).collect();
            let headers = headers.get_or_insert_with(|| to_cdp(&request.data.header_list.headers));
            remove_header(headers, "Cookie");
            headers.push(HeaderEntry { name: "Cookie".into(), value: pairs.join("; ") });
        }
        request.given_headers = headers.iter().flatten().filter(|it| !it.value.is_ascii()).cloned().collect();
        let request_id = pause.id.clone();
        let command = fetch::ContinueRequest { request_id, url, method, headers, post_data: body.map(Body) };
        bridge.cdp.send(&pause.session, command)
    };
    resume(bridge, &request, &[Phase::BeforeRequestSent], send).await
}

#[derive(Deserialize)]
pub struct FailRequest {
    request: RequestId,
}

pub async fn fail_request(bridge: &Bridge, FailRequest { request }: FailRequest) -> Result<Value> {
    let send = |_: &mut Request, pause: &Pause| {
        bridge
            .cdp
            .send(&pause.session, fetch::FailRequest { request_id: pause.id.clone(), error_reason: "Failed" })
    };
    resume(bridge, &request, &[Phase::BeforeRequestSent, Phase::ResponseStarted], send).await
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase")]
enum Credentials {
    Password { username: String, password: String },
}

impl From<Credentials> for AuthResponse {
    fn from(Credentials::Password { username, password }: Credentials) -> Self {
        Self::ProvideCredentials { username, password }
    }
}

fn answer_challenge(cdp: &Cdp, pause: &Pause, auth_challenge_response: AuthResponse) -> Reply {
    cdp.send(
        &pause.session,
        fetch::ContinueWithAuth { request_id: pause.id.clone(), auth_challenge_response },
    )
}

#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "camelCase")]
enum AuthAction {
    Default,
    Cancel,
    ProvideCredentials { credentials: Credentials },
}

#[derive(Deserialize)]
pub struct ContinueWithAuth {
    request: RequestId,
    #[serde(flatten)]
    action: AuthAction,
}

pub async fn continue_with_auth(
    bridge: &Bridge,
    ContinueWithAuth { request, action }: ContinueWithAuth,
) -> Result<Value> {
    let response = match action {
        AuthAction::Default => AuthResponse::Default,
        AuthAction::Cancel => AuthResponse::CancelAuth,
        AuthAction::ProvideCredentials { credentials } => credentials.into(),
    };
    resume(bridge, &request, &[Phase::AuthRequired], |_, pause| {
        answer_challenge(&bridge.cdp, pause, response)
    })
    .await
}

/// A `network.SetCookieHeader`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct SetCookieHeader {
    name: String,
    value: Bytes,
    expiry: Option<String>,
    max_age: Option<JsInt>,
    domain: Option<String>,
    path: Option<String>,
    secure: Option<bool>,
    http_only: Option<bool>,
    same_site: Option<SameSite>,
}

impl SetCookieHeader {
    fn into_header_value(self) -> String {
        let parts = [
            Some(format!("{}={}", self.name, self.value.to_text())),
            self.expiry.map(|date| format!("Expires={date}")),
            self.max_age.map(|seconds| format!("Max-Age={}", seconds.0)),
            self.domain.map(|domain| format!("Domain={domain}")),
            self.path.map(|path| format!("Path={path}")),
            (self.secure == Some(true)).then(|| "Secure".into()),
            (self.http_only == Some(true)).then(|| "HttpOnly".into()),
            self.same_site.and_then(SameSite::attribute).map(|policy| format!("SameSite={policy}")),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
    }
}

/// The parameters of `continueResponse` and `provideResponse`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ResponseParams {
    request: RequestId,
    status_code: Option<u16>,
    reason_phrase: Option<String>,
    headers: Option<Vec<Header>>,
    cookies: Option<Vec<SetCookieHeader>>,
    body: Option<Bytes>,
    credentials: Option<Credentials>,
}

impl ResponseParams {
    fn changes_nothing(&self) -> bool {
        self.status_code.is_none()
            && self.reason_phrase.is_none()
            && self.headers.is_none()
            && self.cookies.is_none()
            && self.body.is_none()
    }

    fn send(self, cdp: &Cdp, request: &mut Request, pause: &Pause) -> Reply {
        if pause.phase == Phase::AuthRequired {
            return answer_challenge(cdp, pause, self.credentials.map_or(AuthResponse::Default, Into::into));
        }
        if self.changes_nothing() {
            return cdp.send(&pause.session, fetch::ContinueRequest::unchanged(pause.id.clone()));
        }
        let has_response = pause.phase == Phase::ResponseStarted;
        let original = if has_response { request.response.as_ref() } else { None };
        let headers = self.headers.as_ref().or(original.map(|response| &response.header_list.headers));
        let mut response_headers = headers.map(|headers| to_cdp(headers)).unwrap_or_default();
        if let Some(cookies) = self.cookies {
            // They replace the server's cookies, and add to those among the client's own headers.
            if self.headers.is_none() {
                remove_header(&mut response_headers, "Set-Cookie");
            }
            let values = cookies.into_iter().map(SetCookieHeader::into_header_value);
            response_headers.extend(values.map(|value| HeaderEntry { name: "Set-Cookie".into(), value }));
        }
        let head = fetch::ContinueResponse {
            request_id: pause.id.clone(),
            response_code: self.status_code.map(i64::from).or(original.map(|it| it.status)).unwrap_or(200),
            response_phrase: self.reason_phrase,
            response_headers,
        };
        if has_response {
            request.changed_headers = Some(head.response_headers.clone());
        }
        match self.body {
            None if has_response => cdp.send(&pause.session, head),
            body => {
                cdp.send(&pause.session, fetch::FulfillRequest { head, body: Body(body.unwrap_or_default()) })
            }
        }
    }
}

pub async fn continue_response(bridge: &Bridge, params: ResponseParams) -> Result<Value> {
    respond(bridge, &[Phase::AuthRequired, Phase::ResponseStarted], ResponseParams { body: None, ..params })
        .await
}

pub async fn provide_response(bridge: &Bridge, params: ResponseParams) -> Result<Value> {
    // The body of a redirect is not that of the request.
    if let Some(body) = params.body.as_ref().filter(|_| !matches!(params.status_code, Some(300..=399))) {
        super::collect::remember_provided(&mut bridge.state(), &params.request, body);
    }
    respond(bridge, &[Phase::BeforeRequestSent, Phase::AuthRequired, Phase::ResponseStarted], params).await
}

/// A challenged request that goes on without credentials meets its challenge again. Returns whether that blocks it.
fn repeat_challenge(state: &mut State, id: &RequestId) -> bool {
    let is_challenged = |it: &&Request| it.pause.as_ref().is_some_and(|it| it.phase == Phase::AuthRequired);
    let Some(request) = state.network.requests.get(id).filter(is_challenged) else { return false };
    let intercepts = intercept::blocking(state, &request.context, &request.data.url, Phase::AuthRequired);
    if !intercepts.is_empty() {
        report::announce(state, id, Phase::AuthRequired, &intercepts);
    }
    !intercepts.is_empty()
}

async fn respond(bridge: &Bridge, phases: &[Phase], params: ResponseParams) -> Result<Value> {
    let id = params.request.clone();
    if params.credentials.is_none() && repeat_challenge(&mut bridge.state(), &id) {
        return empty();
    }
    resume(bridge, &id, phases, |request, pause| params.send(&bridge.cdp, request, pause)).await
}
