//! The `Fetch` domain, which pauses requests.

use base64::display::Base64Display;
use base64::prelude::BASE64_STANDARD;
use serde::{Serialize, Serializer};

use super::command::{Empty, commands};
use super::network::{HeaderEntry, Request};
use crate::bridge::ids::{PauseId, RequestId};
use crate::bridge::json::Bytes;
use crate::bridge::macros::{incoming, incoming_enums, outgoing};

commands! {
    ContinueRequest = "Fetch.continueRequest" => Empty,
        size = |it| it.post_data.as_ref().map_or(0, Body::size);
    ContinueResponse = "Fetch.continueResponse" => Empty;
    ContinueWithAuth = "Fetch.continueWithAuth" => Empty;
    Disable = "Fetch.disable" => Empty;
    Enable = "Fetch.enable" => Empty;
    FailRequest = "Fetch.failRequest" => Empty;
    FulfillRequest = "Fetch.fulfillRequest" => Empty, size = |it| it.body.size();
}

outgoing! {
    #[derive(Default)]
    struct ContinueRequest { request_id: PauseId }
        optional { url: String, method: String, headers: Vec<HeaderEntry>, post_data: Body }
    struct ContinueResponse { request_id: PauseId, response_code: i64, response_headers: Vec<HeaderEntry> }
        optional { response_phrase: String }
    struct ContinueWithAuth { request_id: PauseId, auth_challenge_response: AuthResponse }
    struct Disable {}
    struct Enable { patterns: Vec<RequestPattern>, handle_auth_requests: bool }
    struct RequestPattern { request_stage: RequestStage }
    struct FailRequest { request_id: PauseId, error_reason: &'static str }
    struct FulfillRequest {
        #[serde(flatten)]
        head: ContinueResponse,
        body: Body,
    }
}

impl ContinueRequest {
    pub fn unchanged(request_id: PauseId) -> Self {
        Self { request_id, ..Self::default() }
    }
}

#[derive(Serialize)]
pub enum RequestStage {
    Request,
    Response,
}

#[derive(Serialize)]
#[serde(tag = "response")]
pub enum AuthResponse {
    Default,
    CancelAuth,
    ProvideCredentials { username: String, password: String },
}

/// A body that becomes base64 only as its command is serialized, which is on the blocking pool if
/// the body is large.
pub struct Body(pub Bytes);

impl Body {
    fn size(&self) -> usize {
        let (Bytes::String(text) | Bytes::Base64(text)) = &self.0;
        text.len()
    }
}

impl Serialize for Body {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Bytes::String(text) => {
                serializer.collect_str(&Base64Display::new(text.as_bytes(), &BASE64_STANDARD))
            }
            Bytes::Base64(encoded) => serializer.serialize_str(encoded),
        }
    }
}

incoming! {
    struct RequestPaused {
        request_id: PauseId,
        network_id: Option<RequestId>,
        redirected_request_id: Option<PauseId>,
        request: Request,
        response_error_reason: Option<String>,
        response_status_code: Option<i64>,
        response_status_text: String,
        response_headers: Vec<HeaderEntry>,
    }
    struct AuthRequired { request_id: PauseId, request: Request, auth_challenge: AuthChallenge }
    struct AuthChallenge { source: AuthSource, scheme: String, realm: String }
}

incoming_enums! {
    enum AuthSource { Proxy }
}
