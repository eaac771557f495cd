//! The `log` module: the shape of entries.

use serde_json::Value;

use super::cdp::runtime::{ConsoleApiCalled, ExceptionDetails, ExceptionThrown, RemoteObject, StackTrace};
use super::json::with_field;
use super::log_text::{DESCRIPTION, format_arguments};
use super::macros::outgoing;
use super::script::store::Source;

outgoing! {
    /// The entry for a call of the console, without its arguments and text.
    #[serde(tag = "type", rename = "console")]
    struct ConsoleEntry {
        method: String,
        level: &'static str,
        source: Source,
        timestamp: u64,
        stack_trace: StackTrace,
        /// For each argument, its message if it is an error.
        #[serde(skip)]
        error_messages: Vec<Option<String>>,
    }
    /// The entry for an exception that nothing caught.
    #[serde(tag = "type", rename = "javascript")]
    struct ErrorEntry {
        level: &'static str,
        source: Source,
        text: String,
        timestamp: u64,
        stack_trace: StackTrace,
    }
}

impl ConsoleEntry {
    pub fn new(call: ConsoleApiCalled, arguments: &[RemoteObject], source: Source) -> Self {
        let method = match call.r#type.as_str() {
            "warning" => "warn",
            "startGroup" => "group",
            "startGroupCollapsed" => "groupCollapsed",
            "endGroup" => "groupEnd",
            same => same,
        };
        let level = match method {
            "error" | "assert" => "error",
            "debug" | "trace" => "debug",
            "warn" => "warn",
            _ => "info",
        };
        Self {
            method: method.into(),
            level,
            source,
            timestamp: call.timestamp as u64,
            stack_trace: call.stack_trace,
            error_messages: arguments.iter().map(|it| it.is_error().then(|| describe_thrown(it))).collect(),
        }
    }

    /// The whole entry, given the remote values of its arguments.
    pub fn with_arguments(self, mut arguments: Vec<Value>) -> Value {
        for (argument, message) in arguments.iter_mut().zip(&self.error_messages) {
            if let Some(message) = message {
                argument[DESCRIPTION] = message.as_str().into();
            }
        }
        let text = format_arguments(&arguments);
        let mut entry = with_field(self, "args", arguments.into());
        entry["text"] = text.into();
        entry
    }
}

impl ErrorEntry {
    pub fn new(
        ExceptionThrown { timestamp, exception_details: details }: ExceptionThrown,
        source: Source,
    ) -> Self {
        let text = describe_exception(&details);
        Self { level: "error", source, text, timestamp: timestamp as u64, stack_trace: details.stack_trace }
    }
}

pub fn describe_exception(details: &ExceptionDetails) -> String {
    details.exception.as_ref().map_or_else(|| details.text.clone(), describe_thrown)
}

/// What `String(thrown)` would say, as far as Chrome's description tells.
fn describe_thrown(thrown: &RemoteObject) -> String {
    match (&thrown.value, &thrown.description) {
        (Some(Value::String(text)), _) => text.clone(),
        (Some(primitive), _) => primitive.to_string(),
        (None, Some(description)) => description.split("\n    at ").next().unwrap_or_default().into(),
        (None, None) => thrown.r#type.clone(),
    }
}
