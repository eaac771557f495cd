//! The actions of `input.performActions`, as the client writes them.

use std::f64::consts::FRAC_PI_2;
use std::time::Duration;

use serde::Deserialize;

use super::keys::Key;
use crate::bridge::error::{Result, invalid};
use crate::bridge::ids::InputSourceId;
use crate::bridge::json::present;
use crate::bridge::params::{JsInt, JsUint, Whole, object};
use crate::bridge::script::shared_reference::SharedReference;

#[derive(Clone, Copy, PartialEq)]
pub enum Device {
    None,
    Keyboard,
    Mouse,
    Pen,
    Touch,
    Wheel,
}

#[derive(Deserialize)]
pub struct Source {
    r#type: String,
    pub id: InputSourceId,
    #[serde(default, deserialize_with = "object")]
    parameters: PointerParameters,
    pub actions: Vec<Action>,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase")]
struct PointerParameters {
    #[serde(default, deserialize_with = "present")]
    pointer_type: Option<String>,
    #[serde(default, rename = "vibium:keepsClicks")]
    keeps_clicks: bool,
}

impl Source {
    pub fn keeps_clicks(&self) -> bool {
        self.parameters.keeps_clicks
    }

    /// The kind of the source. Its actions are checked too, so that a faulty sequence does nothing at all.
    pub fn device(&self) -> Result<Device> {
        let pointer_type = self.parameters.pointer_type.as_deref();
        let device = match (self.r#type.as_str(), pointer_type) {
            ("none", _) => Device::None,
            ("key", _) => Device::Keyboard,
            ("wheel", _) => Device::Wheel,
            ("pointer", None | Some("mouse")) => Device::Mouse,
            ("pointer", Some("pen")) => Device::Pen,
            ("pointer", Some("touch")) => Device::Touch,
            _ => return Err(invalid(format!("the input source {} is of no known type", self.id))),
        };
        for action in &self.actions {
            let fits = match action {
                Action::Pause { .. } => true,
                Action::KeyDown { value } | Action::KeyUp { value } => {
                    Key::of(value).map(|_| device == Device::Keyboard)?
                }
                Action::Scroll { motion, .. } => {
                    let is_whole = |it: f64| it.fract() == 0.0 && JsInt::try_from(it as i64).is_ok();
                    device == Device::Wheel
                        && motion.origin != Origin::Pointer
                        && is_whole(motion.x)
                        && is_whole(motion.y)
                }
                _ => self.r#type == "pointer",
            };
            if !fits {
                return Err(invalid(format!("an action does not suit the input source {}", self.id)));
            }
        }
        Ok(device)
    }
}

#[derive(PartialEq, Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Action {
    Pause {
        #[serde(default)]
        duration: u32,
    },
    KeyDown {
        value: String,
    },
    KeyUp {
        value: String,
    },
    PointerDown {
        button: u8,
        #[serde(flatten)]
        contact: Contact,
    },
    PointerUp {
        button: u8,
    },
    PointerMove {
        #[serde(flatten)]
        motion: Motion,
        #[serde(flatten)]
        contact: Contact,
    },
    Scroll {
        #[serde(flatten)]
        motion: Motion,
        delta_x: JsInt,
        delta_y: JsInt,
    },
}

impl Action {
    pub fn duration(&self) -> Duration {
        Duration::from_millis(match self {
            Self::Pause { duration } => (*duration).into(),
            Self::PointerMove { motion, .. } | Self::Scroll { motion, .. } => motion.duration.into(),
            _ => 0,
        })
    }

    /// The action that undoes this one.
    pub fn release(&self) -> Option<Self> {
        match self {
            Self::KeyDown { value } => Some(Self::KeyUp { value: value.clone() }),
            Self::PointerDown { button, .. } => Some(Self::PointerUp { button: *button }),
            _ => None,
        }
    }
}

#[derive(PartialEq, Deserialize)]
pub struct Motion {
    pub x: f64,
    pub y: f64,
    #[serde(default)]
    duration: u32,
    #[serde(default)]
    pub origin: Origin,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Origin {
    #[default]
    Viewport,
    Pointer,
    #[serde(untagged)]
    Element {
        element: SharedReference,
    },
}

/// How a finger or a pen touches the screen.
#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Contact {
    #[serde(default, deserialize_with = "present")]
    pub width: Option<JsUint>,
    #[serde(default, deserialize_with = "present")]
    pub height: Option<JsUint>,
    #[serde(default, deserialize_with = "present")]
    pub pressure: Option<f64>,
    #[serde(default, deserialize_with = "present")]
    pub tangential_pressure: Option<f64>,
    #[serde(default, deserialize_with = "present")]
    pub twist: Option<Whole<0, 359>>,
    #[serde(default, deserialize_with = "present")]
    pub altitude_angle: Option<f64>,
    #[serde(default, deserialize_with = "present")]
    pub azimuth_angle: Option<f64>,
}

impl Contact {
    /// The angles as Chrome takes them: how many degrees the pen leans along x and along y.
    pub fn tilt(&self) -> Option<(f64, f64)> {
        self.altitude_angle.or(self.azimuth_angle)?;
        let (up, across) = self.altitude_angle.unwrap_or(FRAC_PI_2).sin_cos();
        let (along_y, along_x) = self.azimuth_angle.unwrap_or_default().sin_cos();
        let lean = |along: f64| (along * across).atan2(up).to_degrees().round();
        Some((lean(along_x), lean(along_y)))
    }
}
