//! The list of tools, made from the commands' definitions. An agent pays for each byte of it on
//! every turn, so what many tools share is explained once, in the server's instructions.

use rmcp::model::{Tool, ToolAnnotations};
use schemars::{Schema, json_schema};
use serde_json::{Value, json};

use crate::command::{self, Effect, Global, Group, Kind, Param, Place, Spec};
use crate::wire::Args;

/// The commands of `--tools core`.
const CORE: [&str; 22] = [
    "go",
    "back",
    "snapshot",
    "read",
    "map",
    "find",
    "text",
    "screenshot image",
    "click",
    "fill",
    "select",
    "url",
    "press",
    "scroll",
    "wait text",
    "eval",
    "batch",
    "pages",
    "page switch",
    "dialog accept",
    "dialog dismiss",
    "more",
];

/// The global options that `browser_start` takes as arguments.
const LAUNCH_OPTIONS: [&str; 9] =
    ["headless", "engine", "channel", "light", "join", "fork", "cdp", "auto_connect", "user_data_dir"];

pub fn tools(only_core: bool) -> Vec<Tool> {
    command::specs()
        .filter(|spec| !only_core || CORE.contains(&spec.name))
        .filter_map(|spec| tool(spec, only_core))
        .collect()
}

pub fn find(name: &str) -> Option<&'static Spec> {
    command::specs().find(|spec| spec.tool == Some(name))
}

/// A tool's arguments by their names in it, without `session` and `timeout`.
pub fn params(spec: &Spec) -> impl Iterator<Item = (&'static str, &'static Param)> + use<> {
    let is_start = spec.name == "start";
    let launch = Global::PARAMS.iter().filter(move |param| is_start && LAUNCH_OPTIONS.contains(&param.name));
    spec.params().chain(launch).filter_map(|param| Some((param.tool_name?, param)))
}

fn tool(spec: &Spec, only_core: bool) -> Option<Tool> {
    let mut properties: Args =
        params(spec).map(|(name, param)| (name.into(), property(param).into())).collect();
    if shows_timeout(spec) {
        properties.insert("timeout".into(), json!({"type": "number"}));
    }
    if !only_core && shows_page(spec) {
        properties.insert("page".into(), json!({"type": "string"}));
    }
    properties.insert("session".into(), json!({"type": "string"}));
    let mut schema = json_schema!({"type": "object", "properties": properties});
    let required: Vec<_> = params(spec).filter(|(_, param)| param.required).map(|(name, _)| name).collect();
    if !required.is_empty() {
        schema.insert("required".into(), required.into());
    }
    let tool = Tool::new(spec.tool?, spec.about(), std::mem::take(schema.ensure_object()));
    Some(if spec.effect == Effect::Reads {
        tool.annotate(ToolAnnotations::new().read_only(true))
    } else {
        tool
    })
}

/// Whether the tool's schema lists `page`. Every tool takes one, but to these it makes a difference.
fn shows_page(spec: &Spec) -> bool {
    use Group::{Act, Navigate, Pages, Read, State, Wait};
    matches!(spec.group, Navigate | Read | Act | Wait | Pages | State)
        && !["pages", "page new", "page claim", "sleep", "wait download", "download dir"].contains(&spec.name)
}

/// Whether the tool's schema lists `timeout`. Every tool takes one, but only those that wait list it.
fn shows_timeout(spec: &Spec) -> bool {
    match spec.group {
        Group::Wait => spec.name != "sleep",
        Group::Act | Group::Navigate => {
            params(spec).any(|(_, param)| param.required && param.kind != Kind::Number)
        }
        _ => spec.name == "find",
    }
}

fn property(param: &Param) -> Schema {
    let mut schema = match param.kind {
        Kind::Text => json_schema!({"type": "string"}),
        Kind::Number | Kind::Duration => json_schema!({"type": "number"}),
        Kind::Switch => json_schema!({"type": "boolean"}),
        Kind::Texts => json_schema!({"type": "array", "items": {"type": "string"}}),
        Kind::Objects => json_schema!({"type": "array", "items": {
            "type": "object",
            "properties": {"tool": {"type": "string"}, "arguments": {"type": "object"}},
            "required": ["tool"],
        }}),
    };
    if !(param.terse || param.name == "selector" && param.place == Place::Positional) {
        schema.insert("description".into(), param.help.into());
    }
    if !param.choices.is_empty() {
        schema.insert("enum".into(), param.choices.into());
    }
    if let Some(default) = param.default {
        let typed = serde_json::from_str::<Value>(default).ok().filter(|_| param.kind != Kind::Text);
        schema.insert("default".into(), typed.unwrap_or_else(|| default.into()));
    }
    schema
}
