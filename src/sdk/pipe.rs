//! The protocol of Vibium's client libraries: `vibium:*` methods, and raw BiDi commands and events,
//! which pass through.

use std::sync::atomic::{AtomicBool, Ordering};

use futures_util::stream::{FuturesUnordered, StreamExt};
use serde_json::{Value, json};

use super::outbox::{self, answer_message};
use super::pipe_events;
use crate::bidi;
use crate::command::library::{Method, Params};
use crate::service::Stream;
use crate::session::{Operation, Session};
use crate::wire::{Cause, Code, Error, Request};

pub async fn run(request: &Request, session: &Session, Stream { mut commands, client }: Stream) {
    let (outbox, mut delivery) = outbox::open(&session.log, client);
    outbox.send(json!({"method": "vibium:lifecycle.ready", "params": {"version": crate::VERSION}})).await;
    let has_asked_to_stop = AtomicBool::new(false);
    // Commands run side by side: one may wait for a dialog or a request that another answers.
    let answer_all = async {
        let mut running = FuturesUnordered::new();
        loop {
            tokio::select! {
                biased;
                Some(answer) = running.next() => outbox.send(answer).await,
                command = commands.recv() => {
                    let Some(command) = command else { return };
                    has_asked_to_stop.fetch_or(command["method"] == "vibium:browser.stop", Ordering::Relaxed);
                    running.push(answer(request, session, command));
                }
            }
        }
    };
    // After `browser.stop` the script is the one to hang up, or it would report a crash.
    let deliver = async {
        while delivery.run(pipe_events::translate).await.is_some()
            && has_asked_to_stop.load(Ordering::Relaxed)
        {}
    };
    tokio::select! {
        biased;
        () = answer_all => {}
        () = deliver => {}
    }
}

async fn answer(request: &Request, session: &Session, mut command: Value) -> Value {
    let mut take = |key: &str| command.get_mut(key).map(Value::take).unwrap_or_default();
    let (id, method, params) = (take("id"), take("method"), Params::from(take("params")));
    let execute = async |operation| session.execute(request, operation).await.into_result().map(|it| it.data);
    let result = match method.as_str().filter(|_| !id.is_null()) {
        Some(method) => match method.strip_prefix("vibium:").map(Method::named) {
            Some(Ok(method)) => execute(Operation::Method(method, params)).await.map_err(method_failure),
            Some(Err(unknown)) => Err(method_failure(unknown)),
            None => {
                let operation =
                    Operation::Bidi { method: method.into(), params: params.0.into(), keeps_a_tab: true };
                execute(operation).await.map_err(|error| bidi::Error::from(error).into_parts())
            }
        },
        None => Err(("invalid argument".into(), "a command is a JSON object with an id and a method".into())),
    };
    answer_message(id, result.map(Option::unwrap_or_default))
}

/// The libraries tell only a timeout from other failures.
fn method_failure(error: Error) -> (String, String) {
    let code = match error.code {
        Code::UnknownCommand => "unknown command",
        Code::Timeout | Code::ElementNotFound => "timeout",
        Code::NotActionable if error.cause.as_deref() == Some(&Cause::Deadline) => "timeout",
        _ => "error",
    };
    (code.into(), error.message)
}
