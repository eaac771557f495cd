//! What a command or a library's method is called in a trace, and which parts of it are secret.

use serde_json::Value;

use super::trace::capitalized;
use crate::command::library::{Access, Method, Params};
use crate::command::{Effect, Group, Spec};
use crate::wire::Args;

/// Vibium's names for the commands whose own words differ from them.
const METHODS: &[(&str, &str)] = &[
    ("go", "navigate"),
    ("select", "selectOption"),
    ("upload", "setFiles"),
    ("content", "setContent"),
    ("wait url", "waitForURL"),
    ("wait load", "waitForLoad"),
    ("wait fn", "waitForFunction"),
    ("screenshot image", "screenshot"),
    ("pdf data", "pdf"),
];

pub struct StepInfo {
    /// Such as `element.click`.
    pub method: String,
    pub params: Args,
    /// The parameter that holds keystrokes, which are masked unless they went into an open field.
    pub typed: Option<&'static str>,
    /// The parameters that are always masked.
    pub hidden: &'static [&'static str],
    /// The parameters that are no free text, so that `@e1` in one of them is a ref.
    naming: Vec<&'static str>,
    /// Whether its result may hold a login.
    pub hides_result: bool,
    /// Whether the page is worth a picture afterwards.
    pub shows: bool,
}

impl StepInfo {
    pub fn of_command(spec: &Spec, args: &Args) -> Self {
        let class = if args.contains_key("selector") { "element" } else { "page" };
        let renamed =
            METHODS.iter().find(|(name, _)| *name == spec.name).map(|(_, method)| method.to_string());
        let name = renamed.unwrap_or_else(|| {
            let mut words = spec.name.split([' ', '-']);
            words.next().into_iter().map(String::from).chain(words.map(capitalized)).collect()
        });
        let family = spec.name.split(' ').next().unwrap_or_default();
        Self {
            method: format!("{class}.{name}"),
            params: args.clone(),
            typed: match family {
                "fill" | "type" => Some("text"),
                "press" => Some("key"),
                "keys" => Some("keys"),
                _ => None,
            },
            hidden: match family {
                "cookies" => &["value"],
                "dialog" | "clipboard" => &["text"],
                "header" => &["header"],
                "auth" => &["password"],
                _ => &[],
            },
            naming: spec
                .params()
                .filter(|it| !it.dashes && args.contains_key(it.name))
                .map(|it| it.name)
                .collect(),
            hides_result: matches!(
                family,
                "cookies" | "storage" | "dialog" | "value" | "request" | "clipboard"
            ),
            shows: spec.effect == Effect::Changes || spec.group == Group::Wait,
        }
    }

    /// Each parameter that is a ref, with that ref.
    pub fn refs(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let is_ref = |text: &str| text.trim().strip_prefix("@e").is_some_and(|it| it.parse::<u32>().is_ok());
        let given = self.naming.iter().filter_map(|key| Some((*key, self.params.get(*key)?.as_str()?)));
        given.filter(move |(_, text)| is_ref(text))
    }

    /// Whether the parameter `key` holds typed text. Keys that have names, such as Enter, give nothing away.
    pub(super) fn types_text(&self, key: &str, text: &str) -> bool {
        self.typed == Some(key) && (key != "key" && key != "keys" || has_characters(text))
    }

    pub fn may_be_secret(&self, key: &str, value: &Value) -> bool {
        self.hidden.contains(&key) || self.types_text(key, value.as_str().unwrap_or_default())
    }

    pub fn of_method(method: &Method, params: &Params) -> Self {
        Self {
            method: method.name.into(),
            params: params.0.clone().into_iter().filter(|(key, _)| key != "context").collect(),
            typed: match method.name {
                "element.fill" => Some("value"),
                "element.type" | "keyboard.type" => Some("text"),
                "element.press" | "keyboard.press" | "keyboard.down" | "keyboard.up" => Some("key"),
                _ => None,
            },
            hidden: &["headers"],
            naming: Vec::new(),
            hides_result: false,
            shows: method.access != Access::Reads,
        }
    }
}

/// Whether a list of keys, such as `Shift+a Enter`, types a character.
fn has_characters(keys: &str) -> bool {
    let is_shortcut = |chord: &str| chord.contains("Control+") || chord.contains("Meta+");
    keys.split(' ').filter(|chord| !is_shortcut(chord)).any(|chord| {
        let key = chord.rsplit('+').next().unwrap_or_default();
        key.chars().count() <= 1 || key.starts_with("Key") || key.starts_with("Digit")
    })
}
