//! Dragging as a hand does: in steps, with a frame of the page drawn after each.

use serde_json::{Value, json};

use super::attempt::Attempt;
use super::handle::Element;
use super::mouse::Mouse;
use super::pointer::aim;
use super::report::Report;
use crate::driver::frame::Frame;
use crate::model::Point;
use crate::wire::{Error, Result};

/// Libraries find the target by the moves on the way.
const STEPS: u32 = 8;

/// Libraries begin a drag only once the pointer has moved up to this many pixels.
const THRESHOLD: f64 = 6.0;

/// Some lists swap two rows only once the pointer is past the middle of the second.
const OVERSHOOT: f64 = 2.0;

/// The two ends may be in different frames, so all points are in the tab's viewport.
struct Hand<'a> {
    attempt: &'a Attempt<'a>,
    top: Frame,
}

impl Hand<'_> {
    /// Performs the actions, and then lets the page draw a frame, or with `rest` come to rest.
    async fn go(&self, mouse: Mouse, rest: bool) -> Result<()> {
        let attempt = self.attempt;
        attempt.perform_in(&self.top, vec![mouse.source()]).await?;
        let args = json!({"rest": rest});
        attempt
            .unless_interrupted(attempt.frame().script_once::<()>(attempt.call, "paceDrag", &args))
            .await?;
        Ok(())
    }

    async fn move_to(&self, point: Point, rest: bool) -> Result<()> {
        self.go(self.top.mouse().move_to(point), rest).await
    }

    /// Presses at `start`, and moves onto `target`.
    async fn carry(&self, start: Point, target: &Element, across: bool) -> Result<()> {
        let call = self.attempt.call;
        self.go(self.top.new_mouse().move_to(start).down(0), false).await?;
        let aside = if start.x < 2.0 * THRESHOLD { THRESHOLD } else { -THRESHOLD };
        self.move_to(Point { x: start.x + aside, ..start }, true).await?;
        let end = target.script(call, "dropPoint", json!({"across": across})).await;
        let end = target.frame.reach(call, end.map_err(|error| about(target, error))?).await?;
        let length = (end.x - start.x).hypot(end.y - start.y).max(1.0);
        let along = |part: f64| Point {
            x: (start.x + (end.x - start.x) * part).max(0.0),
            y: (start.y + (end.y - start.y) * part).max(0.0),
        };
        for step in 1..=STEPS {
            self.move_to(along(f64::from(step) / f64::from(STEPS)), step == STEPS).await?;
        }
        // A list ignores moves while its rows slide, and the move that enters a target does not yet ask
        // whether it takes the drop. A move beyond the viewport is refused, and is not needed.
        let _ = self.move_to(along(1.0 + OVERSHOOT / length), true).await;
        self.move_to(end, true).await
    }
}

fn about(target: &Element, error: Error) -> Error {
    error.context(format_args!("target {target}"))
}

pub async fn drag(attempt: &Attempt<'_>, source: &Element, target: &Element) -> Result<Report> {
    let call = attempt.call;
    target.show(call, json!({})).await.map_err(|error| about(target, error))?;
    let start = source.frame.reach(call, aim(attempt, source, "drag").await?.point).await?;
    let across = source.frame.id != target.frame.id;
    let hand = Hand { attempt, top: source.frame.tab().main_frame() };
    // The button is let go whatever happened on the way.
    let carried = hand.carry(start, target, across).await;
    attempt.perform_in(&hand.top, vec![hand.top.mouse().up(0).source()]).await?;
    carried?;
    let mut taken = None;
    if across {
        let asked = target.frame.script_once::<bool>(call, "tookDrop", &Value::Null);
        taken = Some(attempt.unless_interrupted(asked).await?.unwrap_or(true));
    }
    let report = attempt.conclude("dropped", json!({"taken": taken})).await?;
    if report.failure.is_some() {
        hand.top.shared.bidi().quirks().require_drops()?;
    }
    Ok(report)
}
