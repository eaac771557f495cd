//! Values on their way out of the page. Chrome's "deep" serialization is nearly BiDi's, so a remote
//! value stays JSON and is only patched where the two differ.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::shared_reference::SharedReference;
use super::store::Realm;
use crate::bridge::cdp::connection::{Cdp, Reply};
use crate::bridge::cdp::runtime::{
    self, CallArgument, CallFunctionOn, Evaluated, NodeSerialization, PropertyPreview, RemoteObject,
    RunOptions, ShadowTrees,
};
use crate::bridge::ids::{BackendNodeId, FrameId, LoaderId, ObjectId};
use crate::bridge::json::{to_json, with_field};
use crate::bridge::macros::outgoing;
use crate::bridge::params::object;
use crate::sync::Locked;

/// What Chrome takes for a depth without limit.
const UNLIMITED_DEPTH: u32 = 1000;

/// Given to [`serialize_through`], has the object itself serialized.
pub const IDENTITY: &str = "(object) => object";

/// A `script.SerializationOptions`. A depth of `null` has no limit.
#[derive(Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SerializationOptions {
    max_dom_depth: Option<u32>,
    max_object_depth: Option<u32>,
    include_shadow_tree: ShadowTrees,
}

impl Default for SerializationOptions {
    fn default() -> Self {
        Self { max_dom_depth: Some(0), max_object_depth: None, include_shadow_tree: ShadowTrees::None }
    }
}

impl SerializationOptions {
    pub fn to_cdp(&self) -> runtime::SerializationOptions {
        let depth = |limit: Option<u32>| limit.unwrap_or(UNLIMITED_DEPTH).min(UNLIMITED_DEPTH);
        runtime::SerializationOptions {
            serialization: "deep",
            max_depth: depth(self.max_object_depth),
            additional_parameters: NodeSerialization {
                max_node_depth: depth(self.max_dom_depth),
                include_shadow_tree: self.include_shadow_tree,
            },
        }
    }
}

#[derive(Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
enum Ownership {
    #[default]
    None,
    Root,
}

/// How the client wants a value handed over.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Serialization {
    #[serde(deserialize_with = "object")]
    pub serialization_options: SerializationOptions,
    /// A channel calls it `ownership`.
    #[serde(alias = "ownership")]
    result_ownership: Ownership,
}

impl Serialization {
    /// Gives an object to the client or releases it, and returns what Chrome has serialized of it.
    pub fn take(&self, cdp: &Cdp, realm: &Realm, mut object: RemoteObject) -> Serialized {
        let mut handle = object.object_id.take();
        if self.result_ownership == Ownership::Root {
            realm.handles.locked().extend(handle.clone());
        } else {
            realm.release(cdp, handle.take().as_ref());
        }
        let value = object.deep_serialized_value.take().unwrap_or_else(|| shallow(object));
        Serialized { value, handle }
    }
}

/// A value as Chrome has serialized it.
pub struct Serialized {
    pub value: Value,
    handle: Option<ObjectId>,
}

impl Serialized {
    /// Makes the `script.RemoteValue`. Nodes that name no document are taken to be in `document`.
    pub fn into_remote_value(mut self, context: &FrameId, document: &LoaderId) -> Value {
        standardize(&mut self.value, context, document);
        if let (Some(handle), Some(fields)) = (self.handle, self.value.as_object_mut()) {
            fields.insert("handle".into(), handle.to_string().into());
        }
        self.value
    }
}

/// Calls `function` with an object that Chrome has only pointed to, and has its result serialized.
pub fn serialize_through(
    cdp: &Cdp,
    realm: &Realm,
    function: &str,
    object: &ObjectId,
    options: &SerializationOptions,
) -> Reply<Evaluated> {
    let call = CallFunctionOn {
        function_declaration: Arc::new(function.into()),
        arguments: vec![CallArgument::Object { object_id: object.clone() }],
        options: RunOptions {
            unique_context_id: realm.id.clone(),
            serialization_options: Some(options.to_cdp()),
            ..RunOptions::default()
        },
    };
    cdp.send(&realm.session, call)
}

