//! Reaches the clipboard with the keys for copy and paste, in a blank tab of its own. That needs no
//! permission and no secure origin, and no page gets to see the text.

use tokio::time::timeout_at;

use super::call::Call;
use super::element::Keys;
use super::tab::Tab;
use super::workspace::Workspace;
use crate::bidi::protocol::input::PerformActions;
use crate::bidi::protocol::script::LocalValue;
use crate::injected::CLIPBOARD;
use crate::wire::{Code, Error, Result};

impl Workspace {
    /// Puts `text` on the clipboard if there is one, and gives the text that the clipboard then holds.
    pub async fn use_clipboard(&self, call: &Call, text: Option<String>) -> Result<String> {
        self.require_own_clipboard()?;
        let (workspace, deadline, timed_out) = (self.clone(), call.deadline, call.timed_out(""));
        // A task of its own closes the tab even if the command is cancelled.
        let used = tokio::spawn(async move {
            let tab = workspace.user_context().open_tab().await?;
            let held = timeout_at(deadline, copy_and_paste(&tab, text)).await;
            tab.close().await?;
            workspace.current_tab().reveal().await?;
            held.map_err(|_| timed_out)?
        });
        used.await.map_err(|error| Error::new(Code::Internal, error.to_string()))?
    }

    /// A browser has one clipboard for all its user contexts.
    fn require_own_clipboard(&self) -> Result<()> {
        let message = if self.browser().is_attached() {
            "this session only attached to its browser, so the clipboard is left to its owner"
        } else if self.shared.scope.user_context().is_some() {
            "light sessions share their browser's clipboard; use a session that is not light"
        } else {
            return Ok(());
        };
        Err(Error::new(Code::Unsupported, message))
    }
}

async fn copy_and_paste(tab: &Tab, text: Option<String>) -> Result<String> {
    let frame = tab.main_frame();
    let keys =
        Keys::parse(if text.is_some() { "ControlOrMeta+c ControlOrMeta+v" } else { "ControlOrMeta+v" })?;
    frame.call_function(CLIPBOARD, vec![LocalValue::String(text.unwrap_or_default())]).await?;
    tab.shared.bidi().send(PerformActions { context: tab.id.clone(), actions: vec![keys.source()] }).await?;
    Ok(frame.call_function(CLIPBOARD, Vec::new()).await?.into_string().unwrap_or_default())
}
