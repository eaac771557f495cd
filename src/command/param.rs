//! One parameter of a command, and how its value is read from the arguments.

use std::time::Duration;

use serde_json::Value;

use crate::wire::{Args, Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Text,
    Number,
    Switch,
    /// Milliseconds, or text such as `5s`.
    Duration,
    Texts,
    /// A list of objects.
    Objects,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    Positional,
    Flag,
    /// Not on the command line.
    ToolOnly,
}

#[derive(Clone, Copy, Debug)]
pub struct Param {
    /// The key on the wire. With dashes for underscores, it is also the flag.
    pub name: &'static str,
    pub help: &'static str,
    pub kind: Kind,
    pub place: Place,
    pub required: bool,
    /// The flag that may stand in for it.
    pub unless: Option<&'static str>,
    /// The parameter that gets its word on the command line if that is a number.
    pub if_number: Option<&'static str>,
    pub short: Option<char>,
    pub default: Option<&'static str>,
    pub choices: &'static [&'static str],
    /// Free text, so a word that starts with a dash is a value.
    pub dashes: bool,
    /// `--stdin` may supply it.
    pub stdin: bool,
    /// Its name, or the MCP server's instructions, tell an agent enough, so its tool has no help for it.
    pub terse: bool,
    /// Its name in the MCP tool; `None` keeps it out of the tool.
    pub tool_name: Option<&'static str>,
}

const fn param(place: Place) -> Param {
    Param {
        name: "",
        help: "",
        kind: Kind::Text,
        place,
        required: false,
        unless: None,
        if_number: None,
        short: None,
        default: None,
        choices: &[],
        dashes: false,
        stdin: false,
        terse: false,
        tool_name: Some(""),
    }
}

pub const fn positional() -> Param {
    param(Place::Positional)
}

pub const fn flag() -> Param {
    param(Place::Flag)
}

pub const fn tool_only() -> Param {
    param(Place::ToolOnly)
}

impl Param {
    pub const fn short(self, short: char) -> Self {
        Self { short: Some(short), ..self }
    }

    pub const fn default(self, default: &'static str) -> Self {
        Self { default: Some(default), ..self }
    }

    pub const fn choices(self, choices: &'static [&'static str]) -> Self {
        Self { choices, ..self }
    }

    pub const fn dashes(self) -> Self {
        Self { dashes: true, ..self }
    }

    pub const fn stdin(self) -> Self {
        Self { stdin: true, ..self }
    }

    /// Makes an `Option` required, unless the flag `other` is given.
    pub const fn unless(self, other: &'static str) -> Self {
        Self { unless: Some(other), ..self }
    }

    pub const fn if_number(self, other: &'static str) -> Self {
        Self { if_number: Some(other), ..self }
    }

    pub const fn terse(self) -> Self {
        Self { terse: true, ..self }
    }

    pub const fn tool_name(self, name: &'static str) -> Self {
        Self { tool_name: Some(name), ..self }
    }

    pub const fn cli_only(self) -> Self {
        Self { tool_name: None, ..self }
    }

    pub(super) const fn described<T: Argument>(self, name: &'static str, help: &'static str) -> Self {
        // A field that is called as a keyword has `r#` before its name.
        let name = if let [b'r', b'#', ..] = name.as_bytes() { name.split_at(2).1 } else { name };
        let tool_name = match self.tool_name {
            Some(given) if given.is_empty() => Some(name),
            other => other,
        };
        let required = T::REQUIRED && self.default.is_none() || self.unless.is_some();
        Self { name, help: help.trim_ascii(), kind: T::KIND, required, tool_name, ..self }
    }

    pub(super) fn read<T: Argument>(&self, args: &Args) -> Result<T> {
        let default = self.default.map(Value::from);
        let Some(value) = args.get(self.name).filter(|value| !value.is_null()).or(default.as_ref()) else {
            let may_be_absent = self.unless.is_none_or(|other| args.contains_key(other));
            return T::absent()
                .filter(|_| may_be_absent)
                .ok_or_else(|| Error::invalid(format!("{} is required", self.name)));
        };
        let shown = || value.as_str().map_or_else(|| value.to_string(), String::from);
        if !self.choices.is_empty() && !self.choices.contains(&shown().as_str()) {
            let choices = self.choices.join(", ");
            return Err(Error::invalid(format!("invalid {} value: {} (use {choices})", self.name, shown())));
        }
        T::read(value).ok_or_else(|| {
            Error::invalid(format!("invalid {} value: {} (use {})", self.name, shown(), T::WANTED))
        })
    }
}

