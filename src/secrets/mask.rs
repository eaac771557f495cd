//! Finds secrets in text, in the spellings that URLs, JSON, HTML and Markdown give them.

use std::borrow::Cow;
use std::sync::Arc;

use serde_json::Value;

pub const MASK: &str = "********";
/// The start of a secret is masked from this many characters on, since what we print may have been cut.
const MIN_PREFIX: usize = 12;
/// A secret of this length does not turn up by chance in an id or a field's name.
const MIN_UNMISTAKABLE: usize = 9;

/// Base64 of this length is a picture or a PDF, in which a short secret would turn up by chance.
const ENCODED_FILE: usize = 1024;

/// Longest first.
#[derive(Clone, Default)]
pub struct Mask(Vec<Arc<str>>);

impl Mask {
    /// A shorter secret would match anything.
    pub const MIN_LENGTH: usize = 4;

    pub fn add(&mut self, secret: &str) {
        if secret.chars().count() >= Self::MIN_LENGTH && !self.0.iter().any(|known| **known == *secret) {
            self.0.push(secret.into());
            self.0.sort_by_key(|secret| std::cmp::Reverse(secret.len()));
        }
    }

    pub fn extend(&mut self, other: &Self) {
        other.0.iter().for_each(|secret| self.add(secret));
    }

    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|secret| &**secret)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn bytes<'a>(&self, text: &'a [u8]) -> Cow<'a, [u8]> {
        let (mut masked, mut copied, mut at) = (Vec::new(), 0, 0);
        while at < text.len() && !self.is_empty() {
            let may_begin =
                |secret: &&Arc<str>| text[at] == secret.as_bytes()[0] || b"%\\&+".contains(&text[at]);
            let found = self
                .0
                .iter()
                .filter(may_begin)
                .filter_map(|secret| match_length(&text[at..], secret, 0))
                .max();
            if let Some(length) = found {
                masked.extend([&text[copied..at], MASK.as_bytes()].concat());
                copied = at + length;
            }
            at += found.unwrap_or(1);
        }
        if copied == 0 { text.into() } else { [&masked, &text[copied..]].concat().into() }
    }

    pub fn text(&self, text: &mut String) {
        let is_file = || {
            text.len() > ENCODED_FILE
                && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte))
        };
        if let Cow::Owned(masked) = self.bytes(text.as_bytes())
            && !(is_file()
                && self.0.iter().all(|secret| secret.len() < MIN_PREFIX || !text.contains(&**secret)))
        {
            *text = String::from_utf8_lossy(&masked).into();
        }
    }

    /// In keys, and in the texts and numbers that are called as one of `structure`, only long secrets are masked.
    pub fn json(&self, value: &mut Value, structure: &[&str]) {
        if !self.is_empty() {
            let long =
                Self(self.0.iter().filter(|secret| secret.len() >= MIN_UNMISTAKABLE).cloned().collect());
            self.walk(value, structure, &long);
        }
    }

    /// For a page's data, in which the keys are the page's too.
    pub fn data(&self, value: &mut Value) {
        if !self.is_empty() {
            self.walk(value, &[], self);
        }
    }

    fn walk(&self, value: &mut Value, structure: &[&str], for_structure: &Self) {
        match value {
            Value::String(text) => self.text(text),
            Value::Number(number) if self.0.iter().any(|secret| **secret == number.to_string()) => {
                *value = MASK.into()
            }
            Value::Array(items) => {
                items.iter_mut().for_each(|item| self.walk(item, structure, for_structure))
            }
            Value::Object(fields) => {
                let masked = |(mut key, mut field): (String, Value)| {
                    let is_structure =
                        structure.contains(&key.as_str()) && !field.is_object() && !field.is_array();
                    if is_structure { for_structure } else { self }.walk(
                        &mut field,
                        structure,
                        for_structure,
                    );
                    for_structure.text(&mut key);
                    (key, field)
                };
                *fields = std::mem::take(fields).into_iter().map(masked).collect();
            }
            _ => {}
        }
    }
}

