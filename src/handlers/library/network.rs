//! Interception. A library matches URLs and adds its extra headers by itself, so every request of the
//! page is held until the library settles it.

use serde_json::{Value, json};

use crate::bidi::protocol::network::{Bytes, ContinueRequest, FailRequest, Header, ProvideResponse};
use crate::command::library::{Params, RouteMethod};
use crate::driver::RouteAnswer;
use crate::handlers::job::Job;
use crate::wire::Result;

/// Carries what `websockets.js` sees.
pub const SOCKET_CHANNEL: &str = "vibium:ws";

pub async fn intercept(job: &Job, params: &Params) -> Result<Value> {
    Ok(json!({"intercept": job.frame.intercept_requests().await?, "headers": headers(params)}))
}

pub async fn settle(job: &Job, method: RouteMethod, params: &Params) -> Result<Value> {
    let request = params.text("request")?.into();
    let text = |key| params.text(key).ok().map(String::from);
    let answer = match method {
        RouteMethod::Abort => RouteAnswer::Abort(FailRequest { request }),
        RouteMethod::Continue => RouteAnswer::Continue(ContinueRequest {
            request,
            url: text("url"),
            method: text("method"),
            headers: params.json("headers").is_object().then(|| headers(params)),
            body: text("body").map(Bytes::String),
        }),
        RouteMethod::Fulfill => {
            let mut headers = headers(params);
            if let Ok(content_type) = params.text("contentType") {
                headers.retain(|header| !header.name.eq_ignore_ascii_case("content-type"));
                headers.push(Header::new("Content-Type", content_type));
            }
            let status_code = params.optional("statusCode")?.unwrap_or(200);
            let body = Bytes::String(text("body").unwrap_or_default());
            RouteAnswer::Fulfill(ProvideResponse { request, status_code, reason_phrase: None, headers, body })
        }
    };
    job.workspace.browser().answer_request(answer).await?;
    Ok(json!({}))
}

fn headers(params: &Params) -> Vec<Header> {
    let header = |(name, value): (&String, &Value)| {
        let value = value.as_str().map_or_else(|| value.to_string(), String::from);
        // HTTP ignores white space around a value, and BiDi refuses it.
        Header::new(name, value.trim_matches([' ', '\t']))
    };
    params.json("headers").as_object().into_iter().flatten().map(header).collect()
}
