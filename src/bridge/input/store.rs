//! The input state of a tab.

use std::collections::HashMap;

use super::actions::{Action, Device};
use super::keyboard::Keyboard;
use super::pointer::Pointer;
use crate::bridge::ids::InputSourceId;

#[derive(Default)]
pub struct InputState {
    pub(super) devices: HashMap<InputSourceId, Device>,
    pub(super) keyboard: Keyboard,
    pub(super) pointers: HashMap<InputSourceId, Pointer>,
    /// For each key and button that is down, its source and the action that releases it.
    pub(super) releases: Vec<(InputSourceId, Action)>,
}
