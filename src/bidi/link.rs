//! The stream of messages between us and an endpoint, whatever carries it.

use serde_json::Value;
use tokio::sync::mpsc;

/// One end of a two-way stream of BiDi messages. Dropping it closes the stream for the other end.
#[derive(Debug)]
pub struct Link {
    pub tx: mpsc::UnboundedSender<Value>,
    pub rx: mpsc::UnboundedReceiver<Value>,
}

impl Link {
    pub fn pair() -> (Self, Self) {
        let (near_tx, far_rx) = mpsc::unbounded_channel();
        let (far_tx, near_rx) = mpsc::unbounded_channel();
        (Self { tx: near_tx, rx: near_rx }, Self { tx: far_tx, rx: far_rx })
    }
}
