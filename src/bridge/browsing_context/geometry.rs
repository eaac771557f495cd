//! Points and rectangles, in CSS pixels.

use serde::Deserialize;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Rect {
    pub x: f64,
    pub y: f64,
    pub width: f64,
    pub height: f64,
}

impl Rect {
    /// The smallest rectangle that holds all the points.
    pub fn around(points: impl IntoIterator<Item = Point>) -> Self {
        let mut min = Point { x: f64::MAX, y: f64::MAX };
        let mut max = Point { x: f64::MIN, y: f64::MIN };
        for Point { x, y } in points {
            min = Point { x: min.x.min(x), y: min.y.min(y) };
            max = Point { x: max.x.max(x), y: max.y.max(y) };
        }
        Self { x: min.x, y: min.y, width: (max.x - min.x).max(0.0), height: (max.y - min.y).max(0.0) }
    }

    /// The same area with no negative side.
    pub fn normalized(self) -> Self {
        Self::around([
            Point { x: self.x, y: self.y },
            Point { x: self.x + self.width, y: self.y + self.height },
        ])
    }

    pub fn translated(self, x: f64, y: f64) -> Self {
        Self { x: self.x + x, y: self.y + y, ..self }
    }

    pub fn intersection(self, other: Self) -> Self {
        let x = self.x.max(other.x);
        let y = self.y.max(other.y);
        let right = (self.x + self.width).min(other.x + other.width);
        let bottom = (self.y + self.height).min(other.y + other.height);
        Self { x, y, width: (right - x).max(0.0), height: (bottom - y).max(0.0) }
    }

    pub fn contains(self, other: Self) -> bool {
        other.x >= self.x
            && other.y >= self.y
            && other.x + other.width <= self.x + self.width
            && other.y + other.height <= self.y + self.height
    }

    pub fn is_empty(self) -> bool {
        self.width <= 0.0 || self.height <= 0.0
    }

    pub fn center(self) -> Point {
        Point { x: (self.x + self.width / 2.0).floor(), y: (self.y + self.height / 2.0).floor() }
    }
}
