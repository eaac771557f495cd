//! A mouse, a pen or one finger: where it is, what is down, and how many clicks it has made.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use super::actions::{Contact, Device};
use crate::bridge::browsing_context::geometry::Point;
use crate::bridge::cdp::input::{
    InputCommand, MouseEvent, MouseEventType, PointerPoint, TouchEvent, TouchEventType, TouchPoint,
};
use crate::bridge::ids::SessionId;

/// Chrome's name of each button and its bit in `MouseEvent.buttons`, indexed by its number in BiDi.
const BUTTONS: [(&str, u8); 5] = [("left", 1), ("middle", 4), ("right", 2), ("back", 8), ("forward", 16)];

/// Two presses make a double click when they are this close in time.
const DOUBLE_CLICK_INTERVAL: Duration = Duration::from_millis(500);

/// They must also be this close in pixels.
const DOUBLE_CLICK_DISTANCE: f64 = 2.0;

/// What a pointer has just done.
#[derive(Clone, Copy)]
enum Change {
    Pressed { button: u8, clicks: u32 },
    Released { button: u8, clicks: u32 },
    Moved,
}

struct Click {
    button: u8,
    at: Point,
    time: Instant,
    count: u32,
}

pub struct Pointer {
    device: Device,
    /// Tells fingers apart.
    number: usize,
    /// The pointer's position is in this session's coordinates.
    pub session: SessionId,
    at: Point,
    has_moved: bool,
    /// Whether it has moved since the first of its buttons last went down.
    has_moved_since_press: bool,
    down: Vec<u8>,
    last_click: Option<Click>,
}

/// A mouse as an upgrade hands it over.
#[derive(Serialize, Deserialize)]
pub struct FrozenMouse {
    session: SessionId,
    at: [f64; 2],
    down: Vec<u8>,
}

impl Pointer {
    pub fn freeze(&self) -> Option<FrozenMouse> {
        let mouse = FrozenMouse {
            session: self.session.clone(),
            at: [self.at.x, self.at.y],
            down: self.down.clone(),
        };
        (self.device == Device::Mouse).then_some(mouse)
    }

    pub fn thaw(FrozenMouse { session, at: [x, y], down }: FrozenMouse) -> Self {
        Self { at: Point { x, y }, has_moved: true, down, ..Self::new(Device::Mouse, 0, &session) }
    }

    pub fn new(device: Device, number: usize, session: &SessionId) -> Self {
        Self {
            device,
            number,
            session: session.clone(),
            at: Point::default(),
            has_moved: false,
            has_moved_since_press: false,
            down: Vec::new(),
            last_click: None,
        }
    }

    pub fn is_down(&self) -> bool {
        !self.down.is_empty()
    }

    pub fn has_moved(&self) -> bool {
        self.has_moved
    }

    /// Whether the page may have begun a drag and drop. A finger begins none.
    pub fn is_dragging(&self) -> bool {
        self.has_moved_since_press && self.is_down() && self.device != Device::Touch
    }

    pub fn position_in(&self, session: &SessionId) -> Option<Point> {
        (self.session == *session).then_some(self.at)
    }

    pub fn forget_clicks(&mut self) {
        self.last_click = None;
    }

    pub fn press(&mut self, button: u8, contact: &Contact, modifiers: u8) -> Option<InputCommand> {
        if self.down.contains(&button) {
            return None;
        }
        self.has_moved_since_press &= self.is_down();
        self.down.push(button);
        let previous = self.last_click.take().filter(|last| {
            last.button == button
                && last.time.elapsed() <= DOUBLE_CLICK_INTERVAL
                && (last.at.x - self.at.x).hypot(last.at.y - self.at.y) <= DOUBLE_CLICK_DISTANCE
        });
        let count = previous.map_or(1, |last| last.count + 1);
        self.last_click = Some(Click { button, at: self.at, time: Instant::now(), count });
        Some(self.event(Change::Pressed { button, clicks: count }, contact, modifiers))
    }

    pub fn release(&mut self, button: u8, modifiers: u8) -> Option<InputCommand> {
        self.down.remove(self.down.iter().position(|down| *down == button)?);
        let count =
            self.last_click.as_ref().filter(|last| last.button == button).map_or(1, |last| last.count);
        Some(self.event(Change::Released { button, clicks: count }, &Contact::default(), modifiers))
    }

    pub fn move_to(
        &mut self,
        session: &SessionId,
        at: Point,
        contact: &Contact,
        modifiers: u8,
    ) -> Option<InputCommand> {
        self.has_moved_since_press |= (at.x, at.y) != (self.at.x, self.at.y);
        self.session = session.clone();
        self.at = at;
        self.has_moved = true;
        // The page cannot see a finger or a pen that does not touch the screen.
        if self.device != Device::Mouse && !self.is_down() {
            return None;
        }
        Some(self.event(Change::Moved, contact, modifiers))
    }

    fn event(&self, change: Change, contact: &Contact, modifiers: u8) -> InputCommand {
        let (tilt_x, tilt_y) = contact.tilt().unzip();
        let point = PointerPoint {
            x: self.at.x,
            y: self.at.y,
            force: contact.pressure.or(self.is_down().then_some(0.5)),
            tangential_pressure: contact.tangential_pressure,
            twist: contact.twist.map(|it| it.0),
            tilt_x,
            tilt_y,
        };
        if self.device == Device::Touch {
            InputCommand::Touch(self.touch_event(change, point, contact, modifiers))
        } else {
            InputCommand::Mouse(self.mouse_event(change, point, modifiers))
        }
    }

    fn touch_event(
        &self,
        change: Change,
        point: PointerPoint,
        contact: &Contact,
        modifiers: u8,
    ) -> TouchEvent {
        let r#type = match change {
            Change::Pressed { .. } => TouchEventType::Start,
            Change::Released { .. } => TouchEventType::End,
            Change::Moved => TouchEventType::Move,
        };
        let radius_x = contact.width.map_or(1.0, |it| it.0 as f64) / 2.0;
        let radius_y = contact.height.map_or(1.0, |it| it.0 as f64) / 2.0;
        TouchEvent {
            r#type,
            touch_points: [TouchPoint { point, id: self.number, radius_x, radius_y }],
            modifiers,
        }
    }

    fn mouse_event(&self, change: Change, point: PointerPoint, modifiers: u8) -> MouseEvent {
        let (r#type, button, click_count) = match change {
            Change::Pressed { button, clicks } => (MouseEventType::Pressed, Some(button), clicks),
            Change::Released { button, clicks } => (MouseEventType::Released, Some(button), clicks),
            Change::Moved => (MouseEventType::Moved, self.down.first().copied(), 0),
        };
        let look_up = |button: &u8| BUTTONS.get(usize::from(*button));
        MouseEvent {
            r#type,
            point,
            pointer_type: if self.device == Device::Pen { "pen" } else { "mouse" },
            button: button.as_ref().and_then(look_up).map_or("none", |(name, _)| name),
            buttons: self.down.iter().filter_map(look_up).map(|(_, bit)| bit).sum(),
            click_count,
            modifiers,
        }
    }
}
