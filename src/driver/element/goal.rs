//! What `--until`, `--until-text` and `--until-url` ask to follow an action.

use serde_json::json;
use tokio::time::{Instant, timeout_at};

use super::locator::Locator;
use crate::command::Until;
use crate::driver::call::Call;
use crate::driver::frame::Frame;
use crate::model::urls::{self, brief};
use crate::wire::Result;

pub struct Goal<'a> {
    call: &'a Call,
    frame: &'a Frame,
    element: Option<Locator>,
    text: Option<&'a str>,
    url: Option<&'a str>,
}

impl<'a> Goal<'a> {
    pub async fn new(call: &'a Call, frame: &'a Frame, until: &'a Until) -> Result<Self> {
        let element = until.until.as_deref().map(|selector| frame.locator(selector)).transpose()?;
        if let Some(element) = &element {
            // A mistake in the selector has to show before the action, not after it.
            frame.element(element.clone()).script::<usize>(call, "count", json!({})).await?;
        }
        Ok(Self { call, frame, element, text: until.until_text.as_deref(), url: until.until_url.as_deref() })
    }

    pub fn is_set(&self) -> bool {
        self.element.is_some() || self.text.is_some() || self.url.is_some()
    }

    pub async fn holds_now(&self) -> Result<bool> {
        Ok(self.is_set() && self.unmet(Instant::now()).await?.is_none())
    }

    /// The first part that does not hold by `deadline`, in words.
    pub async fn unmet(&self, deadline: Instant) -> Result<Option<String>> {
        let call = self.call;
        // The action may have closed its popup or its frame.
        let own = [self.frame.clone(), self.frame.tab().main_frame()].into_iter().find(Frame::exists);
        let frame = own.unwrap_or_else(|| Frame::current(&self.frame.shared));
        if let Some(pattern) = self.url {
            let lineage = frame.lineage();
            let matched = frame
                .shared
                .wait_until(|model| lineage.iter().any(|it| urls::matches(model.url(&it.id), pattern)));
            match timeout_at(deadline, frame.unless_dialog(call, matched)).await {
                Ok(matched) => matched?,
                Err(_) => {
                    return Ok(Some(format!(
                        "URL matching '{pattern}' (it is {})",
                        brief(&frame.known_url())
                    )));
                }
            }
            frame.settle(call).await?;
        }
        if let Some(text) = self.text
            && !frame.shows_text_by(call, text, deadline).await?
        {
            return Ok(Some(format!("text {text:?} to appear")));
        }
        if let Some(element) = &self.element
            && !frame
                .poll_subtree(call, element, "waitState", json!({"state": "visible", "any": true}), deadline)
                .await?
        {
            return Ok(Some(format!("'{element}' to appear")));
        }
        Ok(None)
    }
}
