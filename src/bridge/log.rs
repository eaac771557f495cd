//! The `log` module: the shape and the text of entries.

use serde_json::Value;

use super::cdp::runtime::{ConsoleApiCalled, ExceptionDetails, ExceptionThrown, RemoteObject, StackTrace};
use super::json::with_field;
use super::macros::outgoing;
use super::script::store::Source;

/// The field that we add to the remote value of a logged error, which otherwise has no message.
const DESCRIPTION: &str = "vibium:description";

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

/// The Console standard's formatter, on remote values. V8 has already converted the values for
/// `%s`, `%d` and `%f`.
fn format_arguments(arguments: &[Value]) -> String {
    let Some((first, rest)) = arguments.split_first() else { return String::new() };
    let mut rest = rest.iter();
    let mut text = match first["value"].as_str() {
        Some(template) if type_of(first) == "string" => fill_template(template, &mut rest),
        _ => describe(first),
    };
    for value in rest {
        text.push(' ');
        text += &describe(value);
    }
    text
}

/// Replaces each format specifier with the next of `values`, for as long as there is one.
fn fill_template(mut template: &str, values: &mut std::slice::Iter<Value>) -> String {
    let mut text = String::new();
    while let Some((before, after)) = template.split_once('%') {
        text += before;
        template = after;
        let specifier = after.chars().next().filter(|next| "sdifoOc".contains(*next));
        let Some((specifier, value)) = specifier.and_then(|it| Some((it, values.next()?))) else {
            text.push('%');
            continue;
        };
        template = &after[1..];
        match specifier {
            'c' => {}
            'o' | 'O' => text += &outline(value),
            _ => text += &describe(value),
        }
    }
    text + template
}

fn type_of(remote_value: &Value) -> &str {
    remote_value["type"].as_str().unwrap_or_default()
}

fn items_of(remote_value: &Value) -> &[Value] {
    remote_value["value"].as_array().map_or(&[], Vec::as_slice)
}

fn describe(value: &Value) -> String {
    match (type_of(value), &value["value"]) {
        (_, Value::String(text)) => text.clone(),
        (_, primitive @ (Value::Number(_) | Value::Bool(_))) => primitive.to_string(),
        ("regexp", regexp) => {
            let [pattern, flags] = ["pattern", "flags"].map(|key| regexp[key].as_str().unwrap_or_default());
            format!("/{pattern}/{flags}")
        }
        ("object", _) => format!("Object({})", items_of(value).len()),
        ("array", _) => format!("Array({})", items_of(value).len()),
        ("map", _) => format!("Map({})", items_of(value).len()),
        ("set", _) => format!("Set({})", items_of(value).len()),
        (kind, _) => value[DESCRIPTION].as_str().unwrap_or(kind).into(),
    }
}

/// Writes an object with its contents, much as JSON would.
fn outline(value: &Value) -> String {
    let list = |write: fn(&Value) -> String| items_of(value).iter().map(write).collect::<Vec<_>>().join(",");
    match type_of(value) {
        "string" => value["value"].to_string(),
        "array" => format!("[{}]", list(outline)),
        "object" => format!("{{{}}}", list(|pair| format!("{}:{}", pair[0], outline(&pair[1])))),
        _ => describe(value),
    }
}
