//! Answers the dialog that holds up a tab.

use std::time::Duration;

use serde_json::Value;
use tokio::time::{timeout, timeout_at};

use super::call::Call;
use super::tab::Tab;
use crate::bidi::protocol::browsing_context::{HandleUserPrompt, PromptType};
use crate::model::Dialog;
use crate::wire::{Code, Error, Result};

/// How long the script behind a dialog gets to show what it makes of the answer.
const REACTION_TIME: Duration = Duration::from_millis(500);

impl Tab {
    /// Without `text`, a prompt is accepted with the answer that it proposes.
    pub async fn answer_dialog(&self, call: &Call, accept: bool, text: Option<&str>) -> Result<()> {
        let frame = self.main_frame();
        let dialog = frame.dialog_in(&self.shared.model()).cloned();
        let Dialog(prompt) = dialog.ok_or_else(|| self.no_dialog())?;
        // A dialog can outlive its frame.
        let context = if self.shared.model().has(&prompt.context) { prompt.context } else { self.id.clone() };
        let takes_text = accept && prompt.kind == PromptType::Prompt;
        let user_text = takes_text.then(|| text.map_or(prompt.default_value, String::from));
        self.shared.bidi().send(HandleUserPrompt { context, accept, user_text }).await?;
        // Once the page answers a script, its own has gone on: to a navigation, or to another dialog.
        let resumed = async {
            frame.dialog_answered().await;
            frame.script_once::<Value>(call, "url", &Value::Null).await
        };
        let _ = timeout(REACTION_TIME, resumed).await;
        let _ = timeout_at(call.deadline, frame.usable(call)).await;
        Ok(())
    }

    fn no_dialog(&self) -> Error {
        let elsewhere = self.shared.model().tab_with_dialog();
        let advice =
            elsewhere.map(|index| format!(", but page {index} has one; `page switch {index}` goes there"));
        let message = format!("no such alert: no dialog is open on this page{}", advice.unwrap_or_default());
        Error::new(Code::NoDialog, message)
    }
}
