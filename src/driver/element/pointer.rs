//! Aiming at an element, and what the pointer then does.

use serde::Deserialize;
use serde_json::{Value, json};

use super::attempt::Attempt;
use super::handle::Element;
use super::keyboard::Keys;
use super::locator::Node;
use super::mouse::tap_at;
use super::report::Report;
use crate::driver::call::Aim;
use crate::model::{Area, Point};
use crate::wire::{Code, Error, Result};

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
    let aimed: Aimed = target
        .require(
            call,
            "aim",
            json!({"kind": kind, "careful": attempt.careful, "secret": call.secret_origins.is_some()}),
        )
        .await?;
    if let Some(origins) = &call.secret_origins {
        // What follows works on the element that is now being watched, and so fails in any later document.
        let origin: String = target.frame.script_once(call, "origin", &Value::Null).await?;
        if !origins.contains(&origin) {
            return Err(Error::new(
                Code::NotAllowed,
                format!("the secret is for {}, and this field is in {origin}", origins.join(" and ")),
            ));
        }
        if aimed.keyed || aimed.entry == Entry::Steps {
            return Err(Error::new(Code::NotActionable, "a secret goes only into a field that holds text"));
        }
    }
    let mut in_tab = None;
    if !matches!(kind, "focus" | "caret") {
        in_tab = Some(target.frame.reach(call, aimed.point).await?);
    }
    let has_place = target.frame.is_main() && aimed.point != Point { x: 0.0, y: 0.0 };
    call.aim.set(Aim {
        place: has_place.then_some((aimed.point, aimed.bounds)),
        in_tab,
        is_secret: aimed.secret,
    });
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

/// A click with any button, and with keys held down meanwhile.
pub async fn click_with(
    attempt: &Attempt<'_>,
    target: &Element,
    button: usize,
    modifiers: &[char],
) -> Result<Report> {
    let point = aim(attempt, target, "click").await?.point;
    // One command, so that no key stays down if the click is cancelled or opens a dialog.
    let mouse = attempt.frame().new_mouse().pause(modifiers.len()).move_to(point).down(button).up(button);
    attempt.perform_in(attempt.frame(), vec![Keys::holding(modifiers, 3).source(), mouse.source()]).await?;
    attempt.conclude("report", json!({})).await
}

pub async fn tap(attempt: &Attempt<'_>, target: &Element) -> Result<Report> {
    let aimed = aim(attempt, target, "tap").await?;
    attempt.perform(tap_at(aimed.point)).await?;
    attempt.conclude("report", json!({})).await
}