/// A type that a parameter can have. Reading is lenient about JSON types, because the command
/// line has only text and agents send numbers as strings.
pub trait Argument: Sized {
    const KIND: Kind;
    const REQUIRED: bool = true;
    const WANTED: &'static str;

    fn read(value: &Value) -> Option<Self>;

    fn absent() -> Option<Self> {
        None
    }
}

impl Argument for String {
    const KIND: Kind = Kind::Text;
    const WANTED: &'static str = "text";

    fn read(value: &Value) -> Option<Self> {
        match value {
            Value::String(text) => Some(text.clone()),
            Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
            _ => None,
        }
    }
}

impl Argument for f64 {
    const KIND: Kind = Kind::Number;
    const WANTED: &'static str = "a number";

    fn read(value: &Value) -> Option<Self> {
        value
            .as_f64()
            .or_else(|| value.as_str()?.trim().parse().ok())
            .filter(|number: &f64| number.is_finite())
    }
}

impl Argument for i64 {
    const KIND: Kind = Kind::Number;
    const WANTED: &'static str = "a whole number";

    fn read(value: &Value) -> Option<Self> {
        f64::read(value)
            .filter(|number| number.fract() == 0.0 && number.abs() < 9e15)
            .map(|number| number as i64)
    }
}

impl Argument for usize {
    const KIND: Kind = Kind::Number;
    const WANTED: &'static str = "a whole number, 0 or more";

    fn read(value: &Value) -> Option<Self> {
        i64::read(value)?.try_into().ok()
    }
}

impl Argument for u16 {
    const KIND: Kind = Kind::Number;
    const WANTED: &'static str = "a whole number from 0 to 65535";

    fn read(value: &Value) -> Option<Self> {
        i64::read(value)?.try_into().ok()
    }
}

impl Argument for bool {
    const KIND: Kind = Kind::Switch;
    const REQUIRED: bool = false;
    const WANTED: &'static str = "true or false";

    fn read(value: &Value) -> Option<Self> {
        match String::read(value)?.to_ascii_lowercase().as_str() {
            "true" | "1" | "yes" | "on" => Some(true),
            "false" | "0" | "no" | "off" => Some(false),
            _ => None,
        }
    }

    fn absent() -> Option<Self> {
        Some(false)
    }
}

impl Argument for Duration {
    const KIND: Kind = Kind::Duration;
    const WANTED: &'static str = "milliseconds, or a time such as 5s or 2m, up to a year";

    fn read(value: &Value) -> Option<Self> {
        let duration = match f64::read(value) {
            Some(milliseconds) => Self::try_from_secs_f64(milliseconds / 1000.0).ok(),
            None => humantime::parse_duration(value.as_str()?).ok(),
        };
        // The bound keeps every deadline's arithmetic from overflowing.
        duration.filter(|duration| duration.as_secs() <= 366 * 24 * 3600)
    }
}

impl Argument for Vec<String> {
    const KIND: Kind = Kind::Texts;
    const WANTED: &'static str = "a list of texts";

    fn read(value: &Value) -> Option<Self> {
        match value {
            Value::Array(items) => items.iter().map(String::read).collect(),
            single => String::read(single).map(|text| vec![text]),
        }
    }
}

impl Argument for Vec<Args> {
    const KIND: Kind = Kind::Objects;
    const WANTED: &'static str = "a list of objects";

    fn read(value: &Value) -> Option<Self> {
        value.as_array()?.iter().map(|item| item.as_object().cloned()).collect()
    }
}

impl<T: Argument> Argument for Option<T> {
    const KIND: Kind = T::KIND;
    const REQUIRED: bool = false;
    const WANTED: &'static str = T::WANTED;

    fn read(value: &Value) -> Option<Self> {
        T::read(value).map(Some)
    }

    fn absent() -> Option<Self> {
        Some(None)
    }
}
