//! Gets a BiDi session at a remote end, and gives it back.

use std::time::Duration;

use tokio::time::timeout;

use super::additions::Additions;
use super::address::Address;
use super::endpoint::Endpoint;
use super::failure::{self, gist};
use super::relay::relay;
use super::webdriver::HostedSession;
use crate::bidi::protocol::session::{End, New, Status};
use crate::bidi::protocol::storage::GetCookies;
use crate::bidi::{self, Connection, Vendor, websocket};
use crate::paths::Paths;

/// How long the end of a session waits for the remote end. The request itself goes on.
pub const RELEASE_PATIENCE: Duration = Duration::from_secs(3);

/// How long that request may take.
const RELEASE_TIME: Duration = Duration::from_secs(10);

/// A BiDi session at a remote end.
pub struct Attachment {
    pub bidi: Connection,
    pub ownership: Ownership,
    /// The browser was there before us, with its owner's cookies and tabs.
    pub borrowed: bool,
}

/// Whose the WebDriver session is, which decides how we leave it.
pub enum Ownership {
    /// Ours, from a WebDriver server.
    Hosted(HostedSession),
    /// Ours, by `session.new`.
    Made,
    /// Someone else's.
    Joined(Additions),
}

pub async fn open(endpoint: &Endpoint, paths: &Paths, patience: Duration) -> Result<Attachment, String> {
    if endpoint.address.is_websocket() {
        return within(patience, join_or_make(endpoint)).await;
    }
    let (hosted, capabilities) = HostedSession::create(endpoint, paths).await?;
    let connected = async {
        let socket = capabilities.web_socket_url.as_str().and_then(|url| endpoint.address.referral(url));
        let socket = socket.ok_or("it offers no webSocketUrl, so it does not speak WebDriver BiDi")?;
        let of_socket = |reason| format!("its WebSocket at {socket} failed: {reason}");
        let (bidi, _) = dial(&socket).await.map_err(of_socket)?;
        bidi.identify().await.map_err(|error| of_socket(explain(error)))?;
        Ok(bidi)
    };
    match within(patience, connected).await {
        Ok(bidi) => Ok(Attachment { bidi, ownership: Ownership::Hosted(hosted), borrowed: false }),
        Err(reason) => {
            let _ = timeout(RELEASE_PATIENCE, tokio::spawn(hosted.release())).await;
            Err(reason)
        }
    }
}

async fn join_or_make(endpoint: &Endpoint) -> Result<Attachment, String> {
    let (bidi, additions) = dial(&endpoint.address).await?;
    let is_ready = bidi.send(Status {}).await.is_ok_and(|status| status.ready);
    if !is_ready && bidi.probe().await.is_ok() {
        bidi.identify().await.map_err(explain)?;
        return Ok(Attachment { bidi, ownership: Ownership::Joined(additions), borrowed: true });
    }
    match bidi.send(New { capabilities: endpoint.capabilities.clone() }).await {
        Ok(session) if session.session_id.is_some() => {}
        Ok(_) | Err(bidi::Error::Malformed { .. }) => return Err("its answer names no session".into()),
        Err(error) => return Err(explain(error)),
    }
    // A driver starts a browser for the session. Firefox, on its own port, is already running.
    let is_blank = |url: &str| url.is_empty() || url == "about:blank" || url == "data:,";
    let is_fresh = bidi.identify().await == Ok(Vendor::Chromedriver)
        && bidi.probe().await.is_ok_and(|tree| tree.contexts.iter().all(|tab| is_blank(&tab.url)))
        && bidi
            .send(GetCookies { filter: None, partition: None })
            .await
            .is_ok_and(|jar| jar.cookies.is_empty());
    Ok(Attachment { bidi, ownership: Ownership::Made, borrowed: !is_fresh })
}

async fn dial(address: &Address) -> Result<(Connection, Additions), String> {
    let link = websocket::connect(address.handshake()?).await.map_err(failure::of_socket)?;
    let (link, additions) = relay(link, address.clone());
    Ok((Connection::new(link, Vendor::Chromedriver), additions))
}

fn explain(error: bidi::Error) -> String {
    match error {
        bidi::Error::Closed => {
            "it closed the connection, or sent something that is not WebDriver BiDi".into()
        }
        error => gist(&error.to_string()),
    }
}

async fn within<T>(patience: Duration, work: impl Future<Output = Result<T, String>>) -> Result<T, String> {
    let late =
        |_| Err(format!("timeout after {} waiting for its answer", humantime::format_duration(patience)));
    timeout(patience, work).await.unwrap_or_else(late)
}

impl Attachment {
    pub async fn release(self) {
        match self.ownership {
            Ownership::Hosted(hosted) => {
                self.bidi.close();
                hosted.release().await;
            }
            Ownership::Made => drop(timeout(RELEASE_TIME, self.bidi.send(End {})).await),
            Ownership::Joined(additions) => {
                drop(timeout(RELEASE_TIME, additions.take_back(&self.bidi)).await)
            }
        }
        self.bidi.close();
    }
}
