//! The commands that act with a finger, and how their answers are worded.

use std::time::Duration;

use super::job::Job;
use crate::command::{Argument, Touching, Until};
use crate::driver::element::{Action, Course, Pace, Spot, Stroke};
use crate::model::Point;
use crate::wire::{Args, Error, Outcome, Result};

const SWIPE_TIME: Duration = Duration::from_millis(300);

pub async fn run(job: &Job, command: Touching, args: &Args) -> Result<Outcome> {
    let verb = match command {
        Touching::Tap { .. } => "tap",
        Touching::LongPress { .. } => "long-press",
        Touching::Swipe { .. } => "swipe",
    };
    let text = async {
        let (stroke, text) = plan(job, command)?;
        job.frame.act(&job.call, &Action::Touch(stroke), &Until::parse(args)?).await?;
        Ok(Outcome::text(text))
    };
    text.await.map_err(|error: Error| error.context(format_args!("failed to {verb}")))
}

/// What the finger is to do, and the answer once it has.
fn plan(job: &Job, command: Touching) -> Result<(Stroke, String)> {
    match command {
        Touching::Tap { selector, x, y } => {
            let (start, place) = spot(job, selector, x, y)?;
            Ok((Stroke { start, travel: None, hold: Duration::ZERO }, format!("Tapped {place}")))
        }
        Touching::LongPress { selector, x, y, duration } => {
            let (start, place) = spot(job, selector, x, y)?;
            let text = format!("Long-pressed {place} for {}ms", duration.as_millis());
            Ok((Stroke { start, travel: None, hold: duration }, text))
        }
        Touching::Swipe { direction, x1, y1, x2, y2, from, distance, duration, speed, hold } => {
            if [distance, speed].into_iter().flatten().any(|number| number < 1.0) {
                return Err(Error::invalid("a distance or a speed is 1 or more"));
            }
            let pace = match (duration, speed) {
                (duration, None) => Pace::Lasting(duration.unwrap_or(SWIPE_TIME)),
                (None, Some(speed)) => Pace::PixelsPerSecond(speed),
                _ => return Err(Error::invalid("give --duration or --speed, not both")),
            };
            let (start, course, text) = match (direction, [x1, y1, x2, y2]) {
                (Some(direction), [None, None, None, None]) => (
                    start_of(job, from.as_deref())?,
                    Course::Along { heading: heading(&direction)?, distance },
                    format!("Swiped {direction}"),
                ),
                (None, [Some(x1), Some(y1), Some(x2), Some(y2)]) if from.is_none() && distance.is_none() => (
                    Spot::Point(Point { x: x1, y: y1 }),
                    Course::To(Point { x: x2, y: y2 }),
                    format!("Swiped from ({x1}, {y1}) to ({x2}, {y2})"),
                ),
                _ => {
                    let forms = "give a direction, or else x1, y1, x2 and y2 without --from and --distance";
                    return Err(Error::invalid(forms));
                }
            };
            Ok((Stroke { start, travel: Some((course, pace)), hold }, text))
        }
    }
}

/// The place, and its words in the answer.
fn spot(job: &Job, selector: Option<String>, x: Option<f64>, y: Option<f64>) -> Result<(Spot, String)> {
    match (selector, x, y) {
        (Some(selector), None, None) => {
            Ok((Spot::Element(job.frame.select(&selector)?.into()), format!("element: {selector}")))
        }
        (None, Some(x), Some(y)) => Ok((Spot::Point(Point { x, y }), format!("at ({x}, {y})"))),
        _ => Err(Error::invalid("give either a selector, or both x and y")),
    }
}

fn start_of(job: &Job, from: Option<&str>) -> Result<Spot> {
    let Some(from) = from else { return Ok(Spot::Middle) };
    let number = |text: &str| f64::read(&text.into());
    match from.split_once(',').and_then(|(x, y)| number(x).zip(number(y))) {
        Some((x, y)) => Ok(Spot::Point(Point { x, y })),
        None => Ok(Spot::Element(job.frame.select(from)?.into())),
    }
}

fn heading(direction: &str) -> Result<Point> {
    match direction {
        "up" => Ok(Point { x: 0.0, y: -1.0 }),
        "down" => Ok(Point { x: 0.0, y: 1.0 }),
        "left" => Ok(Point { x: -1.0, y: 0.0 }),
        "right" => Ok(Point { x: 1.0, y: 0.0 }),
        _ => Err(Error::invalid(format!("invalid direction value: {direction} (use up, down, left, right)"))),
    }
}
