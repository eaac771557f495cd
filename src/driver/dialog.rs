//! Answers the dialog that holds up a tab.

use std::time::Duration;

use serde_json::Value;
use tokio::time::{timeout, timeout_at};

use super::call::{Call, OnDialog};
use super::tab::Tab;
use crate::bidi::protocol::browsing_context::{HandleUserPrompt, Navigate, PromptType, Readiness};
use crate::model::Dialog;
use crate::wire::{Code, Error, Result};

/// How long the script behind a dialog gets to show what it makes of the answer.
const REACTION_TIME: Duration = Duration::from_millis(500);

/// How long the browser may take to cancel a dialog that it takes no answer to.
const CANCEL_TIME: Duration = Duration::from_secs(3);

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
        match self
            .shared
            .bidi()
            .send(HandleUserPrompt { context, accept, user_text })
            .await
            .map_err(Error::from)
        {
            Err(error) if error.code == Code::NoDialog && frame.refuse_if_dialog().is_err() => {
                if accept && prompt.kind != PromptType::Alert {
                    let message = "the browser can only dismiss a dialog that has displaced another";
                    return Err(Error::new(Code::Unsupported, message));
                }
                self.cancel_displacing_dialog(call).await?;
            }
            answer => drop(answer?),
        }
        // Once the page answers a script, its own has gone on: to a navigation, or to another dialog.
        let resumed = async {
            frame.dialog_answered().await;
            frame.script_once::<Value>(call, "url", &Value::Null).await
        };
        let _ = timeout(REACTION_TIME, resumed).await;
        let _ = timeout_at(call.deadline, frame.usable(call)).await;
        Ok(())
    }

    /// When frames of two sites open dialogs, Chrome closes the first and takes no answer to the second.
    /// It cancels that one when the tab navigates, even within its document.
    async fn cancel_displacing_dialog(&self, call: &Call) -> Result<()> {
        let main = self.main_frame();
        if main.responds().await {
            let mut patient = call.clone();
            patient.on_dialog = OnDialog::Wait;
            main.script_once::<()>(&patient, "renewHistoryEntry", &Value::Null).await?;
        } else {
            let url = main.known_url();
            let url = if url.contains('#') { url } else { url + "#" };
            drop(self.shared.bidi().send(Navigate { context: self.id.clone(), url, wait: Readiness::None }));
        }
        timeout(CANCEL_TIME, main.dialog_answered()).await.map_err(|_| {
            Error::new(
                Code::Unsupported,
                "the browser takes no answer to this dialog; `reload` or `go` frees the page",
            )
        })
    }

    /// Whether it shows yet another dialog, so that answering would not free it for a navigation.
    pub fn keeps_opening_dialogs(&self) -> bool {
        self.shared.model().tab(&self.id).is_some_and(|tab| {
            tab.closed_dialogs > 0
                && tab.dialogs.last().is_some_and(|it| it.0.kind != PromptType::BeforeUnload)
        })
    }

    fn no_dialog(&self) -> Error {
        let elsewhere = self.shared.model().tab_with_dialog();
        let advice =
            elsewhere.map(|index| format!(", but page {index} has one; `page switch {index}` goes there"));
        let message = format!("no such alert: no dialog is open on this page{}", advice.unwrap_or_default());
        Error::new(Code::NoDialog, message)
    }
}
