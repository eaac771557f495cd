//! One stroke of a finger: a tap, a long press or a swipe.

use std::time::Duration;

use serde_json::{Value, json};

use super::attempt::Attempt;
use super::handle::Element;
use super::mouse::finger;
use super::pointer::aim;
use super::report::Report;
use crate::bidi::protocol::input::PointerAction;
use crate::driver::capture::Metrics;
use crate::injected::{PRESS_WITHOUT_CLICK, SCROLL_END};
use crate::model::{Area, Point};
use crate::wire::{Error, NoticeKind, Result};

/// The part of the way to the viewport's edge that a swipe covers unless it is given a distance.
const REACH: f64 = 0.8;

/// A finger that rests this long makes no tap.
const LONG_PRESS: Duration = Duration::from_millis(500);

pub struct Stroke {
    pub start: Spot,
    /// `None` for a finger that stays where it lands.
    pub travel: Option<(Course, Pace)>,
    /// How long it rests before it lifts.
    pub hold: Duration,
}

pub enum Spot {
    Element(Box<Element>),
    Point(Point),
    /// Of the viewport.
    Middle,
}

#[derive(Clone, Copy)]
pub enum Course {
    To(Point),
    /// `heading` is one pixel along an axis.
    Along {
        heading: Point,
        distance: Option<f64>,
    },
}

#[derive(Clone, Copy)]
pub enum Pace {
    Lasting(Duration),
    PixelsPerSecond(f64),
}

impl Stroke {
    pub(super) fn target(&self) -> Option<&Element> {
        if let Spot::Element(target) = &self.start { Some(target) } else { None }
    }

    pub(super) async fn make(&self, attempt: &Attempt<'_>) -> Result<Report> {
        let (call, frame) = (attempt.call, attempt.frame());
        let Metrics { viewport, .. } = frame.script(call, "metrics", Value::Null).await?;
        let start = match &self.start {
            Spot::Element(target) => aim(attempt, target, "tap").await?.point,
            Spot::Point(point) => within(viewport, *point)?,
            Spot::Middle => Point { x: viewport.width / 2.0, y: viewport.height / 2.0 },
        };
        let mut steps = Vec::new();
        let mut time = self.hold;
        if let Some((course, pace)) = self.travel {
            let end = within(viewport, course.end(start, viewport))?;
            let duration = pace.time_for((end.x - start.x).hypot(end.y - start.y));
            let (x, y) = (end.x.round() as i64, end.y.round() as i64);
            steps.push(PointerAction::Glide { x, y, duration: duration.as_millis() as u64 });
            time += duration;
        }
        if !self.hold.is_zero() {
            steps.push(PointerAction::Rest { duration: self.hold.as_millis() as u64 });
        }
        // The browser finishes a stroke that it has been sent, even after the command has timed out.
        if !time.is_zero() && time >= call.remaining() {
            return Err(Error::invalid(format!(
                "it would take {}ms; give a longer --timeout",
                time.as_millis()
            )));
        }
        if self.travel.is_none() && self.hold >= LONG_PRESS {
            frame.unless_dialog(call, frame.call_function(PRESS_WITHOUT_CLICK, Vec::new())).await??;
        }
        if self.target().is_none() {
            attempt.watch_document().await?;
            attempt.begin().await?;
        }
        attempt.perform(finger(start, steps)).await?;
        if self.travel.is_some() {
            // A tap on a page that still scrolls would only stop it.
            attempt.unless_interrupted(frame.call_function(SCROLL_END, Vec::new())).await?;
            if !frame.shared.bidi().quirks().scrolls_by_touch() {
                let message =
                    "the page got the touch events, but this browser does not scroll for them; `scroll` does";
                call.notify(NoticeKind::Other, message);
            }
        }
        attempt.conclude("report", json!({})).await
    }
}

impl Course {
    fn end(self, start: Point, viewport: Area) -> Point {
        let (heading, distance) = match self {
            Self::To(end) => return end,
            Self::Along { heading, distance } => (heading, distance),
        };
        let (at, side) =
            if heading.x == 0.0 { (start.y, viewport.height) } else { (start.x, viewport.width) };
        let room = if heading.x + heading.y < 0.0 { at } else { side - 1.0 - at };
        let distance = distance.unwrap_or(room * REACH);
        Point { x: start.x + heading.x * distance, y: start.y + heading.y * distance }
    }
}

impl Pace {
    fn time_for(self, pixels: f64) -> Duration {
        match self {
            Self::Lasting(duration) => duration,
            Self::PixelsPerSecond(speed) => Duration::from_secs_f64(pixels / speed),
        }
    }
}

/// Some endpoints accept a touch outside the viewport, which then reaches nothing.
fn within(Area { width, height, .. }: Area, Point { x, y }: Point) -> Result<Point> {
    if (0.0..=width).contains(&x) && (0.0..=height).contains(&y) {
        return Ok(Point { x: x.min(width - 1.0), y: y.min(height - 1.0) });
    }
    Err(Error::invalid(format!("({x:.0}, {y:.0}) is outside the viewport of {width:.0}x{height:.0}")))
}
