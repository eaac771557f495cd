//! Arguments on their way into the page.
//!
//! Chrome takes JSON, a few special primitives and references, each as a whole argument. Anything
//! else is built in the page by a wrapper around the function, from such leaves, so that no value
//! is ever spliced into source and no further round trip is needed.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::channel::{self, ChannelProperties};
use super::shared_reference::SharedReference;
use crate::bridge::cdp::runtime::CallArgument;
use crate::bridge::error::{Error, Result, invalid};
use crate::bridge::ids::ObjectId;

const SPECIAL_NUMBERS: [&str; 4] = ["NaN", "-0", "Infinity", "-Infinity"];

/// A `script.LocalValue`.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub enum LocalValue {
    /// Whatever JSON can say, including arrays and objects that hold only such values.
    Json(Value),
    Undefined,
    SpecialNumber(String),
    BigInt(String),
    Date(String),
    RegExp(RegExp),
    Array(Vec<Self>),
    Set(Vec<Self>),
    Object(Vec<(Self, Self)>),
    Map(Vec<(Self, Self)>),
    Channel(ChannelProperties),
    Node(SharedReference),
    Handle(ObjectId),
}

#[derive(Deserialize)]
pub struct RegExp {
    pattern: String,
    flags: Option<String>,
}

/// Written by hand, because serde would buffer all of a nested value again at each of its levels.
impl TryFrom<Value> for LocalValue {
    type Error = Error;

    fn try_from(mut written: Value) -> Result<Self> {
        let mut take = |key: &str| written.get_mut(key).map(Value::take).unwrap_or_default();
        if let Value::String(shared_id) = take("sharedId") {
            return Ok(Self::Node(SharedReference { shared_id }));
        }
        if let Value::String(handle) = take("handle") {
            return Ok(Self::Handle(handle.into()));
        }
        let kind = take("type");
        let kind = kind.as_str().unwrap_or_default();
        let refusal = || invalid(format!("an argument of type {kind:?} is not a valid local value"));
        Ok(match (kind, take("value")) {
            ("undefined", _) => Self::Undefined,
            ("null", _) => Self::Json(Value::Null),
            ("string", value @ Value::String(_))
            | ("number", value @ Value::Number(_))
            | ("boolean", value @ Value::Bool(_)) => Self::Json(value),
            ("number", Value::String(name)) if SPECIAL_NUMBERS.contains(&name.as_str()) => {
                Self::SpecialNumber(name)
            }
            ("bigint", Value::String(digits)) => Self::BigInt(digits),
            ("date", Value::String(text)) => Self::Date(text),
            ("regexp", value) => Self::RegExp(serde_json::from_value(value).map_err(|_| refusal())?),
            ("array", Value::Array(items)) => Self::array(read_items(items)?),
            ("set", Value::Array(items)) => Self::Set(read_items(items)?),
            ("object", Value::Array(pairs)) => Self::object(read_pairs(pairs)?),
            ("map", Value::Array(pairs)) => Self::Map(read_pairs(pairs)?),
            ("channel", properties) => Self::Channel(ChannelProperties::parse(properties)?),
            _ => return Err(refusal()),
        })
    }
}

fn read_items(items: Vec<Value>) -> Result<Vec<LocalValue>> {
    items.into_iter().map(LocalValue::try_from).collect()
}

fn read_pairs(pairs: Vec<Value>) -> Result<Vec<(LocalValue, LocalValue)>> {
    let read_pair = |mut pair: Value| {
        let mut take = |index: usize| pair.get_mut(index).map(Value::take).unwrap_or_default();
        let key = match take(0) {
            text @ Value::String(_) => LocalValue::Json(text),
            other => other.try_into()?,
        };
        Ok((key, take(1).try_into()?))
    };
    pairs.into_iter().map(read_pair).collect()
}

impl LocalValue {
    fn array(items: Vec<Self>) -> Self {
        if !items.iter().all(|item| matches!(item, Self::Json(_))) {
            return Self::Array(items);
        }
        Self::Json(items.into_iter().filter_map(Self::into_json).collect())
    }

