//! The input state of a tab.

use std::collections::HashMap;

use super::actions::{Action, Device};
use super::keyboard::Keyboard;
pub use super::pointer::FrozenMouse;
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

impl InputState {
    /// Only a mouse stays where it is, or down, from one command of a session to the next.
    pub fn freeze(&self) -> HashMap<InputSourceId, FrozenMouse> {
        self.pointers.iter().filter_map(|(id, pointer)| Some((id.clone(), pointer.freeze()?))).collect()
    }

    pub fn thaw(mice: HashMap<InputSourceId, FrozenMouse>) -> Self {
        Self {
            pointers: mice.into_iter().map(|(id, mouse)| (id, Pointer::thaw(mouse))).collect(),
            ..Self::default()
        }
    }
}
