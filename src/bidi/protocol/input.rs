//! The `input` module: keys, pointers, the wheel and file inputs.

use std::path::PathBuf;

use serde::Serialize;

use super::command::Empty;
use super::ids::{ContextId, SharedId};
use super::macros::{commands, received};
use super::script::RemoteValue;

commands! {
    "input.performActions" => PerformActions { pub context: ContextId, pub actions: Vec<Source> } -> Empty;

    "input.setFiles" => SetFiles {
        pub context: ContextId,
        pub element: SharedReference,
        pub files: Vec<PathBuf>,
    } -> Empty;
}

received! {
    /// One that `showOpenFilePicker` opens has no element.
    FileDialog { pub context: ContextId, pub element: Option<RemoteValue>, pub multiple: bool }
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SharedReference {
    pub shared_id: Option<SharedId>,
}

/// One input device and what it does. The endpoint keeps each `id`'s state between commands.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum Source {
    Key { id: String, actions: Vec<KeyAction> },
    Pointer { id: String, parameters: Option<PointerType>, actions: Vec<PointerAction> },
    Wheel { id: String, actions: Vec<WheelAction> },
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(tag = "type", content = "value", rename_all = "camelCase")]
pub enum KeyAction {
    KeyDown(char),
    KeyUp(char),
    Pause,
}

/// A pointer without a type is a mouse.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(tag = "pointerType", rename_all = "camelCase")]
pub enum PointerType {
    Mouse {
        /// Asks the bridge to take two quick clicks for a double click even if they come in separate commands.
        #[serde(rename = "vibium:keepsClicks")]
        keeps_clicks: bool,
    },
    Touch,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(tag = "type")]
pub enum PointerAction {
    #[serde(rename = "pointerMove")]
    Move { x: i64, y: i64 },
    #[serde(rename = "pointerDown")]
    Down { button: usize },
    #[serde(rename = "pointerUp")]
    Up { button: usize },
    #[serde(rename = "pause")]
    Pause,
    /// A move that takes `duration` milliseconds.
    #[serde(rename = "pointerMove")]
    Glide { x: i64, y: i64, duration: u64 },
    /// A pause of `duration` milliseconds.
    #[serde(rename = "pause")]
    Rest { duration: u64 },
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum WheelAction {
    Scroll { x: i64, y: i64, delta_x: i64, delta_y: i64 },
}
