//! Checkboxes, radio buttons and switches.

use serde_json::{Value, json};

use super::attempt::Attempt;
use super::handle::Element;
use super::pointer::{self, aim};
use super::report::Report;
use crate::wire::Result;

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
