//! Runs the user's scripts in the page's own realm, and reads their values as plain JSON.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::{Value, json};
use tokio::time::{timeout, timeout_at};

use super::{Call, Pages, eval_forms};
use crate::bidi::json;
use crate::bidi::types::{Evaluated, Exception};
use crate::command::Scripts;
use crate::injected::PLAIN_JSON;
use crate::wire::{Code, Error, NoticeKind, Outcome, Result};

/// A page that keeps silent this long after its script was given up on is still running it.
const BUSY: Duration = Duration::from_millis(250);

pub async fn run(call: &Call, command: Scripts) -> Result<Outcome> {
    match command {
        Scripts::Eval { expression } => {
            evaluate(call, &expression).await.map_err(|error| error.context("failed to evaluate"))
        }
        Scripts::Content { html } => {
            set_content(call, &html).await.map_err(|error| error.context("failed to set content"))?;
            Ok(Outcome::text(format!("Page content set ({} chars)", html.len())))
        }
    }
}

pub async fn set_content(call: &Call, html: &str) -> Result<()> {
    call.usable(call.context()).await?;
    match call.script_once(call.context(), "setContent", &html.into()).await {
        // The content is in place, and greets us with a dialog.
        Err(error) if error.code == Code::DialogOpen => Ok(()),
        result => result,
    }
}

/// The script's last value, as text and as JSON. Runs the script once at most.
pub async fn evaluate(call: &Call, source: &str) -> Result<Outcome> {
    let remote = interruptible(call, execute(call, source)).await?;
    interruptible(call, plain(call, &remote)).await
}

async fn execute(call: &Call, source: &str) -> Result<Value> {
    if eval_forms::is_ambiguous(source) {
        return run_script(call, &local_form(call, source).await?).await?.map_err(thrown);
    }
    let failure = match run_script(call, source).await? {
        Ok(remote) => return Ok(remote),
        Err(failure) => failure,
    };
    // A script can throw a SyntaxError as it runs, as from JSON.parse. Only one that the browser
    // refuses to start in the same words has not run.
    if !failure.text.starts_with("SyntaxError")
        || refusal(call, source).await?.as_ref() != Some(&failure.text)
    {
        return Err(thrown(failure));
    }
    let form = local_form(call, source).await?;
    if failure.text.contains("redeclar") || failure.text.contains("already been declared") {
        let message = "the page already has a name that this script declares; later scripts see the old one";
        call.notify(NoticeKind::Other, message);
    }
    run_script(call, &form).await?.map_err(thrown)
}

/// A form of `source` that compiles and keeps its `let` and `const` to itself, so it can run again.
pub(super) async fn local_form(call: &Call, source: &str) -> Result<String> {
    let awaits = match eval_forms::without_await(source) {
        Some(probe) => refusal(call, &probe).await?.is_some(),
        None => false,
    };
    let body = eval_forms::async_body(source);
    let plain = if awaits { Vec::new() } else { eval_forms::plain(source) };
    if let Some(form) = first_accepted(call, plain).await? {
        return Ok(form);
    }
    if let Some(text) = refusal(call, &body).await? {
        return Err(thrown(Exception { text, exception: Value::Null }));
    }
    Ok(first_accepted(call, eval_forms::async_with_value(source)).await?.unwrap_or(body))
}

async fn first_accepted(call: &Call, forms: Vec<String>) -> Result<Option<String>> {
    let refusals = join_all(forms.iter().map(|form| refusal(call, form))).await;
    for (form, refusal) in forms.into_iter().zip(refusals) {
        if refusal?.is_none() {
            return Ok(Some(form));
        }
    }
    Ok(None)
}

/// Why the browser would not start `source`, if it would not. Runs none of it.
pub(super) async fn refusal(call: &Call, source: &str) -> Result<Option<String>> {
    let failure = run_script(call, &format!("throw 0;\n{source}")).await?.err();
    Ok(failure.map(|failure| failure.text).filter(|text| text.starts_with("SyntaxError")))
}

/// A remote value with a handle if it is no primitive, or what the script threw.
pub(super) async fn run_script(call: &Call, source: &str) -> Result<Result<Value, Exception>> {
    let params = json!({"expression": source, "userActivation": true, "resultOwnership": "root"});
    send_script(call, "script.evaluate", params).await
}

pub(super) async fn call_handle(call: &Call, function: &Value) -> Result<Result<Value, Exception>> {
    let arguments = [json!({"handle": function["handle"]})];
    let params =
        json!({"functionDeclaration": "(f) => f()", "arguments": arguments, "resultOwnership": "root"});
    let result = send_script(call, "script.callFunction", params).await;
    release(call, function);
    result
}

async fn send_script(call: &Call, method: &str, mut params: Value) -> Result<Result<Value, Exception>> {
    params["target"] = json!({"context": call.context()});
    params["awaitPromise"] = true.into();
    params["serializationOptions"] = json!({"maxObjectDepth": 0, "maxDomDepth": 0});
    Ok(match call.unless_dialog(call.pages.bidi().call(method, params)).await?? {
        Evaluated::Success { result } => Ok(result),
        Evaluated::Exception { exception_details } => {
            release(call, &exception_details.exception);
            Err(exception_details)
        }
    })
}

