//! How an element is named: by a ref, by CSS, or by what it is and says.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::bidi::ContextId;

/// A node of one document, which the page script holds in a slot.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Node {
    #[serde(skip)]
    pub context: ContextId,
    pub document: String,
    pub slot: u64,
}

/// Every part that is set must hold. The page scripts read this shape.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Locator {
    pub handle: Option<Node>,
    /// The number by which the user named `handle`.
    #[serde(skip)]
    pub reference: Option<u32>,
    pub css: Option<String>,
    pub xpath: Option<String>,
    pub role: Option<String>,
    /// Part of the accessible name.
    pub name: Option<String>,
    pub text: Option<String>,
    pub label: Option<String>,
    pub placeholder: Option<String>,
    pub alt: Option<String>,
    pub title: Option<String>,
    pub testid: Option<String>,
    /// Which of the matches, from 0.
    pub nth: Option<usize>,
    /// Look only inside this element.
    pub scope: Option<Box<Locator>>,
}

impl Locator {
    pub fn css(selector: impl Into<String>) -> Self {
        Self { css: Some(selector.into()), ..Self::default() }
    }

    /// The frame that holds its node, if it names one or looks inside one.
    pub(super) fn frame(&self) -> Option<&ContextId> {
        self.handle.as_ref().map(|node| &node.context).or_else(|| self.scope.as_ref()?.frame())
    }

    /// Beside a role, a label is the accessible name, wherever that comes from.
    pub fn labelled(self, label: Option<String>) -> Self {
        if self.role.is_some() { Self { name: label, ..self } } else { Self { label, ..self } }
    }

    /// Without the parts that are not set, so that scripts see `undefined` for them.
    pub fn to_json(&self) -> Value {
        let mut parts = json!(self);
        if let Some(scope) = &self.scope {
            parts["scope"] = scope.to_json();
        }
        if let Some(parts) = parts.as_object_mut() {
            parts.retain(|_, part| !part.is_null());
        }
        parts
    }
}

impl std::fmt::Display for Locator {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let kinds = [
            ("xpath", &self.xpath),
            ("role", &self.role),
            ("name", &self.name),
            ("text", &self.text),
            ("label", &self.label),
            ("placeholder", &self.placeholder),
            ("alt", &self.alt),
            ("title", &self.title),
            ("testid", &self.testid),
        ];
        let parts: Vec<_> = (self.reference.map(|number| format!("@e{number}")).into_iter())
            .chain(self.css.clone())
            .chain(kinds.iter().filter_map(|(kind, value)| Some(format!("{kind}={}", value.as_ref()?))))
            .collect();
        f.write_str(&parts.join(", "))
    }
}
