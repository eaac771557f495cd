//! Carries one page's messages to the service and back, and finds the service again when it has restarted.

use std::time::Duration;

use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use serde_json::json;
use tokio::io::AsyncWriteExt;
use tokio::sync::{Mutex, mpsc};
use tokio::time::{sleep, timeout};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_util::sync::CancellationToken;

use crate::paths::Paths;
use crate::upstream::{self, ServiceStream};
use crate::wire::Request;

const RECONNECT_PAUSE: Duration = Duration::from_millis(300);

/// A page that answers no ping for this long has gone, as behind a tunnel that broke, and must not keep a browser.
const SILENCE_LIMIT: Duration = Duration::from_secs(20);
const PING_INTERVAL: Duration = Duration::from_secs(5);

/// How long what a page said last, such as "Done" just before it was closed, may take to reach the service.
const LAST_WORDS_TIME: Duration = Duration::from_secs(1);

type Socket = WebSocketStream<TokioIo<Upgraded>>;
type ToPage = Mutex<SplitSink<Socket, Message>>;

/// Until the page goes or the view is `closed`.
pub async fn run(socket: Socket, paths: &Paths, request: &Request, closed: &CancellationToken) {
    let (to_page, from_page) = socket.split();
    let (to_page, (sender, mut lines)) = (Mutex::new(to_page), mpsc::channel(16));
    let ping = async {
        while to_page.lock().await.send(Message::Ping(Default::default())).await.is_ok() {
            sleep(PING_INTERVAL).await;
        }
        std::future::pending().await
    };
    let page_gone = async {
        read_page(from_page, sender).await;
        sleep(LAST_WORDS_TIME).await;
    };
    tokio::select! {
        () = page_gone => {}
        _ = follow_service(paths, request, &mut lines, &to_page) => {}
        never = ping => never,
        () = closed.cancelled() => {}
    }
    if closed.is_cancelled() {
        send(&to_page, json!({"type": "closed"}).to_string()).await;
        let _ = to_page.lock().await.close().await;
    }
}

async fn send(to_page: &ToPage, text: String) -> Option<()> {
    to_page.lock().await.send(Message::text(text)).await.ok()
}

async fn read_page(mut from_page: SplitStream<Socket>, lines: mpsc::Sender<String>) -> Option<()> {
    loop {
        if let Message::Text(text) = timeout(SILENCE_LIMIT, from_page.next()).await.ok()??.ok()? {
            // In JSON a raw newline can only be space between tokens.
            lines.send(text.replace('\n', " ") + "\n").await.ok()?;
        }
    }
}

/// It never starts a service: watching changes nothing.
async fn follow_service(
    paths: &Paths,
    request: &Request,
    lines: &mut mpsc::Receiver<String>,
    to_page: &ToPage,
) -> Option<()> {
    let mut last_word = None;
    loop {
        let word = match upstream::stream_if_running(paths.clone(), request.clone()).await {
            Ok(Some(service)) => {
                carry(service, lines, to_page).await;
                last_word = None;
                json!({"type": "unavailable"})
            }
            Ok(None) => json!({"type": "unavailable"}),
            Err(error) => json!({"type": "unavailable", "reason": error.message}),
        };
        if last_word.replace(word.clone()).as_ref() != Some(&word) {
            send(to_page, word.to_string()).await?;
        }
        // What the page says meanwhile was meant for a service that has gone.
        timeout(RECONNECT_PAUSE, async { while lines.recv().await.is_some() {} }).await.err()?;
    }
}

async fn carry(
    mut service: ServiceStream,
    lines: &mut mpsc::Receiver<String>,
    to_page: &ToPage,
) -> Option<()> {
    let up = async {
        loop {
            service.writer.write_all(lines.recv().await?.as_bytes()).await.ok()?;
        }
    };
    let down = async {
        loop {
            send(to_page, service.lines.next_line().await.ok()??).await;
        }
    };
    tokio::select! {
        ended = up => ended,
        ended = down => ended,
    }
}
