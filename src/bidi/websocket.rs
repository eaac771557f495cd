//! Carries BiDi messages over a WebSocket.

use futures_util::{SinkExt, StreamExt};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::client::IntoClientRequest;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;
use tokio_tungstenite::tungstenite::{self, Message};

use super::json;
use super::link::Link;
use crate::blocking;

/// A full-page screenshot arrives as one frame, far above tungstenite's default limit.
const MAX_MESSAGE: usize = 512 << 20;

pub fn config() -> WebSocketConfig {
    WebSocketConfig::default()
        .read_buffer_size(32 << 10)
        .max_message_size(Some(MAX_MESSAGE))
        .max_frame_size(Some(MAX_MESSAGE))
}

pub type Socket = WebSocketStream<tokio_tungstenite::MaybeTlsStream<tokio::net::TcpStream>>;

/// Connects directly: proxy variables are for the browser's traffic, not for ours.
pub async fn dial(request: impl IntoClientRequest + Unpin) -> Result<Socket, tungstenite::Error> {
    let disable_nagle = true;
    Ok(tokio_tungstenite::connect_async_with_config(request, Some(config()), disable_nagle).await?.0)
}

pub async fn connect(request: impl IntoClientRequest + Unpin) -> Result<Link, tungstenite::Error> {
    dial(request).await.map(carry)
}

/// The link ends when the socket does, or when the peer sends something that is not JSON.
pub fn carry<S: AsyncRead + AsyncWrite + Unpin + Send + 'static>(socket: WebSocketStream<S>) -> Link {
    let (near, Link { tx, mut rx }) = Link::pair();
    let (mut sink, mut stream) = socket.split();
    let write = async move {
        while let Some(message) = rx.recv().await {
            let text = blocking::if_large(json::weight(&message), move || message.to_string()).await;
            if sink.send(Message::text(text)).await.is_err() {
                return;
            }
        }
        let _ = sink.close().await;
    };
    let read = async move {
        while let Some(Ok(message)) = stream.next().await {
            let Message::Text(text) = message else { continue };
            if !json::parse_aside(text).await.is_ok_and(|message| tx.send(message).is_ok()) {
                return;
            }
        }
    };
    tokio::spawn(async move {
        tokio::select! {
            () = write => {}
            () = read => {}
        }
    });
    near
}
