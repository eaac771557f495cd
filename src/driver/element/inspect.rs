//! Elements as a client library asks about them: no refs, and every read waits for its element.

use serde_json::{Value, json};

use super::handle::Element;
use crate::driver::call::Call;
use crate::wire::Result;

impl Element {
    /// Waits for a match. Gives `{tag, text, box, index}` of the best one, or of `all`.
    pub async fn describe(&self, call: &Call, all: bool) -> Result<Vec<Value>> {
        self.frame.settle(call).await?;
        self.wait(call, "describe", json!({"all": all})).await
    }

    /// Waits for a match, and reads `what` of it: a key of the page scripts' `READS`.
    pub async fn read(&self, call: &Call, what: &str, attribute: &Value) -> Result<Value> {
        self.frame.settle(call).await?;
        self.wait(call, "readOnceThere", json!({"what": what, "attribute": attribute})).await
    }

    /// False if there is no such element.
    pub async fn is_visible(&self, call: &Call) -> Result<bool> {
        self.query(call, "isVisible", json!({})).await
    }

    pub async fn dispatch_event(&self, call: &Call, kind: &str, init: &Value) -> Result<()> {
        self.describe(call, false).await?;
        let args = json!({"locator": self.locator.to_json(), "type": kind, "init": init});
        self.frame.script_once(call, "dispatch", &args).await
    }
}
