//! Ends the first challenge to a script's request or a subresource, which comes before any request is held.

use std::sync::atomic::Ordering;

use super::control::Network;
use crate::driver::{Frame, Workspace, is_blur};
use crate::events::Next;
use crate::model::SessionEvent;
use crate::model::urls::brief;
use crate::wire::{Notice, NoticeKind, Result};

impl Network {
    /// Never returns.
    pub(super) async fn end_unheld_challenges(&self, workspace: &Workspace) {
        let blurs = workspace
            .log()
            .cursor(|event| matches!(event, SessionEvent::Protocol { event, .. } if is_blur(event)));
        loop {
            blurs.ready().await;
            if let Some(Next::Entry(entry)) = blurs.try_next()
                && let SessionEvent::Protocol { event, .. } = &entry.event
                && let Some(Ok(frame)) = event.context().map(|id| workspace.frame(id))
            {
                let _ = self.end_challenge(workspace, &frame).await;
            }
        }
    }

    async fn end_challenge(&self, workspace: &Workspace, blurred: &Frame) -> Result<()> {
        let tab = blurred.tab();
        // The browser does not say which request it was. The newest is the likeliest.
        let newest_unanswered = || {
            let frames = workspace.model().subtree(tab.id());
            workspace.log().views(|views| {
                let requests = &views.requests.latest.entries;
                requests.iter().rfind(|request| request.is_unanswered() && request.is_from(&frames)).cloned()
            })
        };
        let is_current = tab.id() == workspace.current_tab().id();
        if !is_current || newest_unanswered().is_none() || !blurred.is_behind_prompt().await? {
            return Ok(());
        }
        let Some(request) = newest_unanswered() else { return Ok(()) };
        self.shared.was_challenged.store(true, Ordering::Relaxed);
        workspace.update_interception().await?;
        let message = format!(
            "a server asks for HTTP authentication, probably for {}, so the page's open requests were stopped; \
             `auth USER PASSWORD --origin ORIGIN` answers it",
            brief(&request.url)
        );
        workspace.log().append(SessionEvent::PageNotice(Notice::new(NoticeKind::Authentication, message)));
        tab.main_frame().stop_loading().await
    }
}
