//! `script.evaluate` and `script.callFunction`. A call takes one round trip to Chrome, and one more
//! if it is given nodes, throws an object, or is the first in its document's sandbox.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;
use std::time::Duration;

use futures_util::future::{join, join_all};
use serde::Deserialize;
use serde_json::Value;

use super::console;
use super::local_value::{BoundCall, Leaf, LocalValue};
use super::realms::{self, MAX_ATTEMPTS, ScriptTarget};
use super::remote_value::{IDENTITY, Serialization, SerializationOptions, serialize_through, shallow};
use super::store::Realm;
use crate::blocking::{if_large, json_size};
use crate::bridge::cdp::dom::ResolveNode;
use crate::bridge::cdp::error::{ChromeError, REALM_DESTROYED, Refusal};
use crate::bridge::cdp::runtime::{self, CallArgument, Evaluated, RemoteObject, RunOptions, StackTrace};
use crate::bridge::error::{Code, Error, Result, failed, invalid, not_found, refused_as};
use crate::bridge::ids::{FrameId, RealmId};
use crate::bridge::json::{to_json, with_field};
use crate::bridge::log;
use crate::bridge::macros::outgoing;
use crate::bridge::state::Bridge;
use crate::sync::Locked;

/// How long a call waits for its reply after its realm is destroyed. Chrome usually still sends
/// one, which says whether the call ran.
const LATE_REPLY_TIMEOUT: Duration = Duration::from_secs(1);

/// The parameters that `evaluate` and `callFunction` have in common.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct RunParams {
    target: ScriptTarget,
    await_promise: bool,
    #[serde(default)]
    user_activation: bool,
    #[serde(flatten)]
    pub serialization: Serialization,
}

impl RunParams {
    /// The parameters for a call that the bridge makes itself.
    pub fn in_context(context: FrameId, sandbox: Option<&str>) -> Self {
        Self {
            target: ScriptTarget::Context { context, sandbox: sandbox.map(Into::into) },
            await_promise: false,
            user_activation: false,
            serialization: Serialization::default(),
        }
    }

    fn to_cdp(&self, realm: &Realm) -> RunOptions {
        RunOptions {
            unique_context_id: realm.id.clone(),
            await_promise: self.await_promise,
            user_gesture: self.user_activation,
            serialization_options: Some(self.serialization.serialization_options.to_cdp()),
        }
    }
}

/// A `script.EvaluateResult`.
pub struct EvaluateResult {
    realm: RealmId,
    pub outcome: Outcome,
}

pub enum Outcome {
    /// Holds a remote value.
    Returned(Value),
    Threw(ExceptionDetails),
}

outgoing! {
    struct ExceptionDetails {
        exception: Value,
        text: String,
        line_number: i64,
        column_number: i64,
        stack_trace: StackTrace,
    }
    /// The returned value is moved in as `result`.
    #[serde(tag = "type", rename = "success")]
    struct EvaluateSuccess { realm: RealmId }
    #[serde(tag = "type", rename = "exception")]
    struct EvaluateException { realm: RealmId, exception_details: ExceptionDetails }
}

impl From<EvaluateResult> for Value {
    fn from(EvaluateResult { realm, outcome }: EvaluateResult) -> Self {
        match outcome {
            Outcome::Returned(value) => with_field(EvaluateSuccess { realm }, "result", value),
            Outcome::Threw(exception_details) => to_json(EvaluateException { realm, exception_details }),
        }
    }
}

#[derive(Deserialize)]
pub struct Evaluate {
    expression: String,
    #[serde(flatten)]
    run: RunParams,
}