fn release(call: &Call, remote: &Value) {
    if let Some(handle) = remote.get("handle") {
        let params = json!({"handles": [handle], "target": {"context": call.context()}});
        drop(call.pages.bidi().send("script.disown", params));
    }
}

pub(super) fn thrown(exception: Exception) -> Error {
    Error::new(Code::ScriptError, format!("script exception: {}", exception.text))
}

/// Reads a remote value and lets go of it. A primitive needs no further round trip.
pub(super) async fn plain(call: &Call, remote: &Value) -> Result<Outcome> {
    if let Some(outcome) = primitive(remote) {
        release(call, remote);
        return Ok(outcome);
    }
    let params = json!({"functionDeclaration": PLAIN_JSON, "arguments": [{"handle": remote["handle"]}]});
    let written = send_script(call, "script.callFunction", params).await;
    release(call, remote);
    let written = written.and_then(|written| written.map_err(thrown));
    let written =
        written.map_err(|error| error.context("the script ran, but its value could not be read"))?;
    let text = written["value"].as_str().unwrap_or("null");
    Ok(match json::parse(text.as_bytes()).unwrap_or_default() {
        Value::String(bare) => Outcome::text(bare),
        data => Outcome::new(text, data),
    })
}

fn primitive(remote: &Value) -> Option<Outcome> {
    let value = &remote["value"];
    Some(match (remote["type"].as_str()?, value) {
        ("undefined" | "null" | "function" | "symbol", _) => Outcome::new("null", Value::Null),
        ("boolean", _) => Outcome::new(value.to_string(), value.clone()),
        ("number", Value::Number(number)) => Outcome::new(number_text(number.as_f64()?), value.clone()),
        ("number", Value::String(special)) if special == "-0" => Outcome::new("-0", 0.into()),
        ("bigint", Value::String(digits)) => match digits.parse::<i64>() {
            Ok(small) if small.unsigned_abs() < 1 << 53 => Outcome::new(digits, small.into()),
            _ => Outcome::text(digits),
        },
        ("string" | "number" | "date", Value::String(text)) => Outcome::text(text),
        _ => return None,
    })
}

/// As JavaScript prints it.
fn number_text(number: f64) -> String {
    match number.abs() {
        1e21.. => format!("{number:e}").replace('e', "e+"),
        size if size != 0.0 && size < 1e-6 => format!("{number:e}"),
        _ => number.to_string(),
    }
}

/// Runs `work`, which waits on a script of the user's. If it is given up on, at the deadline or
/// because the client went, the script is interrupted so that it cannot hold up the next command.
pub(super) async fn interruptible<T>(call: &Call, work: impl Future<Output = Result<T>>) -> Result<T> {
    let mut running = Running { pages: &call.pages, context: Some(call.context()) };
    let finished = timeout_at(call.deadline, work).await;
    running.context = None;
    if let Ok(result) = finished {
        return result;
    }
    let reason = match call.pages.awaited_url(call.context()) {
        Some(url) => format!("no answer yet from {url}"),
        None => match call.pages.interrupt_if_busy(call.context()).await {
            Some(sequel) => {
                format!("the page was not responding, as with a script in an endless loop{sequel}")
            }
            None => "the script's promise has not settled".into(),
        },
    };
    Err(Error::new(Code::Timeout, format!("{}: {reason}", call.timeout_words())))
}

struct Running<'a> {
    pages: &'a Pages,
    context: Option<&'a str>,
}

impl Drop for Running<'_> {
    fn drop(&mut self) {
        if let (Some(context), Ok(runtime)) = (self.context, tokio::runtime::Handle::try_current()) {
            let (pages, context) = (self.pages.clone(), context.to_owned());
            runtime.spawn(async move { pages.interrupt_if_busy(&context).await });
        }
    }
}

impl Pages {
    /// An idle page is left alone: there, the interruption would hit its next script instead.
    /// Of a busy one, says what came of it.
    async fn interrupt_if_busy(&self, context: &str) -> Option<String> {
        if timeout(BUSY, self.responds(context)).await.is_ok() || self.awaited_url(context).is_some() {
            return None;
        }
        Some(match timeout(BUSY, self.bidi().stop_script(context)).await {
            Ok(Err(error)) => format!(" ({error}); `go` or `page close` gets rid of it"),
            _ => ", so the script was interrupted".into(),
        })
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_print_as_in_javascript() {
        let printed = [0.0, 3.0, -1.5, 1e20, 1e21, -1.5e300, 1e-6, 1e-7].map(super::number_text);
        assert_eq!(
            printed,
            ["0", "3", "-1.5", "100000000000000000000", "1e+21", "-1.5e+300", "0.000001", "1e-7"]
        );
    }
}
