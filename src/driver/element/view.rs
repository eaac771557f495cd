//! Where elements are drawn, and bringing them into view.

use std::time::Duration;

use serde_json::{Value, json};

use super::handle::Element;
use crate::driver::call::Call;
use crate::model::Area;
use crate::wire::Result;

pub const HIGHLIGHT_TIME: Duration = Duration::from_secs(3);

impl Element {
    pub async fn scroll_into_view(&self, call: &Call) -> Result<()> {
        self.show(call, json!({"reveal": true})).await.map(drop)
    }

    pub async fn highlight(&self, call: &Call) -> Result<()> {
        self.show(call, json!({"reveal": true, "highlight": HIGHLIGHT_TIME.as_millis()})).await.map(drop)
    }

    /// Waits until it is visible, and gives its box in the tab's viewport. Does not scroll.
    pub async fn bounds(&self, call: &Call) -> Result<Area> {
        self.frame.in_tab(call, self.show(call, json!({"drawn": true})).await?).await
    }

    /// Scrolls it into view, and gives its box in the tab's viewport.
    pub async fn reveal(&self, call: &Call) -> Result<Area> {
        self.frame.in_tab(call, self.show(call, json!({"reveal": true})).await?).await
    }

    /// Waits until it is visible, and gives its box in its own frame's viewport.
    pub(super) async fn show(&self, call: &Call, args: Value) -> Result<Area> {
        self.require(call, "show", args).await
    }
}