pub async fn evaluate(bridge: &Bridge, Evaluate { expression, run }: Evaluate) -> Result<Value> {
    Ok(execute(bridge, &run, &Script::Expression(Arc::new(expression))).await?.into())
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct CallFunction {
    function_declaration: String,
    #[serde(default)]
    arguments: Vec<LocalValue>,
    this: Option<LocalValue>,
    #[serde(flatten)]
    run: RunParams,
}

pub async fn call_function(bridge: &Bridge, params: CallFunction) -> Result<Value> {
    let CallFunction { function_declaration, arguments, this, run } = params;
    Ok(call(bridge, &run, &function_declaration, this, arguments).await?.into())
}

pub async fn call(
    bridge: &Bridge,
    run: &RunParams,
    declaration: &str,
    this: Option<LocalValue>,
    arguments: Vec<LocalValue>,
) -> Result<EvaluateResult> {
    execute(bridge, run, &Script::Call(BoundCall::new(declaration, this, arguments))).await
}

enum Script {
    Expression(Arc<String>),
    Call(BoundCall),
}

fn realm_destroyed() -> Error {
    failed(REALM_DESTROYED)
}

async fn execute(bridge: &Bridge, run: &RunParams, script: &Script) -> Result<EvaluateResult> {
    for _ in 0..MAX_ATTEMPTS {
        let realm = realms::resolve(bridge, &run.target).await?;
        let no_reply_will_come = async {
            realm.destroyed.cancelled().await;
            tokio::time::sleep(LATE_REPLY_TIMEOUT).await;
        };
        let reply = tokio::select! {
            biased;
            reply = run_in_realm(bridge, &realm, run, script) => reply,
            () = no_reply_will_come => break,
        };
        match reply {
            // Chrome held the command back during a navigation and gave it to the next document, so
            // the script has not run and can be sent again.
            Err(Error::Chrome(ChromeError::Refused { reason: Refusal::RealmNotFound, .. })) => {
                realms::destroy(&mut bridge.state(), |known| known.id == realm.id);
            }
            Err(Error::Chrome(ChromeError::Refused { reason: Refusal::NotAFunction, .. })) => {
                return Err(invalid("functionDeclaration is not a function"));
            }
            reply => {
                let outcome = to_outcome(bridge, &realm, &run.serialization, reply?).await;
                console::wait_for_pending_entries(bridge, &realm.session).await;
                return Ok(EvaluateResult { realm: realm.id.clone(), outcome });
            }
        }
    }
    Err(realm_destroyed())
}

async fn run_in_realm(bridge: &Bridge, realm: &Realm, run: &RunParams, script: &Script) -> Result<Evaluated> {
    match script {
        Script::Expression(expression) => {
            let command = runtime::Evaluate { expression: expression.clone(), options: run.to_cdp(realm) };
            Ok(bridge.cdp.send(&realm.session, command).await?)
        }
        Script::Call(call) => call_in_realm(bridge, realm, run, call).await,
    }
}

/// When asked to serialize a string, Chrome sends it twice. A function that returned a string will
/// likely do so again, so its next call does not ask, and a second command makes up for a wrong guess.
async fn call_in_realm(
    bridge: &Bridge,
    realm: &Realm,
    run: &RunParams,
    call: &BoundCall,
) -> Result<Evaluated> {
    let fingerprint = Some(BuildHasherDefault::<DefaultHasher>::default().hash_one(&call.function));
    let expects_text = bridge.state().last_text_function == fingerprint;
    let mut options = run.to_cdp(realm);
    if expects_text {
        options.serialization_options = None;
    }
    let reply = send_call(bridge, realm, call, options).await?;
    if reply.result.is_string() {
        bridge.state().last_text_function = fingerprint;
    } else if expects_text
        && reply.exception_details.is_none()
        && let Some(object) = &reply.result.object_id
    {
        bridge.state().last_text_function = None;
        let options = &run.serialization.serialization_options;
        let serialized = serialize_through(&bridge.cdp, realm, IDENTITY, object, options);
        realm.release(&bridge.cdp, Some(object));
        // The error is replaced, because `execute` would run the function again on `RealmNotFound`.
        return serialized.await.map_err(|_| realm_destroyed());
    }
    Ok(reply)
}

async fn send_call(
    bridge: &Bridge,
    realm: &Realm,
    call: &BoundCall,
    options: RunOptions,
) -> Result<Evaluated> {
    let arguments = join_all(call.leaves.iter().map(|leaf| to_argument(bridge, realm, leaf))).await;
    let nodes = call.leaves.iter().zip(&arguments).filter_map(|pair| match pair {
        (Leaf::Node(_), Ok(CallArgument::Object { object_id })) => Some(object_id.clone()),
        _ => None,
    });
    let nodes: Vec<_> = nodes.collect();
    let reply = arguments.into_iter().collect::<Result<_>>().map(|arguments| {
        let function_declaration = call.function.clone();
        bridge.cdp.send(&realm.session, runtime::CallFunctionOn { function_declaration, arguments, options })
    });
    // The nodes can be released at once: by the time Chrome reads this, the function holds them.
    nodes.iter().for_each(|node| realm.release(&bridge.cdp, Some(node)));
    Ok(reply?.await?)
}

async fn to_argument(bridge: &Bridge, realm: &Realm, leaf: &Leaf) -> Result<CallArgument> {
    let object_id = match leaf {
        Leaf::Ready(argument) => return Ok(argument.clone()),
        Leaf::Handle(handle) if realm.handles.locked().contains(handle) => handle.clone(),
        Leaf::Handle(handle) => return Err(not_found(Code::NoSuchHandle, handle)),
        Leaf::Node(node) => {
            let (_, id) = bridge.state().find_node(node, &realm.context)?;
            let command = ResolveNode {
                backend_node_id: Some(id),
                execution_context_id: Some(realm.execution_context),
            };
            let resolved =
                bridge.cdp.send(&realm.session, command).await.map_err(refused_as(Code::NoSuchNode))?;
            resolved.object.object_id.ok_or_else(|| not_found(Code::NoSuchNode, node))?
        }
    };
    Ok(CallArgument::Object { object_id })
}

async fn to_outcome(
    bridge: &Bridge,
    realm: &Realm,
    serialization: &Serialization,
    reply: Evaluated,
) -> Outcome {
    let Some(details) = reply.exception_details else {
        return Outcome::Returned(to_remote_value(bridge, realm, serialization, reply.result).await);
    };
    realm.release(&bridge.cdp, reply.result.object_id.as_ref());
    let mut text = log::describe_exception(&details);
    let mut thrown = details.exception.unwrap_or_default();
    let thrown_object = thrown.object_id.take();
    let mut exception = shallow(thrown);
    if let Some(object) = &thrown_object {
        let cdp = &bridge.cdp;
        let to_string = "(thrown) => String(thrown)";
        let as_text = serialize_through(cdp, realm, to_string, object, &SerializationOptions::default());
        let serialized =
            serialize_through(cdp, realm, IDENTITY, object, &serialization.serialization_options);
        let (serialized, as_text) = join(serialized, as_text).await;
        realm.release(cdp, Some(object));
        if let Ok(serialized) = serialized {
            exception = to_remote_value(bridge, realm, serialization, serialized.result).await;
        }
        if let Some(own_text) = as_text.as_ref().ok().and_then(|reply| reply.result.as_str()) {
            text = own_text.into();
        }
    }
    Outcome::Threw(ExceptionDetails {
        exception,
        text,
        line_number: details.line_number,
        column_number: details.column_number,
        stack_trace: details.stack_trace,
    })
}

async fn to_remote_value(
    bridge: &Bridge,
    realm: &Realm,
    serialization: &Serialization,
    object: RemoteObject,
) -> Value {
    let is_string = object.is_string();
    let serialized = serialization.take(&bridge.cdp, realm, object);
    // Converting walks all parts of a value, which for a string is no work, however long it is.
    let size = if is_string { 0 } else { json_size(&serialized.value) };
    let context = realm.context.clone();
    let document = bridge.state().contexts.document_of(&context);
    if_large(size, move || serialized.into_remote_value(&context, &document)).await
}
