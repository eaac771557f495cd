//! Aiming at an element, and what the pointer then does.

use serde::Deserialize;
use serde_json::{Value, json};

use super::attempt::Attempt;
use super::handle::Element;
use super::locator::Node;
use super::mouse::tap_at;
use super::report::Report;
use crate::driver::call::Aim;
use crate::model::{Area, Point};
use crate::wire::{Error, Result};

/// Libraries start a drag after a few pixels, and find the target by the moves on the way.
const DRAG_STEPS: u32 = 4;

/// An element that has passed its checks, and is being watched.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Aimed {
    /// In the viewport of the element's own frame.
    #[serde(flatten)]
    pub point: Point,
    bounds: Area,
    /// The control itself, where a label or a wrapper was named.
    pub handle: Node,
    /// It holds a password.
    pub secret: bool,
    /// It is a `<select>`.
    pub native: bool,
    /// Keys operate it, though it holds no text.
    pub keyed: bool,
    pub entry: Entry,
    /// It is a field without the focus, which a person would click before typing.
    pub wants_click: bool,
    /// It is an `<input>`.
    pub one_line: bool,
    /// A boolean or `"mixed"`, if it was aimed at as a tick box.
    #[serde(default)]
    pub checked: Value,
}

/// How a value gets into an element.
#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum Entry {
    Text,
    /// With arrow keys, as into a slider.
    Steps,
    /// Through the editor's own commands, since the page shows only a part of its text.
    Code,
}

/// Waits until the element is ready for an action of `kind`, a key of the page scripts' `REQUIREMENTS`.
pub async fn aim(attempt: &Attempt<'_>, target: &Element, kind: &str) -> Result<Aimed> {
    let call = attempt.call;
    let aimed: Aimed = target.require(call, "aim", json!({"kind": kind, "careful": attempt.careful})).await?;
    if !matches!(kind, "focus" | "caret") {
        target.frame.reach(call, aimed.point).await?;
    }
    let has_place = target.frame.is_main() && aimed.point != Point { x: 0.0, y: 0.0 };
    call.aim.set(Aim { place: has_place.then_some((aimed.point, aimed.bounds)), is_secret: aimed.secret });
    attempt.begin().await?;
    Ok(aimed)
}

/// Moves the pointer to `point` and clicks `count` times, which may be none.
pub async fn click_at(attempt: &Attempt<'_>, point: Point, count: u32) -> Result<()> {
    let mouse = if count == 0 { attempt.frame().mouse() } else { attempt.frame().new_mouse() };
    attempt.perform((0..count).fold(mouse.move_to(point), |mouse, _| mouse.down(0).up(0)).source()).await
}

pub async fn click(attempt: &Attempt<'_>, target: &Element, count: u32) -> Result<Report> {
    let aimed = aim(attempt, target, if count == 0 { "hover" } else { "click" }).await?;
    click_at(attempt, aimed.point, count).await?;
    attempt.conclude("report", json!({})).await
}

pub async fn tap(attempt: &Attempt<'_>, target: &Element) -> Result<Report> {
    let aimed = aim(attempt, target, "click").await?;
    attempt.perform(tap_at(aimed.point)).await?;
    attempt.conclude("report", json!({})).await
}

pub async fn drag(attempt: &Attempt<'_>, source: &Element, target: &Element) -> Result<Report> {
    let call = attempt.call;
    let about_target = |error: Error| error.context(format_args!("target {target}"));
    target.show(call, json!({})).await.map_err(about_target)?;
    let start = source.frame.reach(call, aim(attempt, source, "drag").await?.point).await?;
    // The two ends may be in different frames, so all points are in the tab's viewport.
    let top = source.frame.tab().main_frame();
    let nudged = Point { x: start.x + if start.x < 8.0 { 6.0 } else { -6.0 }, y: start.y };
    let dragged = async {
        attempt.perform_in(&top, top.new_mouse().move_to(start).down(0).move_to(nudged).source()).await?;
        let end = target.script(call, "dropPoint", json!({})).await.map_err(about_target)?;
        let end = target.frame.reach(call, end).await?;
        let way = (1..=DRAG_STEPS).map(|step| f64::from(step) / f64::from(DRAG_STEPS));
        let mouse = way.fold(top.mouse(), |mouse, part| {
            mouse.move_to(Point {
                x: start.x + (end.x - start.x) * part,
                y: start.y + (end.y - start.y) * part,
            })
        });
        // The move that enters the target does not yet ask whether it takes the drop.
        let mouse = mouse.move_to(Point { x: (end.x - 1.0).abs(), ..end }).move_to(end);
        attempt.perform_in(&top, mouse.source()).await
    };
    // The button is let go whatever happened on the way.
    let dragged: Result<()> = dragged.await;
    attempt.perform_in(&top, top.mouse().up(0).source()).await?;
    dragged?;
    let report = attempt.conclude("dropped", json!({"across": source.frame.id != target.frame.id})).await?;
    if report.failure.is_some() {
        top.shared.bidi().quirks().require_drops()?;
    }
    Ok(report)
}
