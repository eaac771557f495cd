//! Ends a command at its deadline or at its tab's crash, and finds out why it took so long.

use std::time::Duration;

use futures_util::FutureExt;

use super::call::Call;
use super::frame::Frame;
use crate::wire::{Code, Error, Result};

/// Waits inside the page end at the deadline and know best why; this is their time to say so.
const GRACE: Duration = Duration::from_millis(700);

impl Frame {
    /// Runs `work` under the call's deadline, and fails it if the tab's renderer dies.
    pub async fn guard<T>(&self, call: &Call, work: impl Future<Output = Result<T>>) -> Result<T> {
        // An earlier part of the command may have left its own explanation.
        call.take_timeout_error();
        let before = self.shared.model().tab(&self.tab_id).map_or(0, |tab| tab.crashes);
        let crashed =
            self.shared.wait_until(|model| model.tab(&self.tab_id).is_some_and(|tab| tab.crashes > before));
        tokio::select! {
            biased;
            () = crashed => Err(Error::new(
                Code::Crashed,
                "the page crashed during the command, which may or may not have taken effect; it is being loaded again",
            )),
            result = work => result,
            () = tokio::time::sleep_until(call.deadline + GRACE) => Err(self.explain_timeout(call).await),
        }
    }

    async fn explain_timeout(&self, call: &Call) -> Error {
        let expected = call.take_timeout_error().unwrap_or_else(|| call.timed_out(""));
        if let Some(advice) = self.unanswered_advice() {
            return Error::new(Code::Timeout, format!("{expected}: {advice}"));
        }
        let ping = self.shared.browser.ping();
        if self.responds().await {
            return expected;
        }
        if ping.now_or_never().is_none() {
            return call.timed_out(": the browser is not answering");
        }
        // Pages that opened one another share a thread.
        if let Some(index) = self.shared.model().tab_with_dialog() {
            return call.timed_out(format!(
                ": the page is not responding, and the dialog of page {index} may be why"
            ));
        }
        let advice = "`go`, `page close` and `stop` still work";
        call.timed_out(format!(": the page is not responding, as with a script in an endless loop; {advice}"))
    }

    /// What to tell the user if a navigation that has no answer yet is what holds the frame up.
    pub(super) fn unanswered_advice(&self) -> Option<String> {
        self.awaited_url().map(|url| format!("no answer yet from {url}; `go` gives it up"))
    }
}