    fn object(pairs: Vec<(Self, Self)>) -> Self {
        // Chrome reads JSON as an object literal, where the key `__proto__` would set the prototype.
        let is_json =
            |pair: &_| matches!(pair, (Self::Json(Value::String(key)), Self::Json(_)) if key != "__proto__");
        if !pairs.iter().all(is_json) {
            return Self::Object(pairs);
        }
        let fields = pairs.into_iter().filter_map(|pair| match pair {
            (Self::Json(Value::String(key)), Self::Json(value)) => Some((key, value)),
            _ => None,
        });
        Self::Json(fields.collect())
    }

    fn into_json(self) -> Option<Value> {
        match self {
            Self::Json(value) => Some(value),
            _ => None,
        }
    }
}

/// A value that Chrome can pass as one argument, once a reference is resolved in the call's realm.
pub enum Leaf {
    Ready(CallArgument),
    Handle(ObjectId),
    Node(SharedReference),
}

/// A call in the form that Chrome takes.
#[derive(Default)]
pub struct BoundCall {
    /// Takes the leaves as its arguments.
    pub function: Arc<String>,
    pub leaves: Vec<Leaf>,
}

impl BoundCall {
    pub fn new(declaration: &str, this: Option<LocalValue>, arguments: Vec<LocalValue>) -> Self {
        let mut call = Self::default();
        let expressions: Vec<_> = arguments.into_iter().map(|argument| call.expression(argument)).collect();
        let are_leaves = expressions.iter().enumerate().all(|(index, it)| *it == leaf_expression(index));
        let arguments = expressions.join(", ");
        // The newline ends a comment on the declaration's last line.
        let function = match this {
            None | Some(LocalValue::Undefined) if are_leaves => format!("{declaration}\n"),
            None | Some(LocalValue::Undefined) => {
                format!("function () {{ return ({declaration}\n)({arguments}); }}")
            }
            Some(this) => {
                let this = call.expression(this);
                format!("function () {{ return ({declaration}\n).call({this}, {arguments}); }}")
            }
        };
        Self { function: Arc::new(function), ..call }
    }

    /// Adds the leaves of `value`, and returns the source that builds it from them.
    fn expression(&mut self, value: LocalValue) -> String {
        match value {
            LocalValue::Json(value) => self.json(value),
            LocalValue::Undefined => self.leaf(Leaf::Ready(CallArgument::Undefined {})),
            LocalValue::SpecialNumber(unserializable_value) => {
                self.leaf(Leaf::Ready(CallArgument::Unserializable { unserializable_value }))
            }
            LocalValue::Node(node) => self.leaf(Leaf::Node(node)),
            LocalValue::Handle(handle) => self.leaf(Leaf::Handle(handle)),
            LocalValue::BigInt(digits) => format!("BigInt({})", self.json(digits.into())),
            LocalValue::Date(text) => format!("new Date({})", self.json(text.into())),
            LocalValue::RegExp(RegExp { pattern, flags }) => {
                format!("new RegExp(...{})", self.json(vec![pattern, flags.unwrap_or_default()].into()))
            }
            LocalValue::Array(items) => format!("[{}]", self.items(items)),
            LocalValue::Set(items) => format!("new Set([{}])", self.items(items)),
            LocalValue::Object(pairs) => {
                format!("{{{}}}", self.pairs(pairs, |key, value| format!("[{key}]: {value}")))
            }
            LocalValue::Map(pairs) => {
                format!("new Map([{}])", self.pairs(pairs, |key, value| format!("[{key}, {value}]")))
            }
            LocalValue::Channel(properties) => channel::function_source(&self.json(properties.to_argument())),
        }
    }

    fn items(&mut self, items: Vec<LocalValue>) -> String {
        items.into_iter().map(|item| self.expression(item)).collect::<Vec<_>>().join(", ")
    }

    fn pairs(&mut self, pairs: Vec<(LocalValue, LocalValue)>, write: fn(String, String) -> String) -> String {
        let written =
            pairs.into_iter().map(|(key, value)| write(self.expression(key), self.expression(value)));
        written.collect::<Vec<_>>().join(", ")
    }

    fn json(&mut self, value: Value) -> String {
        self.leaf(Leaf::Ready(CallArgument::Json { value: Arc::new(value) }))
    }

    fn leaf(&mut self, leaf: Leaf) -> String {
        self.leaves.push(leaf);
        leaf_expression(self.leaves.len() - 1)
    }
}

fn leaf_expression(index: usize) -> String {
    format!("arguments[{index}]")
}
