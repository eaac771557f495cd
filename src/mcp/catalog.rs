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
const LAUNCH_OPTIONS: [&str; 13] = [
    "headless",
    "engine",
    "channel",
    "light",
    "join",
    "fork",
    "cdp",
    "auto_connect",
    "user_data_dir",
    "allowed_domains",
    "proxy",
    "proxy_bypass",
    "ignore_https_errors",
];

/// The commands that only `--tools all` lists, by their first word. They serve tests more than browsing.
const FOR_TESTS: &[&str] = &[
    "route",
    "routes",
    "unroute",
    "header",
    "headers",
    "auth",
    "har",
    "throttle",
    "websockets",
    "passkey",
    "tap",
    "swipe",
    "long-press",
    "locale",
    "permission",
    "device",
    "clipboard",
];

/// Second names of commands, which only `--tools all` lists too.
const SYNONYMS: [&str; 3] = ["set", "unset", "is set"];

/// Only `--tools all` lists this one too. It needs no session, and so cannot be a step of a batch.
const NO_STEP: &str = "codegen";

/// The choices of `--tools`. A tool that is not listed still answers.
#[derive(Clone, Copy, PartialEq)]
pub enum List {
    Core,
    /// No larger than Vibium's. Outside the core tools, it describes only the arguments that are required.
    Standard,
    All,
}

impl List {
    pub fn named(name: &str) -> Self {
        match name {
            "core" => Self::Core,
            "all" => Self::All,
            _ => Self::Standard,
        }
    }

    fn has(self, spec: &Spec) -> bool {
        match self {
            Self::Core => CORE.contains(&spec.name),
            Self::Standard if spec.name == NO_STEP => false,
            Self::Standard => {
                let is_for_tests = spec.name.split(' ').next().is_some_and(|word| FOR_TESTS.contains(&word));
                !is_for_tests && !SYNONYMS.contains(&spec.name)
            }
            Self::All => true,
        }
    }

    /// The standard list has no room for the layout of a PDF.
    fn shows(self, spec: &Spec, param: &Param) -> bool {
        self == Self::All || spec.name != "pdf data" || param.name == "filename"
    }

    fn describes(self, spec: &Spec, param: &Param) -> bool {
        let is_plain = param.terse || param.name == "selector" && param.place == Place::Positional;
        !is_plain
            && (self == Self::All || param.choices.is_empty() && (param.required || Self::Core.has(spec)))
    }

    pub fn tools(self) -> Vec<Tool> {
        command::specs().filter(|spec| self.has(spec)).filter_map(|spec| tool(spec, self)).collect()
    }

    /// A sentence for the server's instructions that names the tools which the standard list lacks or shortens, with their arguments.
    pub fn unlisted(self) -> String {
        if self != Self::Standard {
            return String::new();
        }
        let arguments = |spec| params(spec).map(|(name, _)| name).collect::<Vec<_>>().join(",");
        let is_whole = |spec| self.has(spec) && params(spec).all(|(_, param)| self.shows(spec, param));
        let calls = |are_steps: bool| {
            let unlisted =
                command::specs().filter(|spec| !is_whole(spec) && (spec.name != NO_STEP) == are_steps);
            let calls = unlisted.filter_map(|spec| Some(format!("{}({})", spec.tool?, arguments(spec))));
            calls.collect::<Vec<_>>().join(" ")
        };
        format!(
            " These unlisted tools and arguments work as steps of browser_batch: {}. This one works alone: {}.",
            calls(true),
            calls(false)
        )
    }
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

fn tool(spec: &Spec, list: List) -> Option<Tool> {
    let mut properties: Args = params(spec)
        .filter(|(_, param)| list.shows(spec, param))
        .map(|(name, param)| (name.into(), property(param, list.describes(spec, param)).into()))
        .collect();
    if shows_timeout(spec) {
        properties.insert("timeout".into(), json!({"type": "number"}));
    }
    if list != List::Core && shows_page(spec) {
        properties.insert("page".into(), json!({"type": "string"}));
    }
    properties.insert("session".into(), json!({"type": "string"}));
    let mut schema = json_schema!({"type": "object", "properties": properties});
    let required: Vec<_> = params(spec)
        .filter(|(_, param)| param.required && param.unless.is_none())
        .map(|(name, _)| name)
        .collect();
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
        && !["pages", "page new", "page claim", "sleep", "wait download", "download dir", "secret list"]
            .contains(&spec.name)
}

/// Whether the tool's schema lists `timeout`. Every tool takes one, but only those that wait list it.
fn shows_timeout(spec: &Spec) -> bool {
    match spec.group {
        Group::Wait => spec.name != "sleep",
        Group::Act | Group::Navigate => {
            params(spec).any(|(_, param)| param.required && param.kind != Kind::Number)
        }
        _ => matches!(spec.name, "find" | "handoff"),
    }
}

fn property(param: &Param, is_described: bool) -> Schema {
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
    if is_described {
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
