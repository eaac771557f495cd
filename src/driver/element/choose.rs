//! Tick boxes and options.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Value, json};

use super::attempt::Attempt;
use super::handle::Element;
use super::keyboard::{ESCAPE, Keys};
use super::locator::Node;
use super::pointer::{self, aim};
use super::report::Report;
use super::wait::WIDGET_PATIENCE;
use super::{edit, fill};
use crate::wire::{Error, Result};

/// How long a combobox that can be typed in may take to show the option without that.
const UNFILTERED_PATIENCE: Duration = Duration::from_millis(300);

pub async fn check(attempt: &Attempt<'_>, target: &Element, wanted: bool) -> Result<Report> {
    // Ask first, because a box that is as wanted need not be visible or enabled.
    let state: Value = target.require(attempt.call, "tickState", json!({})).await?;
    if state == wanted {
        return Ok(Report::already());
    }
    let aimed = aim(attempt, target, "tick").await?;
    if aimed.checked == wanted {
        attempt.conclude("report", json!({})).await?;
        return Ok(Report::already());
    }
    pointer::click_at(attempt, aimed.point, 1).await?;
    if aimed.checked == "mixed" {
        // A click settles a mixed box one way or the other; a second one may be needed.
        let report = attempt.read_back("ticked", json!({"wanted": null})).await?;
        return if report.is_done() {
            Box::pin(check(attempt, target, wanted)).await.map(|again| Report { already: false, ..again })
        } else {
            Ok(report)
        };
    }
    attempt.read_back("ticked", json!({"wanted": wanted})).await
}

#[derive(Deserialize)]
struct Chooser {
    open: bool,
    editable: bool,
}

#[derive(Deserialize)]
struct Choice {
    handle: Node,
    label: String,
    /// It is chosen already, in a list where a click would undo that.
    toggles: bool,
}

pub async fn select(attempt: &Attempt<'_>, target: &Element, value: &str) -> Result<Report> {
    let aimed = aim(attempt, target, "choose").await?;
    if aimed.native {
        return attempt.carry_out("select", json!({"value": value})).await;
    }
    let (call, chooser) = (attempt.call, &attempt.frame().node(aimed.handle));
    let Chooser { open, editable } = chooser.script(call, "chooser", json!({})).await?;
    if !open {
        pointer::click_at(attempt, aimed.point, 1).await?;
    }
    let choice = match find_option(attempt, chooser, value, editable).await {
        Ok(choice) => choice,
        Err(error) => {
            if !open {
                attempt.perform(Keys::default().chord(&[ESCAPE]).source()).await?;
            }
            return Err(error);
        }
    };
    if choice.toggles {
        return Ok(Report::already());
    }
    let args = json!({"option": choice.handle, "label": choice.label});
    let mut report = pointer::click(attempt, &attempt.frame().node(choice.handle), 1).await?;
    if report.blocked.is_none() {
        let chosen = chooser.poll_for::<bool>(call, "chosen", args, WIDGET_PATIENCE);
        report.failure =
            attempt.unless_interrupted(chosen).await?.and_then(|chosen| Some(chosen.err()?.reason));
    }
    Ok(report)
}

/// Looks among the options that an open chooser shows. One that takes text may show it only when
/// its label is typed.
async fn find_option(
    attempt: &Attempt<'_>,
    chooser: &Element,
    value: &str,
    editable: bool,
) -> Result<Choice> {
    let look =
        |patience| chooser.poll_for::<Choice>(attempt.call, "option", json!({"value": value}), patience);
    let obstacle = match look(if editable { UNFILTERED_PATIENCE } else { WIDGET_PATIENCE }).await? {
        Ok(choice) => return Ok(choice),
        Err(obstacle) => obstacle,
    };
    if editable {
        let before: String = chooser.script(attempt.call, "read", json!({"what": "value"})).await?;
        fill::fill(attempt, chooser, "", false).await?;
        edit::type_text(attempt, chooser, value).await?;
        if let Ok(choice) = look(WIDGET_PATIENCE).await? {
            return Ok(choice);
        }
        fill::fill(attempt, chooser, &before, false).await?;
    }
    Err(Error::new(obstacle.code, obstacle.reason))
}
