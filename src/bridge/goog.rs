//! `goog:cdp`: the DevTools protocol itself, as chromedriver offers it.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::browsing_context::store::ContextParams;
use super::cdp::command::Command;
use super::error::Result;
use super::events::forwarded_name;
use super::ids::{BROWSER, FrameId, SessionId};
use super::json::{to_json, with_field};
use super::macros::outgoing;
use super::scope::WITHOUT_WAITING;
use super::state::{Bridge, State};
use crate::blocking::json_size;

outgoing! {
    struct GetSessionResult<'a> { session: &'a SessionId }
}

pub fn get_session(bridge: &Bridge, ContextParams { context }: ContextParams) -> Result<Value> {
    Ok(to_json(GetSessionResult { session: &bridge.state().contexts.get(&context)?.session }))
}

#[derive(Deserialize)]
pub struct SendCommand {
    method: String,
    #[serde(default)]
    params: Value,
    session: Option<SessionId>,
}

/// A client's command, which passes through with its reply.
#[derive(Serialize)]
#[serde(transparent)]
struct RawCommand {
    #[serde(skip)]
    method: String,
    params: Value,
}

impl Command for RawCommand {
    type Reply = Value;

    fn method(&self) -> &str {
        &self.method
    }

    fn size(&self) -> usize {
        json_size(&self.params)
    }
}

outgoing! {
    /// Chrome's reply is moved in as `result`.
    struct SendCommandResult {} optional { session: SessionId }
}

pub async fn send_command(
    bridge: &Bridge,
    SendCommand { method, mut params, session }: SendCommand,
) -> Result<Value> {
    // Chrome refuses `null` for a parameter that is optional.
    match &mut params {
        Value::Object(fields) => fields.retain(|_, value| !value.is_null()),
        other => *other = Value::Object(Map::new()),
    }
    let reply = bridge.cdp.send(session.as_ref().unwrap_or(&BROWSER), RawCommand { method, params });
    let is_awaited = session.is_none() || WITHOUT_WAITING.try_get().is_err();
    let result = if is_awaited { reply.await? } else { Map::new().into() };
    Ok(with_field(SendCommandResult { session }, "result", result))
}

/// Whether the client wants the DevTools event `method` of any tab.
pub fn is_forwarded(state: &State, method: &str) -> bool {
    state.subscriptions.include(&forwarded_name(method))
}

outgoing! {
    /// Chrome's parameters are moved in as `params`.
    struct ForwardedEvent<'a> { event: &'a str, session: &'a SessionId, context: Option<&'a FrameId> }
}

pub fn forward(state: &State, session: &SessionId, method: &str, params: Value) {
    let name = forwarded_name(method);
    if state.subscriptions.cover(&name, state.tab_of_session(session)) {
        let context = state.targets.get(session).map(|target| &target.context);
        let event = ForwardedEvent { event: method, session, context };
        state.send_event(&name, with_field(event, "params", params));
    }
}
