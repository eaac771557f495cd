//! Points and boxes, in CSS pixels.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Area {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Area {
    /// What it has in common with `other`. A side is 0 or less if that is nothing.
    pub fn intersection(self, other: Self) -> Self {
        let (x, y) = (self.x.max(other.x), self.y.max(other.y));
        let right = (self.x + self.width).min(other.x + other.width);
        let bottom = (self.y + self.height).min(other.y + other.height);
        Self { x, y, width: right - x, height: bottom - y }
    }

    /// Turns a box in `viewport` into one in the page, grown to whole pixels.
    pub fn in_page(self, viewport: Self) -> Self {
        let (x, y) = (self.x + viewport.x, self.y + viewport.y);
        let (right, bottom) = ((x + self.width).ceil(), (y + self.height).ceil());
        Self { x: x.floor(), y: y.floor(), width: right - x.floor(), height: bottom - y.floor() }
    }
}

/// Where an element is drawn. For a frame, that is where its viewport lies.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Placed {
    #[serde(flatten)]
    pub bounds: Area,
    /// How many of the parent's pixels one pixel of the frame takes.
    #[serde(default = "unscaled")]
    scale: f64,
}

fn unscaled() -> f64 {
    1.0
}

impl From<Area> for Placed {
    fn from(bounds: Area) -> Self {
        Self { bounds, scale: unscaled() }
    }
}

impl Placed {
    /// The part of `inner` that this frame shows, in the parent's viewport.
    pub fn show(self, inner: Area) -> Option<Area> {
        let frame = self.bounds;
        let span = |start: f64, length: f64, origin: f64, room: f64| {
            let (from, to) = ((start * self.scale).max(0.0), ((start + length) * self.scale).min(room));
            (to > from).then_some((origin + from, to - from))
        };
        let (x, width) = span(inner.x, inner.width, frame.x, frame.width)?;
        let (y, height) = span(inner.y, inner.height, frame.y, frame.height)?;
        Some(Area { x, y, width, height })
    }
}