/// How many bytes at the start of `text` spell the `rest` of a secret, of which `matched` characters went before.
fn match_length(mut text: &[u8], rest: &str, mut matched: usize) -> Option<usize> {
    let (mut length, mut best) = (0, None);
    for (at, character) in rest.char_indices() {
        best = best.max((matched >= MIN_PREFIX).then_some(length));
        let plain =
            text.starts_with(character.encode_utf8(&mut [0; 4]).as_bytes()).then(|| character.len_utf8());
        let mut readings = plain.into_iter().chain(escaped_lengths(text, character));
        let Some(step) = readings.next() else { return best };
        // Only a character that begins escapes itself can be read in several ways.
        for other in readings {
            let further = match_length(&text[other..], &rest[at + character.len_utf8()..], matched + 1);
            best = best.max(further.map(|further| length + other + further));
        }
        text = &text[step..];
        length += step;
        matched += 1;
    }
    best.max(Some(length))
}

/// The length of each escape at the start of `text` that stands for `character`.
fn escaped_lengths(text: &[u8], character: char) -> Vec<usize> {
    let spellings: Vec<String> = match text.first() {
        Some(b'+') if character == ' ' => vec!["+".into()],
        // A URL within a URL is encoded twice.
        Some(b'%') => ["%", "%25"]
            .map(|mark| character.to_string().bytes().map(|byte| format!("{mark}{byte:02x}")).collect())
            .into(),
        Some(b'&') => {
            let name =
                [('&', "amp"), ('<', "lt"), ('>', "gt"), ('"', "quot"), ('\'', "apos"), ('\u{a0}', "nbsp")];
            let name = name.into_iter().find(|(own, _)| *own == character).map(|(_, name)| name.to_owned());
            let numbers = [format!("#{}", character as u32), format!("#x{:x}", character as u32)];
            name.into_iter().chain(numbers).map(|name| format!("&{name};")).collect()
        }
        // So is JSON within JSON.
        Some(b'\\') => {
            let letter =
                [('\n', 'n'), ('\r', 'r'), ('\t', 't')].into_iter().find(|(own, _)| *own == character);
            let after = |mark: &str| {
                let units = character
                    .encode_utf16(&mut [0; 2])
                    .iter()
                    .map(|unit| format!("{mark}u{unit:04x}"))
                    .collect();
                let short = (!character.is_alphanumeric())
                    .then(|| format!("{mark}{}", letter.map_or(character, |(_, letter)| letter)));
                short.into_iter().chain([units])
            };
            [r"\\\", r"\\", r"\"].into_iter().flat_map(after).collect()
        }
        _ => Vec::new(),
    };
    let is_there = |spelling: &&String| {
        text.get(..spelling.len()).is_some_and(|start| start.eq_ignore_ascii_case(spelling.as_bytes()))
    };
    spellings.iter().filter(is_there).map(String::len).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn masked(secret: &str, text: &str) -> String {
        let (mut mask, mut text) = (Mask::default(), text.to_owned());
        mask.add(secret);
        mask.text(&mut text);
        text
    }

    #[test]
    fn every_spelling_is_masked_whole() {
        let secret = r#"a "b"&é_%25\"#;
        let spellings = [
            secret,
            "a+%22b%22%26%C3%A9_%2525%5C",
            "a%20%22b%22&%c3%a9_%25\\",
            "a%2520%2522b%2522%2526%25C3%25A9_%252525%255C",
            r#"a \"b\"&\u00e9_%25\\"#,
            r#"a \\\"b\\\"&é_%25\\\\"#,
            r#"a &quot;b&#34;&amp;é\_%25\"#,
        ];
        for spelling in spellings {
            assert_eq!(masked(secret, &format!("<{spelling}>")), "<********>", "{spelling}");
        }
    }

    #[test]
    fn a_secret_that_was_cut_is_masked_and_a_short_likeness_is_not() {
        assert_eq!(masked("ghp_0123456789abcdef", "ghp_0123456789a… ghp_0123"), "********… ghp_0123");
    }

    #[test]
    fn a_messages_structure_keeps_what_only_looks_like_a_short_secret() {
        let mut mask = Mask::default();
        ["1234", "long secret"].iter().for_each(|secret| mask.add(secret));
        let mut message = serde_json::json!({"id": 1234, "result": {"id": "long secret", "long secret": {"id": {"pin": "1234"}}}});
        mask.json(&mut message, &["id"]);
        assert_eq!(
            message,
            serde_json::json!({"id": 1234, "result": {"id": MASK, MASK: {"id": {"pin": MASK}}}})
        );
    }

    #[test]
    fn a_file_in_base64_is_left_whole() {
        let file = "AbCd1234".repeat(200);
        assert_eq!(masked("1234", &file), file);
    }
}
