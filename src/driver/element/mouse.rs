//! The input actions of the mouse, its wheel and a finger.

use crate::bidi::protocol::input::{PointerAction, PointerType, Source, WheelAction};
use crate::driver::frame::Frame;
use crate::model::Point;
use crate::sync::Locked;

/// A series of pointer actions.
pub struct Mouse {
    id: u8,
    actions: Vec<PointerAction>,
}

impl Frame {
    /// The mouse where it is, with the buttons that it holds.
    pub fn mouse(&self) -> Mouse {
        Mouse { id: *self.shared.mouse.locked(), actions: Vec::new() }
    }

    /// A mouse that has not clicked yet. Endpoints count clicks for each input source, so with one
    /// mouse two quick `click` commands would make a double click.
    pub(super) fn new_mouse(&self) -> Mouse {
        let mut id = self.shared.mouse.locked();
        *id = id.wrapping_add(1);
        Mouse { id: *id, actions: Vec::new() }
    }
}

impl Mouse {
    pub fn move_to(self, Point { x, y }: Point) -> Self {
        self.then(PointerAction::Move { x: x.round() as i64, y: y.round() as i64 })
    }

    pub fn down(self, button: usize) -> Self {
        self.then(PointerAction::Down { button })
    }

    pub fn up(self, button: usize) -> Self {
        self.then(PointerAction::Up { button })
    }

    /// Does nothing for some ticks, in which another input source acts.
    pub fn pause(self, ticks: usize) -> Self {
        (0..ticks).fold(self, |mouse, _| mouse.then(PointerAction::Pause))
    }

    fn then(mut self, action: PointerAction) -> Self {
        self.actions.push(action);
        self
    }

    pub fn source(self) -> Source {
        Source::Pointer { id: format!("mouse-{}", self.id), parameters: None, actions: self.actions }
    }
}

/// A turn of the wheel, by pixels.
pub fn wheel_at(Point { x, y }: Point, left: i64, top: i64) -> Source {
    let turn = WheelAction::Scroll { x: x as i64, y: y as i64, delta_x: left, delta_y: top };
    Source::Wheel { id: "wheel".into(), actions: vec![turn] }
}

/// A finger's touch.
pub fn tap_at(point: Point) -> Source {
    finger(point, Vec::new())
}

/// A finger that lands on `point`, takes `steps`, and lifts.
pub(super) fn finger(point: Point, steps: Vec<PointerAction>) -> Source {
    let landed = Mouse { id: 0, actions: Vec::new() }.move_to(point).down(0);
    let actions = steps.into_iter().fold(landed, Mouse::then).up(0).actions;
    Source::Pointer { id: "finger".into(), parameters: Some(PointerType::Touch), actions }
}
