//! Keeps passwords out of a trace, wherever the page has repeated them.

use crate::bidi::json;
use crate::secrets::Mask;

/// A page chooses what its password fields hold, so what is learnt from them needs a bound.
const MAX_SECRETS: usize = 200;

/// The keys that hold a trace together. They never hold a password, but may spell one.
const STRUCTURE: &[&str] = &[
    "type",
    "class",
    "method",
    "callId",
    "parentId",
    "pageId",
    "frameId",
    "_frameref",
    "sha1",
    "_sha1",
    "snapshotName",
    "beforeSnapshot",
    "afterSnapshot",
    "messageType",
    "origin",
    "startedDateTime",
];

/// A very short password is masked in its own step and field only.
#[derive(Clone, Default)]
pub struct Secrets(Mask);

impl Secrets {
    pub fn add(&mut self, secret: &str) {
        self.0.add(secret.trim_end_matches('\n'));
    }

    pub fn add_from_page(&mut self, secret: &str) {
        if self.0.len() < MAX_SECRETS && secret.len() <= 1000 {
            self.add(secret);
        }
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn to_vec(&self) -> Vec<String> {
        self.0.values().map(String::from).collect()
    }

    pub fn with(&self, stored: &Mask) -> Self {
        let mut all = self.clone();
        all.0.extend(stored);
        all
    }

    /// Takes and gives one line of JSON.
    pub fn mask_line(&self, line: String) -> String {
        if self.0.is_empty() {
            return line;
        }
        let mut value = json::parse(line.as_bytes()).unwrap_or_default();
        self.0.json(&mut value, STRUCTURE);
        value.to_string()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::secrets::MASK;

    #[test]
    fn a_password_is_masked_in_every_spelling_and_the_structure_kept() {
        let mut secrets = Secrets::default();
        ["a \"b\"!é", "console", "x"].iter().for_each(|secret| secrets.add(secret));
        let seen =
            ["a \"b\"!é", "?p=a+%22b%22%21%C3%A9", "a%20%22b%22!%C3%A9", r#"{"p":"a \"b\"!é"}"#, "console x"];
        let masked = secrets.mask_line(json!({"type": "console", "seen": seen}).to_string());
        let expected = [MASK, "?p=********", MASK, r#"{"p":"********"}"#, "******** x"];
        assert_eq!(masked, json!({"type": "console", "seen": expected}).to_string());
    }
}
