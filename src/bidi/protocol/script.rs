//! The `script` module: running code in a page, and the values that go in and come out.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::command::Empty;
use super::ids::{ContextId, ObjectHandle, PreloadScriptId, SharedId, UserContextId};
use super::macros::{commands, received, string_enum};

commands! {
    #[derive(Default)]
    "script.addPreloadScript" => AddPreloadScript {
        pub function_declaration: String,
        pub arguments: Option<Vec<LocalValue>>,
        pub contexts: Option<Vec<ContextId>>,
        pub user_contexts: Option<Vec<UserContextId>>,
        pub sandbox: Option<&'static str>,
    } -> AddedScript;

    "script.callFunction" => CallFunction {
        pub function_declaration: &'static str,
        pub arguments: Vec<LocalValue>,
        #[serde(flatten)]
        pub options: EvaluateOptions,
    } -> Evaluated;

    "script.disown" => Disown { pub handles: Vec<ObjectHandle>, pub target: Target } -> Empty;

    "script.evaluate" => Evaluate {
        pub expression: String,
        pub user_activation: Option<bool>,
        #[serde(flatten)]
        pub options: EvaluateOptions,
    } -> Evaluated;

    "script.removePreloadScript" => RemovePreloadScript { pub script: PreloadScriptId } -> Empty;
}

received! {
    AddedScript { pub script: PreloadScriptId }

    ChannelMessage { pub channel: String, pub data: RemoteValue, pub source: Source }

    /// Where a message comes from. A worker has no context.
    Source { pub context: Option<ContextId> }

    NodeProperties { pub attributes: HashMap<String, String>, pub shadow_root: Option<RemoteValue> }

    RegExpValue { pub pattern: String, pub flags: String }

    Exception { pub text: String, pub exception: RemoteValue }

    /// A JavaScript value. What `value` holds depends on `kind`.
    RemoteValue {
        #[serde(rename = "type")]
        pub kind: RemoteType,
        pub value: Value,
        pub handle: Option<ObjectHandle>,
        pub shared_id: Option<SharedId>,
    }
}

/// What `script.evaluate` and `script.callFunction` have in common.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct EvaluateOptions {
    pub target: Target,
    pub await_promise: bool,
    pub result_ownership: Option<Ownership>,
    pub serialization_options: Option<SerializationOptions>,
}

impl EvaluateOptions {
    /// In the page's own realm, waiting for a promise.
    pub fn in_page(context: &ContextId) -> Self {
        let target = Target { context: context.clone(), sandbox: None };
        Self { target, await_promise: true, result_ownership: None, serialization_options: None }
    }
}

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Serialize)]
pub struct Target {
    pub context: ContextId,
    pub sandbox: Option<&'static str>,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Ownership {
    /// The result gets a handle.
    Root,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SerializationOptions {
    pub max_object_depth: u32,
    pub max_dom_depth: u32,
}

/// An argument of a function.
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "type", content = "value", rename_all = "lowercase")]
pub enum LocalValue {
    String(String),
    Boolean(bool),
    /// A function that sends its argument to us as a [`ChannelMessage`].
    Channel {
        channel: &'static str,
    },
    #[serde(untagged)]
    Reference {
        handle: Option<ObjectHandle>,
    },
    #[serde(untagged, rename_all = "camelCase")]
    Node {
        shared_id: SharedId,
    },
}

#[derive(Debug, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Evaluated {
    Success { result: RemoteValue },
    Exception { exception_details: Exception },
}

impl Evaluated {
    pub fn into_result(self) -> Result<RemoteValue, Box<Exception>> {
        match self {
            Self::Success { result } => Ok(result),
            Self::Exception { exception_details } => Err(exception_details.into()),
        }
    }
}

impl ChannelMessage {
    /// Whether one of the service's own scripts has sent it, and not a client's.
    pub fn is_ours(&self) -> bool {
        self.channel.starts_with("vibium:")
    }
}

string_enum! {
    enum RemoteType {
        Array = "array",
        BigInt = "bigint",
        Boolean = "boolean",
        Date = "date",
        Error = "error",
        Function = "function",
        Map = "map",
        Null = "null",
        Number = "number",
        Object = "object",
        RegExp = "regexp",
        Set = "set",
        String = "string",
        Symbol = "symbol",
        Undefined = "undefined",
    }
}

impl RemoteValue {
    pub fn into_string(self) -> Option<String> {
        if let Value::String(text) = self.value { Some(text) } else { None }
    }

    /// The members of an array or another list. Anything else has none.
    pub fn into_items(self) -> Vec<Self> {
        serde_json::from_value(self.value).unwrap_or_default()
    }

    pub fn has_attribute(&self, name: &str) -> bool {
        NodeProperties::deserialize(&self.value).is_ok_and(|node| node.attributes.contains_key(name))
    }

    /// The shadow root of an element, even a closed one.
    pub fn shadow_root(&self) -> Option<SharedId> {
        NodeProperties::deserialize(&self.value).ok()?.shadow_root?.shared_id
    }

    /// The tab or frame of a `window`.
    pub fn window(&self) -> Option<ContextId> {
        Source::deserialize(&self.value).ok()?.context
    }
}
