//! Tells the client what a call waits for.

use rmcp::RoleServer;
use rmcp::model::ProgressNotificationParam;
use rmcp::service::RequestContext;
use tokio::sync::mpsc;

use crate::wire::Progress;

pub struct Reporter<'a> {
    context: &'a RequestContext<RoleServer>,
    count: f64,
}

impl<'a> Reporter<'a> {
    pub fn new(context: &'a RequestContext<RoleServer>) -> Self {
        Self { context, count: 0.0 }
    }

    /// Returns whether the client has asked to hear of the call's progress. If not, the message goes to its log.
    pub async fn report(&mut self, message: String) -> bool {
        let Some(token) = self.context.meta.get_progress_token() else {
            crate::client::print::aside(&message);
            return false;
        };
        self.count += 1.0;
        let notification = ProgressNotificationParam::new(token, self.count).with_message(message);
        self.context.peer.notify_progress(notification).await.is_ok()
    }

    /// Never returns.
    pub async fn pass_on<T>(mut self, mut told: mpsc::UnboundedReceiver<Progress>) -> T {
        while let Some(progress) = told.recv().await {
            if let Progress::Message(message) = progress {
                self.report(message).await;
            }
        }
        std::future::pending().await
    }
}
