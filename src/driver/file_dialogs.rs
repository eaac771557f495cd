//! The dialog in which a page asks for files, as an event.

use std::path::PathBuf;

use tokio::sync::mpsc;

use super::frame::Frame;
use crate::bidi::protocol::ids::SubscriptionId;
use crate::bidi::protocol::input::{FileDialog, SetFiles, SharedReference};
use crate::bidi::protocol::script::RemoteValue;
use crate::bidi::protocol::session::{Subscribe, Unsubscribe};
use crate::bidi::{Connection, EventData, Listening};
use crate::wire::Result;

/// While this lives, a page's request for files shows no dialog.
pub struct FileDialogs {
    bidi: Connection,
    /// `None` where the event is unknown.
    subscription: Option<SubscriptionId>,
    opened: mpsc::UnboundedReceiver<FileDialog>,
    _listening: Listening,
}

impl Frame {
    /// The dialogs of every tab of its workspace.
    pub async fn catch_file_dialogs(&self) -> FileDialogs {
        let (bidi, shared) = (self.shared.bidi().clone(), self.shared.clone());
        let (sender, opened) = mpsc::unbounded_channel();
        let listening = bidi.listen(move |event| {
            // Another session in the same browser may be uploading too.
            if let EventData::FileDialogOpened(dialog) = &event.data
                && shared.model().has(&dialog.context)
            {
                let _ = sender.send(dialog.clone());
            }
        });
        let subscribed = bidi.send(Subscribe { events: vec!["input.fileDialogOpened"] }).await;
        let subscription = subscribed.ok().map(|answer| answer.subscription);
        FileDialogs { bidi, subscription, opened, _listening: listening }
    }

    /// The paths under which the browser can read `files`.
    pub(super) async fn readable_paths(&self, files: &[PathBuf]) -> Result<Vec<PathBuf>> {
        self.shared.uploads.readable_paths(self.shared.bidi(), files).await
    }

    pub async fn set_files(&self, input: RemoteValue, files: Vec<PathBuf>) -> Result<()> {
        let files = self.readable_paths(&files).await?;
        let element = SharedReference { shared_id: input.shared_id };
        Ok(self.shared.bidi().send(SetFiles { context: self.id.clone(), element, files }).await.map(drop)?)
    }
}

impl FileDialogs {
    pub async fn next(&mut self) -> Option<FileDialog> {
        self.opened.recv().await
    }
}

impl Drop for FileDialogs {
    fn drop(&mut self) {
        if let Some(subscription) = self.subscription.take() {
            drop(self.bidi.whole().send(Unsubscribe { subscriptions: vec![subscription] }));
        }
    }
}
