//! `vibium serve`: a WebSocket on loopback, each connection of which is relayed to a browser that
//! it leases from the service.

use std::io::Write;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use serde_json::json;
use tokio::io::AsyncWriteExt;
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{sleep, timeout};
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::Message;

use super::serve_gate::Gate;
use crate::bidi::{self, websocket};
use crate::client::print;
use crate::paths::Paths;
use crate::upstream::{ServiceStream, Upstream};
use crate::wire::{Code, Error, Outcome, Request, Result};

/// A connection that has not said what it wants by then is dropped.
const HANDSHAKE: Duration = Duration::from_secs(10);

type Socket = WebSocketStream<TcpStream>;

/// Serves until it is interrupted. `request` says what browser each connection gets.
pub async fn run(paths: Paths, request: Request, port: u16, as_json: bool) -> Result<Outcome> {
    let unavailable = |reason: std::io::Error| {
        Error::new(
            Code::ServiceUnavailable,
            format!("cannot listen on port {port}: {reason}; choose another with --port"),
        )
    };
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(unavailable)?;
    let mut interrupted = std::pin::pin!(crate::runtime::interrupted()?);
    let gate = Arc::new(Gate::new().map_err(unavailable)?);
    let url = gate.url(listener.local_addr().map_err(unavailable)?);
    let greeting = if as_json { json!({"url": url}).to_string() } else { format!("Listening on {url}") };
    let _ = writeln!(std::io::stdout(), "{greeting}");
    let request = Request { stream: true, oneshot: false, ..request };
    loop {
        tokio::select! {
            accepted = listener.accept() => match accepted {
                Ok((stream, _)) => {
                    tokio::spawn(attend(stream, gate.clone(), paths.clone(), request.clone()));
                }
                // Out of descriptors, most likely, until a connection ends.
                Err(_) => sleep(Duration::from_millis(100)).await,
            },
            () = &mut interrupted => break,
        }
    }
    Ok(Outcome::text("Stopped."))
}

async fn attend(stream: TcpStream, gate: Arc<Gate>, paths: Paths, request: Request) -> Option<()> {
    stream.set_nodelay(true).ok()?;
    let check = gate.check(stream.peer_addr().ok()?, stream.local_addr().ok()?);
    let handshake = tokio_tungstenite::accept_hdr_async_with_config(stream, check, Some(websocket::config()));
    let mut socket = timeout(HANDSHAKE, handshake).await.ok()?.ok()?;
    let mut early = Vec::new();
    let hung_up = async {
        while let Some(command) = next_command(&mut socket).await {
            early.push(command);
        }
    };
    let leased = tokio::select! {
        leased = lease(paths, request) => leased,
        () = hung_up => return None,
    };
    match leased {
        Ok(service) => relay(socket, early, service).await,
        Err(error) => {
            print::fail(&error.message);
            // The answer to its first command is the one place where a client shows a reason.
            let first = if early.is_empty() { next_command(&mut socket).await? } else { early.remove(0) };
            let id = bidi::json::parse(first.as_bytes()).unwrap_or_default()["id"].as_u64();
            let refusal =
                json!({"type": "error", "id": id, "error": "session not created", "message": error.message});
            socket.send(Message::text(refusal.to_string())).await.ok()?;
            socket.close(None).await.ok()
        }
    }
}

/// The client's next message, as a line.
async fn next_command<E>(
    socket: &mut (impl StreamExt<Item = std::result::Result<Message, E>> + Unpin),
) -> Option<String> {
    loop {
        match socket.next().await?.ok()? {
            // In JSON a raw newline can only be space between tokens.
            Message::Text(text) => return Some(text.replace('\n', " ") + "\n"),
            // Not a command, and answered as such.
            Message::Binary(_) => return Some("\n".into()),
            _ => {}
        }
    }
}

/// A stream to a session of the connection's own.
async fn lease(paths: Paths, request: Request) -> Result<ServiceStream> {
    let (reply, client) = Upstream::new(paths).exchange(request).await?;
    reply.notices.iter().for_each(|notice| print::aside(&format!("Notice: {}", notice.message)));
    reply.into_result()?;
    ServiceStream::of(client)
}

/// Until either side ends.
async fn relay(socket: Socket, early: Vec<String>, service: ServiceStream) -> Option<()> {
    let (mut to_client, mut from_client) = socket.split();
    let ServiceStream { mut lines, writer: mut to_service } = service;
    let commands = async {
        to_service.write_all(early.concat().as_bytes()).await.ok()?;
        loop {
            to_service.write_all(next_command(&mut from_client).await?.as_bytes()).await.ok()?;
        }
    };
    let answers = async {
        while let Ok(Some(line)) = lines.next_line().await {
            to_client.send(Message::text(line)).await.ok()?;
        }
        to_client.close().await.ok()
    };
    tokio::select! {
        ended = commands => ended,
        ended = answers => ended,
    }
}
