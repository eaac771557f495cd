//! One element as a line of a map.

use std::fmt::Write;

use serde::{Deserialize, Serialize};

use super::locator::Node;
use crate::bidi::ContextId;
use crate::model::Placed;

/// What the page scripts say about an element. All its text is the page's.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Entry {
    #[serde(skip)]
    pub node: Node,
    #[serde(skip_serializing)]
    slot: u64,
    tag: String,
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    kind: Option<String>,
    role: String,
    /// The role does not follow from the tag.
    #[serde(skip_serializing)]
    explicit: bool,
    pub name: String,
    /// An attribute by which to know an element that has no name.
    #[serde(skip_serializing)]
    hint: Option<(String, String)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    placeholder: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    states: Vec<String>,
    /// What tells it from its twins.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub row: Option<String>,
    /// For a frame, the slot under which `frames` knows it.
    #[serde(skip_serializing)]
    pub frame: Option<u64>,
    #[serde(rename = "box", skip_serializing)]
    pub placed: Option<Placed>,
}

/// The entries of one document.
#[derive(Deserialize)]
pub struct Listing {
    document: String,
    entries: Vec<Entry>,
    /// How many matched a `find`, listed or not.
    #[serde(default)]
    pub total: usize,
}

impl Listing {
    pub fn into_entries(mut self, context: &ContextId) -> Vec<Entry> {
        for entry in &mut self.entries {
            entry.node = Node { context: context.clone(), document: self.document.clone(), slot: entry.slot };
        }
        self.entries
    }
}

impl Entry {
    /// `@e2 [input type="email"] "Email" value="ann@" in "Billing"`
    pub fn line(&self, number: u32) -> String {
        let row = self.row.as_ref().map(|row| format!(" in {}", Quoted(row))).unwrap_or_default();
        format!("@e{number} {}{row}", self.facts())
    }

    /// What is inside an inert frame is inert too.
    pub fn inherit_from(&mut self, frame: &Self) {
        let is_inert = |state: &&String| *state == "inert";
        if !self.states.iter().any(|state| is_inert(&state)) {
            self.states.extend(frame.states.iter().find(is_inert).cloned());
        }
    }

    /// What the element itself is and holds.
    pub fn facts(&self) -> String {
        let mut line = format!("[{}", word(&self.tag));
        if let Some(kind) = &self.kind {
            let _ = write!(line, " type={}", Quoted(kind));
        }
        line.push(']');
        if !self.name.is_empty() {
            let _ = write!(line, " {}", Quoted(&self.name));
        }
        if self.explicit {
            let _ = write!(line, " role={}", word(&self.role));
        }
        let hint = self.hint.as_ref().map(|(name, value)| (name.as_str(), value));
        let placeholder = self.placeholder.as_ref().map(|text| ("placeholder", text));
        for (name, text) in
            [hint, placeholder, self.value.as_ref().map(|text| ("value", text))].into_iter().flatten()
        {
            let _ = write!(line, " {name}={}", Quoted(text));
        }
        self.states.iter().fold(line, |line, state| line + " " + state)
    }
}

/// Tag and role names stand without quotes, and a parser lets nearly anything into them.
fn word(text: &str) -> String {
    text.chars().take(60).map(|c| if c.is_alphanumeric() || "-_:.".contains(c) { c } else { '?' }).collect()
}

/// Text in quotes that it cannot close, on a line that it cannot leave or reorder.
struct Quoted<'a>(&'a str);

impl std::fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_char('"')?;
        for c in self.0.chars() {
            match c {
                '"' | '\\' => write!(f, "\\{c}")?,
                '\n' => f.write_str("\\n")?,
                '\0'..='\x1f' | '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                    write!(f, "\\u{:04x}", u32::from(c))?;
                }
                _ => f.write_char(c)?,
            }
        }
        f.write_char('"')
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Quoted;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_text_is_one_json_string_without_control_characters(chars: Vec<char>) {
            let text: String = chars.into_iter().collect();
            let quoted = Quoted(&text).to_string();
            prop_assert!(!quoted.contains(char::is_control));
            prop_assert_eq!(serde_json::from_str::<String>(&quoted).unwrap(), text);
        }
    }
}
