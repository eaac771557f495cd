//! Scrolling by a distance.

use serde::Deserialize;
use serde_json::json;

use super::action::Action;
use super::handle::Element;
use super::mouse::wheel_at;
use crate::command::Until;
use crate::driver::call::Call;
use crate::driver::frame::Frame;
use crate::model::Point;
use crate::wire::Result;

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Scrolled {
    Moved(bool),
    /// Nothing there scrolls by itself, but the page may listen for the wheel at this point.
    Wheel(Point),
}

impl Frame {
    /// Scrolls the document, or what holds `within`, by pixels. Returns whether anything came of it.
    pub async fn scroll(&self, call: &Call, within: Option<&Element>, left: i64, top: i64) -> Result<bool> {
        let args = json!({"left": left, "top": top});
        let (frame, scrolled) = match within {
            Some(within) => (&within.frame, within.script(call, "scroll", args.clone()).await?),
            None => (self, self.script(call, "scroll", args.clone()).await?),
        };
        match scrolled {
            Scrolled::Moved(moved) => Ok(moved),
            Scrolled::Wheel(point) => {
                let wheel = Action::Input(wheel_at(point, left, top));
                let is_taken = !frame.act(call, &wheel, &Until::default()).await?.unchanged;
                if is_taken || within.is_some() {
                    Ok(is_taken)
                } else {
                    self.script(call, "scrollLargest", args).await
                }
            }
        }
    }
}
