//! Reads the JSON that browsers really send. A message that is dropped leaves its caller hanging.

use serde_json::Value;

use crate::blocking;

/// Below serde_json's own limit of 128.
const MAX_DEPTH: usize = 120;

/// Like `serde_json::from_slice`, but half a surrogate pair or a bad byte becomes U+FFFD, and
/// whatever is nested too deeply becomes `null`.
pub fn parse(bytes: &[u8]) -> serde_json::Result<Value> {
    serde_json::from_slice(bytes).or_else(|_| serde_json::from_str(&String::from_utf8_lossy(&repair(bytes))))
}

/// [`parse`], on the blocking pool if the text is large.
pub async fn parse_aside(bytes: impl AsRef<[u8]> + Send + 'static) -> serde_json::Result<Value> {
    blocking::if_large(bytes.as_ref().len(), move || parse(bytes.as_ref())).await
}

/// About how many bytes of memory `value` takes.
pub fn weight(value: &Value) -> usize {
    const FIELD_OVERHEAD: usize = 64;
    size_of::<Value>()
        + match value {
            Value::String(text) => text.len(),
            Value::Array(items) => items.iter().map(weight).sum(),
            Value::Object(fields) => {
                fields.iter().map(|(key, field)| FIELD_OVERHEAD + key.len() + weight(field)).sum()
            }
            _ => 0,
        }
}

fn repair(bytes: &[u8]) -> Vec<u8> {
    let mut repaired = Vec::with_capacity(bytes.len());
    let (mut at, mut depth, mut in_string) = (0, 0usize, false);
    while let Some(&byte) = bytes.get(at) {
        let rest = &bytes[at..];
        let mut hidden = depth > MAX_DEPTH;
        let mut token = &rest[..1];
        let mut replacement = None;
        match byte {
            b'"' => in_string = !in_string,
            b'\\' if in_string => match (escaped_unit(rest), rest.get(6..).and_then(escaped_unit)) {
                (Some(0xD800..=0xDBFF), Some(0xDC00..=0xDFFF)) => token = &rest[..12],
                (Some(0xD800..=0xDFFF), _) => (token, replacement) = (&rest[..6], Some(&b"\\ufffd"[..])),
                _ => token = &rest[..rest.len().min(2)],
            },
            b'[' | b'{' if !in_string => {
                depth += 1;
                if depth == MAX_DEPTH + 1 {
                    replacement = Some(b"null");
                }
            }
            b']' | b'}' if !in_string => {
                hidden = depth > MAX_DEPTH;
                depth = depth.saturating_sub(1);
            }
            _ => {}
        }
        if !hidden {
            repaired.extend_from_slice(replacement.unwrap_or(token));
        }
        at += token.len();
    }
    repaired
}

/// The UTF-16 unit of a `\uXXXX` escape at the start of `bytes`.
fn escaped_unit(bytes: &[u8]) -> Option<u16> {
    let digits = bytes.strip_prefix(b"\\u")?.get(..4)?;
    u16::from_str_radix(std::str::from_utf8(digits).ok()?, 16).ok()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn half_an_emoji_is_replaced_and_a_whole_one_kept() {
        let message = br#"{"a":"x\ud83d y\ude00 \ud83d\ude00 \\ud83d"}"#;
        assert_eq!(parse(message).unwrap(), json!({"a": "x\u{fffd} y\u{fffd} \u{1f600} \\ud83d"}));
    }

    #[test]
    fn deep_nesting_is_cut_and_the_rest_of_the_message_kept() {
        let message = format!(r#"{{"deep":{}"]"{},"id":7}}"#, "[".repeat(900), "]".repeat(900));
        assert_eq!(parse(message.as_bytes()).unwrap()["id"], 7);
    }

    #[test]
    fn nonsense_is_still_an_error() {
        assert!(parse(b"{\"a\": \\").is_err());
    }
}
