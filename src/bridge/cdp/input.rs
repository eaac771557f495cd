//! The `Input` domain.

use serde::Serialize;

use super::command::{Command, Empty};
use crate::bridge::macros::outgoing;

/// The commands of this domain are one enum, so that a sequence of them can be kept in a list.
#[derive(Serialize)]
#[serde(untagged)]
pub enum InputCommand {
    CancelDragging {},
    InsertText { text: String },
    Key(KeyEvent),
    Mouse(MouseEvent),
    Touch(TouchEvent),
    Wheel(WheelEvent),
}

impl InputCommand {
    pub fn name(&self) -> &'static str {
        match self {
            Self::CancelDragging {} => "Input.cancelDragging",
            Self::InsertText { .. } => "Input.insertText",
            Self::Key(_) => "Input.dispatchKeyEvent",
            Self::Mouse(_) | Self::Wheel(_) => "Input.dispatchMouseEvent",
            Self::Touch(_) => "Input.dispatchTouchEvent",
        }
    }
}

impl Command for InputCommand {
    type Reply = Empty;

    fn method(&self) -> &str {
        self.name()
    }
}

outgoing! {
    struct KeyEvent {
        r#type: KeyEventType,
        key: String,
        code: String,
        windows_virtual_key_code: u8,
        is_keypad: bool,
        modifiers: u8,
        auto_repeat: bool,
    } optional { location: u8, text: String, unmodified_text: String, commands: Vec<String> }
    struct MouseEvent {
        r#type: MouseEventType,
        #[serde(flatten)]
        point: PointerPoint,
        pointer_type: &'static str,
        button: &'static str,
        buttons: u8,
        click_count: u32,
        modifiers: u8,
    }
    struct TouchEvent { r#type: TouchEventType, touch_points: [TouchPoint; 1], modifiers: u8 }
    struct TouchPoint {
        #[serde(flatten)]
        point: PointerPoint,
        id: usize,
        radius_x: f64,
        radius_y: f64,
    }
    /// The fields that mouse events and touch points share.
    struct PointerPoint { x: f64, y: f64 }
        optional { force: f64, tangential_pressure: f64, twist: i64, tilt_x: f64, tilt_y: f64 }
    #[serde(tag = "type", rename = "mouseWheel")]
    struct WheelEvent { x: f64, y: f64, delta_x: f64, delta_y: f64, modifiers: u8 }
}

#[derive(Serialize)]
pub enum KeyEventType {
    /// A press that types text.
    #[serde(rename = "keyDown")]
    Down,
    #[serde(rename = "rawKeyDown")]
    RawDown,
    #[serde(rename = "keyUp")]
    Up,
}

#[derive(Serialize)]
pub enum MouseEventType {
    #[serde(rename = "mousePressed")]
    Pressed,
    #[serde(rename = "mouseMoved")]
    Moved,
    #[serde(rename = "mouseReleased")]
    Released,
}

#[derive(Serialize)]
pub enum TouchEventType {
    #[serde(rename = "touchStart")]
    Start,
    #[serde(rename = "touchMove")]
    Move,
    #[serde(rename = "touchEnd")]
    End,
}
