//! A script's value as users see it: as JavaScript would print it, and as JSON.

use serde_json::Value;

use crate::bidi::protocol::script::{RemoteType, RemoteValue};
use crate::wire::Outcome;

/// `None` for an object, which only the page can turn into JSON.
pub fn primitive(remote: &RemoteValue) -> Option<Outcome> {
    use RemoteType as Type;
    let value = &remote.value;
    Some(match (&remote.kind, value) {
        (Type::Undefined | Type::Null | Type::Function | Type::Symbol, _) => {
            Outcome::new("null", Value::Null)
        }
        (Type::Boolean, _) => Outcome::new(value.to_string(), value.clone()),
        (Type::Number, Value::Number(number)) => Outcome::new(number_text(number.as_f64()?), value.clone()),
        (Type::Number, Value::String(special)) if special == "-0" => Outcome::new("-0", 0.into()),
        (Type::BigInt, Value::String(digits)) => match digits.parse::<i64>() {
            Ok(small) if small.unsigned_abs() < 1 << 53 => Outcome::new(digits, small.into()),
            _ => Outcome::text(digits),
        },
        (Type::String | Type::Number | Type::Date, Value::String(text)) => Outcome::text(text),
        _ => return None,
    })
}

/// Whether JavaScript takes a value of this type, which prints as `text`, for false.
pub fn is_falsy(kind: &RemoteType, text: &str) -> bool {
    match kind {
        RemoteType::Undefined | RemoteType::Null => true,
        RemoteType::Boolean | RemoteType::Number | RemoteType::BigInt => {
            matches!(text, "false" | "0" | "-0" | "NaN")
        }
        RemoteType::String => text.is_empty(),
        _ => false,
    }
}

/// As JavaScript prints it.
fn number_text(number: f64) -> String {
    match number.abs() {
        1e21.. => format!("{number:e}").replace('e', "e+"),
        size if size != 0.0 && size < 1e-6 => format!("{number:e}"),
        _ => number.to_string(),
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
