//! Carries one page's messages to the service and back, and finds the service again when it has restarted.

use std::time::Duration;

use futures_util::stream::{SplitSink, SplitStream};
use futures_util::{SinkExt, StreamExt};
use hyper::upgrade::Upgraded;
use hyper_util::rt::TokioIo;
use serde_json::json;
use tokio::io::AsyncWriteExt;
use tokio::sync::{Mutex, mpsc, watch};
use tokio::time::{sleep, timeout};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;
use tokio_tungstenite::tungstenite::protocol::Role;
use tokio_util::io::InspectReader;
use tokio_util::sync::CancellationToken;

use crate::bidi::websocket;
use crate::paths::Paths;
use crate::upstream::{self, ServiceStream};
use crate::wire::Request;

const RECONNECT_PAUSE: Duration = Duration::from_millis(300);

/// A page that sends nothing for this long, not even a pong, has gone, as behind a tunnel that broke, and must not keep a browser.
const SILENCE_LIMIT: Duration = Duration::from_secs(20);
const PING_INTERVAL: Duration = Duration::from_secs(5);

/// How long what a page said last, such as "Done" just before it was closed, may take to reach the service.
const LAST_WORDS_TIME: Duration = Duration::from_secs(1);

type OnRead = Box<dyn FnMut(&[u8]) + Send>;
type Socket = WebSocketStream<InspectReader<TokioIo<Upgraded>, OnRead>>;
type ToPage = Mutex<SplitSink<Socket, Message>>;

/// Until the page goes or the view is `closed`.
pub async fn run(page: TokioIo<Upgraded>, paths: &Paths, request: &Request, closed: &CancellationToken) {
    // Any byte is a sign of life: a file may take minutes to come, and the pongs wait behind it.
    let (sign, signs_of_life) = watch::channel(());
    let page = InspectReader::new(page, Box::new(move |_: &[u8]| sign.send_replace(())) as OnRead);
    let socket = Socket::from_raw_socket(page, Role::Server, Some(websocket::config())).await;
    let (to_page, from_page) = socket.split();
    let (to_page, (sender, mut lines)) = (Mutex::new(to_page), mpsc::channel(16));
    let ping = async {
        while to_page.lock().await.send(Message::Ping(Default::default())).await.is_ok() {
            sleep(PING_INTERVAL).await;
        }
        std::future::pending().await
    };
    let page_gone = async {
        read_page(from_page, signs_of_life, sender).await;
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

async fn read_page(
    mut from_page: SplitStream<Socket>,
    mut signs_of_life: watch::Receiver<()>,
    lines: mpsc::Sender<String>,
) -> Option<()> {
    loop {
        let silence = async { while timeout(SILENCE_LIMIT, signs_of_life.changed()).await.is_ok() {} };
        let message = tokio::select! {
            message = from_page.next() => message?.ok()?,
            () = silence => return None,
        };
        if let Message::Text(text) = message {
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
