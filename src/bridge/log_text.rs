//! The `text` of a console entry: the Console standard's formatter, on remote values.

use serde::Deserialize;
use serde_json::Value;

use crate::bidi::protocol::script::{RegExpValue, RemoteType};

/// The field that we add to the remote value of a logged error, which otherwise has no message.
pub const DESCRIPTION: &str = "vibium:description";

/// A remote value that is read where it lies, since pages log large objects.
struct Logged<'a> {
    kind: RemoteType,
    value: &'a Value,
}

impl<'a> Logged<'a> {
    fn new(remote: &'a Value) -> Self {
        let kind = RemoteType::deserialize(&remote["type"]).unwrap_or_default();
        Self { kind, value: remote.get(DESCRIPTION).unwrap_or(&remote["value"]) }
    }

    /// The items of a list, or the pairs of an object or a map.
    fn members(&self) -> &'a [Value] {
        self.value.as_array().map_or(&[], Vec::as_slice)
    }
}

/// V8 has already converted the values for `%s`, `%d` and `%f`.
pub fn format_arguments(arguments: &[Value]) -> String {
    let mut rest = arguments.iter().map(Logged::new);
    let mut text = match rest.next() {
        Some(first) if first.kind == RemoteType::String => fill_template(&describe(first), &mut rest),
        first => first.map(describe).unwrap_or_default(),
    };
    for value in rest {
        text.push(' ');
        text += &describe(value);
    }
    text
}

/// Replaces each format specifier with the next of `values`, for as long as there is one.
fn fill_template<'a>(mut template: &str, values: &mut impl Iterator<Item = Logged<'a>>) -> String {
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

fn describe(logged: Logged) -> String {
    let size = logged.members().len();
    match (logged.kind, logged.value) {
        (_, Value::String(text)) => text.clone(),
        (_, primitive @ (Value::Number(_) | Value::Bool(_))) => primitive.to_string(),
        (RemoteType::RegExp, value) => {
            let RegExpValue { pattern, flags } = RegExpValue::deserialize(value).unwrap_or_default();
            format!("/{pattern}/{flags}")
        }
        (RemoteType::Object, _) => format!("Object({size})"),
        (RemoteType::Array, _) => format!("Array({size})"),
        (RemoteType::Map, _) => format!("Map({size})"),
        (RemoteType::Set, _) => format!("Set({size})"),
        (kind, _) => kind.as_str().into(),
    }
}

/// Writes an object with its contents, much as JSON would.
fn outline(logged: Logged) -> String {
    match logged.kind {
        RemoteType::String => logged.value.to_string(),
        RemoteType::Array => {
            let items: Vec<_> = logged.members().iter().map(Logged::new).map(outline).collect();
            format!("[{}]", items.join(","))
        }
        RemoteType::Object => {
            let write = |pair: &Value| format!("{}:{}", pair[0], outline(Logged::new(&pair[1])));
            let entries: Vec<_> = logged.members().iter().map(write).collect();
            format!("{{{}}}", entries.join(","))
        }
        _ => describe(logged),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn arguments_are_written_as_a_console_would() {
        let of = |kind: &str, value: Value| json!({"type": kind, "value": value});
        let (text, one) = (|text: &str| of("string", json!(text)), of("number", json!(1)));
        let nested = of("object", json!([["a", of("array", json!([one, text("b"), {"type": "null"}]))]]));
        let cases = [
            ("nothing", json!([]), ""),
            ("a template, and more", json!([text("%s is %d%"), text("x"), one, one]), "x is 1% 1"),
            ("too few values", json!([text("%c%s"), text("color: red")]), "%s"),
            ("an outline", json!([text("%o"), nested]), r#"{"a":[1,"b",null]}"#),
            (
                "sizes",
                json!([nested, of("set", json!([one, one])), {"type": "map"}]),
                "Object(1) Set(2) Map(0)",
            ),
            ("a pattern with no flags", json!([of("regexp", json!({"pattern": "a+"}))]), "/a+/"),
            (
                "an error is no template",
                json!([{"type": "error", DESCRIPTION: "Error: 5%d"}, one]),
                "Error: 5%d 1",
            ),
        ];
        for (name, arguments, expected) in cases {
            assert_eq!(format_arguments(arguments.as_array().unwrap()), expected, "{name}");
        }
    }
}
