//! The `Runtime` domain.

use std::sync::Arc;

use serde::Serialize;
use serde_json::Value;

use super::command::{Empty, commands};
use crate::blocking::json_size;
use crate::bridge::ids::{ExecutionContextId, FrameId, ObjectId, RealmId};
use crate::bridge::macros::{incoming, incoming_enums, outgoing};

commands! {
    CallFunctionOn = "Runtime.callFunctionOn" => Evaluated,
        size = |it| {
            it.function_declaration.len() + it.arguments.iter().map(CallArgument::size).sum::<usize>()
        };
    Enable = "Runtime.enable" => Empty;
    Evaluate = "Runtime.evaluate" => Evaluated, size = |it| it.expression.len();
    GetIsolateId = "Runtime.getIsolateId" => Empty;
    ReleaseObject = "Runtime.releaseObject" => Empty;
    ReleaseObjectGroup = "Runtime.releaseObjectGroup" => Empty;
    RunIfWaitingForDebugger = "Runtime.runIfWaitingForDebugger" => Empty;
}

// Source text and arguments are shared, because a call is sent again if its realm was replaced.
outgoing! {
    struct CallFunctionOn {
        function_declaration: Arc<String>,
        arguments: Vec<CallArgument>,
        #[serde(flatten)]
        options: RunOptions,
    }
    struct Evaluate {
        expression: Arc<String>,
        #[serde(flatten)]
        options: RunOptions,
    }
    #[derive(Default)]
    struct RunOptions { unique_context_id: RealmId, await_promise: bool, user_gesture: bool }
        optional { serialization_options: SerializationOptions }
    struct SerializationOptions {
        serialization: &'static str,
        max_depth: u32,
        additional_parameters: NodeSerialization,
    }
    struct NodeSerialization { max_node_depth: u32, include_shadow_tree: ShadowTrees }

    struct Enable {}
    struct GetIsolateId {}
    struct ReleaseObject { object_id: ObjectId }
    struct ReleaseObjectGroup { object_group: &'static str }
    struct RunIfWaitingForDebugger {}
}

#[derive(Clone, Serialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
pub enum CallArgument {
    Json {
        value: Arc<Value>,
    },
    /// `NaN`, `-0` or an infinity.
    Unserializable {
        unserializable_value: String,
    },
    Object {
        object_id: ObjectId,
    },
    Undefined {},
}

impl CallArgument {
    fn size(&self) -> usize {
        match self {
            Self::Json { value } => json_size(value),
            _ => 0,
        }
    }
}

incoming! {
    struct Evaluated { result: RemoteObject, exception_details: Option<ExceptionDetails> }
    struct RemoteObject {
        /// What `typeof` says.
        r#type: String,
        subtype: Option<String>,
        /// The value of a primitive, which may be `null`.
        #[serde(deserialize_with = "crate::bridge::json::present")]
        value: Option<Value>,
        unserializable_value: Option<String>,
        description: Option<String>,
        object_id: Option<ObjectId>,
        /// Nearly a BiDi remote value.
        deep_serialized_value: Option<Value>,
        preview: ObjectPreview,
    }
    struct ObjectPreview { properties: Vec<PropertyPreview> }
    struct PropertyPreview { name: String, r#type: String, subtype: Option<String>, value: String }
    struct ExceptionDetails {
        text: String,
        line_number: i64,
        column_number: i64,
        stack_trace: StackTrace,
        exception: Option<RemoteObject>,
        execution_context_id: Option<ExecutionContextId>,
    }
    /// BiDi's `script.StackTrace` has the same shape.
    #[derive(Serialize)]
    struct StackTrace { call_frames: Vec<CallFrame> }
    #[derive(Serialize)]
    struct CallFrame { function_name: String, url: String, line_number: i64, column_number: i64 }
}

impl RemoteObject {
    pub fn is_string(&self) -> bool {
        self.r#type == "string"
    }

    pub fn is_error(&self) -> bool {
        self.subtype.as_deref() == Some("error")
    }

    pub fn as_str(&self) -> Option<&str> {
        self.value.as_ref()?.as_str()
    }
}

// Events.
incoming! {
    struct ConsoleApiCalled {
        /// The console's method, by Chrome's name for it.
        r#type: String,
        args: Vec<RemoteObject>,
        execution_context_id: ExecutionContextId,
        timestamp: f64,
        stack_trace: StackTrace,
        /// Begins with the name of a console that `console.context()` made.
        context: String,
    }
    struct ExceptionThrown { timestamp: f64, exception_details: ExceptionDetails }
    struct ExecutionContextCreated { context: ExecutionContext }
    struct ExecutionContext {
        id: ExecutionContextId,
        unique_id: RealmId,
        origin: String,
        name: String,
        aux_data: World,
    }
    struct World { r#type: WorldType, frame_id: FrameId }
    struct ExecutionContextDestroyed { execution_context_unique_id: RealmId }
}

incoming_enums! {
    #[serde(rename_all = "camelCase")]
    enum WorldType { Default, Isolated }
}

/// Which shadow trees are serialized with their host. BiDi has the same names.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum ShadowTrees {
    None,
    Open,
    All,
}
