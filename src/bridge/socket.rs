//! One DevTools WebSocket for any number of bridges, each with tabs of its own. A DevTools session is the bridge's that
//! has sent to it; what concerns the browser as a whole goes to all of them, and each knows its own replies.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use futures_util::{SinkExt, StreamExt};
use serde::Deserialize;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::sync::mpsc;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::{Message, Utf8Bytes};
use tokio_util::sync::CancellationToken;

use super::attached::store::HeldTabs;
use super::cdp::command::Command;
use super::cdp::connection::Cdp;
use super::cdp::event::decode_json;
use super::cdp::target::DetachFromTarget;
use super::event_loop::{self, Windows};
use super::ids::SessionId;
use super::state::Bridge;
use crate::bidi::{Link, Presence};
use crate::blocking;
use crate::sync::Locked;

const PIPE_CAPACITY: usize = 256 << 10;

type Inbox = mpsc::UnboundedSender<Utf8Bytes>;

/// Clones share the connection.
#[derive(Clone)]
pub struct SharedSocket {
    to_browser: mpsc::UnboundedSender<Utf8Bytes>,
    routes: Arc<Mutex<Routes>>,
    closed: CancellationToken,
}

#[derive(Default)]
struct Routes {
    bridges: Vec<Inbox>,
    by_session: HashMap<SessionId, Inbox>,
    held_tabs: HeldTabs,
}

/// As much of a message as tells where it goes.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Header {
    method: String,
    session_id: SessionId,
    params: Subject,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Subject {
    /// The session that an event of the `Target` domain is about. Other domains have numbers of this name.
    session_id: serde_json::Value,
}

async fn header_of(message: &Utf8Bytes) -> Header {
    let message = message.clone();
    blocking::if_large(message.len(), move || decode_json(message.as_bytes()).unwrap_or_default()).await
}

impl SharedSocket {
    pub fn new<S: AsyncRead + AsyncWrite + Unpin + Send + 'static>(socket: WebSocketStream<S>) -> Self {
        let (to_browser, mut outgoing) = mpsc::unbounded_channel();
        let shared = Self { to_browser, routes: Arc::default(), closed: CancellationToken::new() };
        let (routes, closed) = (shared.routes.clone(), shared.closed.clone());
        tokio::spawn(async move {
            let (mut sink, mut stream) = socket.split();
            let write = async {
                while let Some(text) = outgoing.recv().await
                    && sink.send(Message::Text(text)).await.is_ok()
                {}
            };
            let read = async {
                while let Some(Ok(message)) = stream.next().await {
                    if let Message::Text(text) = message {
                        let header = header_of(&text).await;
                        routes.locked().deliver(header, text);
                    }
                }
            };
            tokio::select! {
                () = write => {}
                () = read => {}
                () = closed.cancelled() => {}
            }
            closed.cancel();
        });
        shared
    }

    /// Starts another bridge, which has no tab yet. Dropping the link lets go of its tabs.
    pub fn bridge(&self, display: Option<String>) -> Link {
        let (near, Link { tx, rx }) = Link::pair();
        let (bridge_end, own_end) = tokio::io::duplex(PIPE_CAPACITY);
        let (from_chrome, to_chrome) = tokio::io::split(bridge_end);
        let (inbox, incoming) = mpsc::unbounded_channel();
        let mut routes = self.routes.locked();
        routes.bridges.push(inbox.clone());
        let bridge = Bridge::new(Cdp::new(to_chrome), tx, Presence::Attached, routes.held_tabs.sibling());
        let (no_orders, windows) = (mpsc::unbounded_channel().1, Windows { has_first_tab: false, display });
        tokio::spawn(event_loop::run(bridge, from_chrome, rx, no_orders, windows, None));
        tokio::spawn(self.clone().carry(own_end, inbox, incoming));
        near
    }

    /// Carries one bridge's messages both ways, until it or the connection ends.
    async fn carry(
        self,
        pipe: tokio::io::DuplexStream,
        inbox: Inbox,
        mut incoming: mpsc::UnboundedReceiver<Utf8Bytes>,
    ) {
        let (from_bridge, mut to_bridge) = tokio::io::split(pipe);
        let mut commands = BufReader::new(from_bridge).split(0);
        let send = async {
            loop {
                let command = Utf8Bytes::try_from(commands.next_segment().await.ok()??).ok()?;
                let session = header_of(&command).await.session_id;
                if !session.is_browser() {
                    self.routes.locked().by_session.insert(session, inbox.clone());
                }
                self.to_browser.send(command).ok()?;
            }
        };
        let receive = async {
            loop {
                to_bridge.write_all(incoming.recv().await?.as_bytes()).await.ok()?;
                to_bridge.write_all(b"\0").await.ok()?;
            }
        };
        let _: Option<()> = tokio::select! {
            ended = send => ended,
            ended = receive => ended,
            () = self.closed() => None,
        };
        let mut routes = self.routes.locked();
        routes.bridges.retain(|each| !each.same_channel(&inbox));
        // That takes our scripts, overrides and intercepts out of the tabs. No bridge waits for the id 0.
        for (session_id, _) in routes.by_session.extract_if(|_, owner| owner.same_channel(&inbox)) {
            let command = DetachFromTarget { session_id };
            let detach = json!({"id": 0, "method": command.method(), "params": command});
            let _ = self.to_browser.send(detach.to_string().into());
        }
    }

    /// The browser then detaches from every tab.
    pub fn close(&self) {
        self.closed.cancel();
    }

    pub fn is_closed(&self) -> bool {
        self.closed.is_cancelled()
    }

    pub async fn closed(&self) {
        self.closed.cancelled().await;
    }
}

impl Routes {
    fn deliver(&mut self, header: Header, message: Utf8Bytes) {
        if header.session_id.is_browser() {
            self.bridges.iter().for_each(|inbox| _ = inbox.send(message.clone()));
        } else if let Some(inbox) = self.by_session.get(&header.session_id) {
            let _ = inbox.send(message);
        }
        if header.method == "Target.detachedFromTarget"
            && let Ok(session) = SessionId::deserialize(header.params.session_id)
        {
            self.by_session.remove(&session);
        }
    }
}
