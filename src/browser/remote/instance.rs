//! A remote browser as a session holds it.

use std::time::Duration;

use async_trait::async_trait;
use tokio::sync::oneshot;

use super::endpoint::Endpoint;
use super::open::{self, Attachment, Ownership, RELEASE_PATIENCE};
use crate::bidi::{self, Connection};
use crate::browser::instance::Instance;
use crate::paths::Paths;
use crate::wire::{Code, Error, Result};

pub struct Remote {
    endpoint: Endpoint,
    opening: oneshot::Receiver<Result<Attachment, String>>,
    attachment: Option<Attachment>,
}

impl Remote {
    /// Begins to connect. A request in a queue cannot be taken back, so a session that comes
    /// after we have stopped waiting is released at once.
    pub fn open(endpoint: Endpoint, paths: &Paths, patience: Duration) -> Self {
        let (opened, opening) = oneshot::channel();
        let (wanted, paths) = (endpoint.clone(), paths.clone());
        tokio::spawn(async move {
            if let Err(Ok(unwanted)) = opened.send(open::open(&wanted, &paths, patience).await) {
                unwanted.release().await;
            }
        });
        Self { endpoint, opening, attachment: None }
    }
}

#[async_trait]
impl Instance for Remote {
    /// The wait is bounded where it began.
    async fn connect(&mut self, _: Duration) -> Result<Connection> {
        let attachment = (&mut self.opening).await.map_err(|_| bidi::Error::Closed)?.map_err(|reason| {
            let address = &self.endpoint.address;
            Error::new(
                Code::LaunchFailed,
                format!("failed to connect to the remote browser at {address}: {reason}"),
            )
        })?;
        Ok(self.attachment.insert(attachment).bidi.clone())
    }

    fn is_borrowed(&self) -> bool {
        self.attachment.as_ref().is_none_or(|attachment| attachment.borrowed)
    }

    async fn ended(&self) -> String {
        match &self.attachment {
            Some(Attachment { bidi, ownership: Ownership::Hosted(hosted), .. }) => tokio::select! {
                () = bidi.closed() => {}
                () = hosted.keep_alive(self.endpoint.keepalive, bidi) => {}
            },
            Some(attachment) => attachment.bidi.closed().await,
            None => {}
        }
        format!("the remote browser at {} was lost", self.endpoint.address)
    }

    async fn close(mut self: Box<Self>, _: Duration) -> usize {
        if let Some(attachment) = self.attachment.take().or_else(|| self.opening.try_recv().ok()?.ok()) {
            let _ = tokio::time::timeout(RELEASE_PATIENCE, tokio::spawn(attachment.release())).await;
        }
        0
    }
}
