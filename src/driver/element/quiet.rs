//! Waits until a page has finished reacting to an action.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;
use tokio::time::{Instant, timeout_at};

use crate::driver::call::Call;
use crate::driver::frame::Frame;
use crate::wire::{NoticeKind, Result};

/// A page that animates or polls never comes to rest.
const PATIENCE: Duration = Duration::from_secs(3);

/// A background tab's timers run late, so its answer is waited for this much longer.
const LATENESS: Duration = Duration::from_millis(1200);

impl Frame {
    /// How many requests its tab has started so far.
    pub fn requests_started(&self) -> u64 {
        self.shared.model().tab(&self.tab_id).map_or(0, |tab| tab.requests)
    }

    /// Waits until the document has stopped changing, and the requests that its tab started after the
    /// first `earlier` have been answered. Gives up with a notice.
    pub async fn wait_until_quiet(&self, call: &Call, earlier: u64) -> Result<()> {
        self.settle(call).await?;
        let deadline = Instant::now() + PATIENCE.min(call.remaining() / 2);
        while Instant::now() < deadline {
            let started = self.requests_started();
            let was_waiting = self.awaits_answer(started.saturating_sub(earlier));
            let wait = deadline.saturating_duration_since(Instant::now()).as_millis();
            let looks = self.subtree().into_iter().filter(Self::is_scriptable).map(async |frame| {
                let args = json!({"wait": wait, "isMain": frame.id == self.id});
                // A frame that has gone, or fails, has nothing more to show.
                frame.script(call, "quiet", args).await.unwrap_or(true)
            });
            let answers = timeout_at(deadline + LATENESS, join_all(looks)).await;
            self.refuse_if_dialog()?;
            let is_still = answers.is_ok_and(|answers| !answers.contains(&false));
            if is_still && !was_waiting && self.requests_started() == started {
                return Ok(());
            }
            self.settle(call).await?;
        }
        call.notify(
            NoticeKind::Truncated,
            "the page is still changing or loading; `snapshot` shows it later",
        );
        Ok(())
    }

    /// Whether any of the `latest` requests of its tab has had no answer yet.
    fn awaits_answer(&self, latest: u64) -> bool {
        let frames = self.shared.model().subtree(&self.tab_id);
        self.shared.log.views(|views| {
            let own = views.requests.latest.entries.iter().rev().filter(|request| request.is_from(&frames));
            own.take(latest as usize).any(|request| request.is_unanswered())
        })
    }
}
