//! Interception, and the watch on WebSockets. A library matches URLs and adds its extra headers
//! by itself, so every request of the page is held until the library settles it.

use serde_json::{Value, json};

use super::{Params, unknown};
use crate::page::{Call, Pages};
use crate::wire::Result;

/// Carries what `websockets.js` sees.
pub const SOCKET_CHANNEL: &str = "vibium:ws";

pub async fn intercept(call: &Call, params: &Params) -> Result<Value> {
    let wanted = json!({"phases": ["beforeRequestSent"], "contexts": [call.context()]});
    let mut added = call.pages.bidi().send("network.addIntercept", wanted).await?;
    added["headers"] = headers(params).into();
    Ok(added)
}

pub async fn settle(pages: &Pages, name: &str, params: &Params) -> Result<Value> {
    let mut answer = json!({"request": params.text("request")?});
    let mut headers = headers(params);
    if let Ok(body) = params.text("body") {
        answer["body"] = bytes(body);
    }
    let method = match name {
        "abort" => "network.failRequest",
        "continue" => {
            for key in ["url", "method"].into_iter().filter(|key| params.text(key).is_ok()) {
                answer[key] = params.json(key).clone();
            }
            if params.json("headers").is_object() {
                answer["headers"] = headers.into();
            }
            "network.continueRequest"
        }
        "fulfill" => {
            if let Ok(content_type) = params.text("contentType") {
                headers.retain(|each| {
                    !each["name"].as_str().is_some_and(|name| name.eq_ignore_ascii_case("content-type"))
                });
                headers.push(header("Content-Type", content_type));
            }
            answer["statusCode"] = params.optional("statusCode")?.unwrap_or(200usize).into();
            answer["headers"] = headers.into();
            // Without a body, Chrome would ask the server after all.
            answer["body"] = bytes(params.text("body").unwrap_or_default());
            "network.provideResponse"
        }
        _ => return Err(unknown(&format!("network.{name}"))),
    };
    Ok(pages.bidi().send(method, answer).await?)
}

fn headers(params: &Params) -> Vec<Value> {
    let given = params.json("headers").as_object().into_iter().flatten();
    given
        .map(|(name, value)| header(name, &value.as_str().map_or_else(|| value.to_string(), String::from)))
        .collect()
}

fn header(name: &str, value: &str) -> Value {
    json!({"name": name, "value": bytes(value)})
}

fn bytes(text: &str) -> Value {
    json!({"type": "string", "value": text})
}

/// BiDi has no events for WebSockets, so the page's own class is made to report them.
pub async fn watch_sockets(call: &Call) -> Result<()> {
    let channel = json!({"type": "channel", "value": {"channel": SOCKET_CHANNEL}});
    let mut later = json!({"functionDeclaration": crate::injected::WEBSOCKETS, "arguments": [channel]});
    let mut now = later.clone();
    later["contexts"] = json!([call.tab()]);
    (now["target"], now["awaitPromise"]) = (json!({"context": call.context()}), false.into());
    call.send("script.addPreloadScript", later).await?;
    call.send("script.callFunction", now).await.map(drop)
}
