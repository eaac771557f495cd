//! Opens a browser's DevTools WebSocket.

use std::io::ErrorKind;
use std::time::Duration;

use serde::Deserialize;
use tokio::time::{Instant, timeout};
use tokio_tungstenite::tungstenite;
use ureq::http::StatusCode;

use super::target::closed_port_advice;
use crate::bidi::websocket;
use crate::blocking;
use crate::bridge::SharedSocket;
use crate::browser::remote::address::Address;
use crate::browser::remote::failure;

const LOOK_UP_TIME: Duration = Duration::from_secs(10);
/// The handshake is silent until the owner has answered the browser's question.
const CONSENT_TIME: Duration = Duration::from_secs(300);
/// Only a person takes this long over a handshake on this machine.
const HUMAN_DELAY: Duration = Duration::from_millis(500);
const MAX_ANSWER: u64 = 1 << 20;

#[derive(Clone)]
pub struct Dialled {
    pub socket: SharedSocket,
    /// The browser asks its owner before each connection.
    pub asks_consent: bool,
}

/// `path` is that of the WebSocket below an HTTP address, if the browser has written it down.
pub async fn dial(address: &Address, path: Option<&str>) -> Result<Dialled, String> {
    let (mut socket_address, mut asks_consent) = (address.clone(), false);
    if !address.is_websocket() {
        let asked = address.clone();
        let named = blocking::run(move || look_up(&asked)).await?;
        // A browser that asks for consent answers nothing over HTTP.
        asks_consent = named.is_none() && address.is_loopback();
        let segments = path.unwrap_or("/devtools/browser").split('/').skip(1);
        socket_address = named.unwrap_or_else(|| address.below(segments).as_websocket());
    }
    let started = Instant::now();
    let handshake = timeout(CONSENT_TIME, websocket::dial(socket_address.handshake()?)).await;
    asks_consent |= address.is_loopback() && started.elapsed() > HUMAN_DELAY;
    match handshake.map_err(|_| "it did not let us in within five minutes")? {
        Ok(socket) => Ok(Dialled { socket: SharedSocket::new(socket), asks_consent }),
        Err(tungstenite::Error::Http(answer)) if asks_consent && answer.status() == StatusCode::FORBIDDEN => {
            Err("remote debugging was not allowed; try again, and click Allow when the browser asks".into())
        }
        Err(tungstenite::Error::Io(reason)) if is_closed_port(address, &reason) => Err(closed_port_advice()),
        Err(error) => Err(failure::of_socket(error)),
    }
}

fn is_closed_port(address: &Address, reason: &std::io::Error) -> bool {
    address.is_loopback() && reason.kind() == ErrorKind::ConnectionRefused
}

/// The WebSocket that the browser names, or `None` if it does not tell. No proxy and no redirect gets to see the keys.
fn look_up(address: &Address) -> Result<Option<Address>, String> {
    #[derive(Deserialize)]
    struct Version {
        #[serde(rename = "webSocketDebuggerUrl")]
        socket: String,
    }
    let client = crate::http::client().proxy(None).max_redirects(0).timeout_global(Some(LOOK_UP_TIME));
    let mut request = client.build().new_agent().get(address.below(["json", "version"]).secret_url());
    request.headers_mut().into_iter().for_each(|headers| headers.extend(address.secret_headers()));
    let explain = |error| match error {
        ureq::Error::Io(reason) if is_closed_port(address, &reason) => closed_port_advice(),
        error => address.redact(&crate::http::reason(&error)),
    };
    let mut answer = request.call().map_err(explain)?;
    match answer.status() {
        StatusCode::NOT_FOUND => return Ok(None),
        status if !status.is_success() => return Err(failure::refusal(status)),
        _ => {}
    }
    let body = answer.body_mut().with_config().limit(MAX_ANSWER).read_to_vec().map_err(explain)?;
    let named =
        serde_json::from_slice(&body).ok().and_then(|version: Version| address.referral(&version.socket));
    named.map(Some).ok_or_else(|| "it is no DevTools endpoint".into())
}