fn standardize(value: &mut Value, context: &FrameId, document: &LoaderId) {
    let fields = match value {
        Value::Array(items) => return items.iter_mut().for_each(|item| standardize(item, context, document)),
        Value::Object(fields) => fields,
        _ => return,
    };
    if let Some(reference) = fields.shift_remove("weakLocalObjectReference") {
        fields.insert("internalId".into(), reference.to_string().into());
    }
    match fields.get("type").and_then(Value::as_str) {
        Some("platformobject") => *value = without_value("object"),
        Some("array" | "set" | "object" | "map" | "nodelist" | "htmlcollection") => {
            if let Some(contents) = fields.get_mut("value") {
                standardize(contents, context, document);
            }
        }
        Some("node") => {
            let Some(Value::Object(node)) = fields.get_mut("value") else { return };
            let id = node.shift_remove("backendNodeId").and_then(|id| BackendNodeId::deserialize(id).ok());
            let own_document = node.shift_remove("loaderId").and_then(|id| LoaderId::deserialize(id).ok());
            node.shift_remove("frameId");
            for key in ["children", "shadowRoot"] {
                if let Some(inner) = node.get_mut(key) {
                    standardize(inner, context, document);
                }
            }
            let node_document = own_document.as_ref().unwrap_or(document);
            let reference = SharedReference::new(context, node_document, id.unwrap_or_default());
            fields.insert("sharedId".into(), reference.shared_id.into());
        }
        _ => {}
    }
}

/// The items of an array's remote value.
pub fn into_items(mut array: Value) -> Vec<Value> {
    match array.get_mut("value").map(Value::take) {
        Some(Value::Array(items)) => items,
        _ => Vec::new(),
    }
}

/// A `script.RemoteValue` from what Chrome tells of a value unasked: all of a primitive, and a
/// preview of an object's first properties.
pub fn shallow(object: RemoteObject) -> Value {
    let kind = object.subtype.unwrap_or(object.r#type);
    let properties = object.preview.properties.iter();
    let value = match kind.as_str() {
        "bigint" => object.unserializable_value.unwrap_or_default().trim_end_matches('n').into(),
        "string" | "number" | "boolean" => {
            object.unserializable_value.map(Value::from).or(object.value).unwrap_or_default()
        }
        "array" => properties.map(from_preview).collect(),
        "object" => {
            properties.map(|property| vec![property.name.as_str().into(), from_preview(property)]).collect()
        }
        _ => return without_value(type_without_contents(&kind)),
    };
    with_value(&kind, value)
}

fn from_preview(property: &PropertyPreview) -> Value {
    let kind = property.subtype.as_deref().unwrap_or(&property.r#type);
    let text = &property.value;
    match kind {
        "string" => with_value(kind, text.as_str().into()),
        "bigint" => with_value(kind, text.trim_end_matches('n').into()),
        "number" | "boolean" => with_value(kind, text.parse().unwrap_or_else(|_| text.as_str().into())),
        _ => without_value(type_without_contents(kind)),
    }
}

outgoing! {
    /// A remote value that the bridge makes itself. Its contents, if any, are moved in as `value`.
    struct RemoteValue<'a> { r#type: &'a str }
}

fn without_value(r#type: &str) -> Value {
    to_json(RemoteValue { r#type })
}

fn with_value(r#type: &str, value: Value) -> Value {
    with_field(RemoteValue { r#type }, "value", value)
}

/// The types that BiDi allows without a `value` keep their name, and the others become `object`.
fn type_without_contents(kind: &str) -> &str {
    match kind {
        "undefined" | "null" | "symbol" | "function" | "array" | "map" | "set" | "weakmap" | "weakset"
        | "error" | "proxy" | "promise" | "generator" | "typedarray" | "arraybuffer" | "node" => kind,
        _ => "object",
    }
}
