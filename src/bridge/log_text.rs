//! The `text` of a console entry: the Console standard's formatter, on remote values.

use serde_json::Value;

use crate::bidi::protocol::script::{RegExpValue, RemoteType, RemoteValue};

/// V8 has already converted the values for `%s`, `%d` and `%f`.
pub fn format_arguments(arguments: Vec<RemoteValue>) -> String {
    let mut rest = arguments.into_iter();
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
fn fill_template(mut template: &str, values: &mut impl Iterator<Item = RemoteValue>) -> String {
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

fn describe(remote: RemoteValue) -> String {
    let size = remote.value.as_array().map_or(0, Vec::len);
    match (&remote.kind, &remote.value) {
        (_, Value::String(_)) => remote.into_string().unwrap_or_default(),
        (_, primitive @ (Value::Number(_) | Value::Bool(_))) => primitive.to_string(),
        (RemoteType::RegExp, _) => {
            let RegExpValue { pattern, flags } = remote.into_regexp();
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
fn outline(remote: RemoteValue) -> String {
    match remote.kind {
        RemoteType::String => remote.value.to_string(),
        RemoteType::Array => {
            let items: Vec<_> = remote.into_items().into_iter().map(outline).collect();
            format!("[{}]", items.join(","))
        }
        RemoteType::Object => {
            let write = |(key, value)| format!("{key}:{}", outline(value));
            let entries: Vec<_> = remote.into_entries().into_iter().map(write).collect();
            format!("{{{}}}", entries.join(","))
        }
        _ => describe(remote),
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
            ("an error is no template", json!([of("error", json!("Error: 5%d")), one]), "Error: 5%d 1"),
        ];
        for (name, arguments, expected) in cases {
            assert_eq!(format_arguments(serde_json::from_value(arguments).unwrap()), expected, "{name}");
        }
    }
}
