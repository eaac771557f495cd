//! Serves the page and its WebSocket on loopback.

use std::convert::Infallible;
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::header::{
    CONNECTION, CONTENT_TYPE, HeaderValue, SEC_WEBSOCKET_ACCEPT, SEC_WEBSOCKET_KEY, UPGRADE,
};
use hyper::server::conn::http1;
use hyper::{Method, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{sleep, timeout};
use tokio_tungstenite::tungstenite::handshake::derive_accept_key;
use tokio_util::sync::CancellationToken;
use tokio_util::task::{AbortOnDropHandle, TaskTracker};

use super::{gate, relay};
use crate::paths::Paths;
use crate::token::Token;
use crate::wire::{Code, Error, LaunchRequest, PROTOCOL, Request, Result};
use crate::{blocking, os};

macro_rules! assets {
    ($($name:literal),+) => {
        &[$(($name, include_str!(concat!("page/", $name)))),+]
    };
}

const ASSETS: &[(&str, &str)] = assets![
    "index.html",
    "icon.svg",
    "style.css",
    "main.js",
    "link.js",
    "dom.js",
    "picture.js",
    "tiles.js",
    "asks.js",
    "stage.js",
    "controls.js",
    "prompts.js",
    "timeline.js"
];

const HEADERS: [(&str, &str); 6] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; base-uri 'none'; \
         form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
    ),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    ("cache-control", "no-store"),
];

/// A connection that has not had its answer by then is dropped.
const REQUEST_TIME: Duration = Duration::from_secs(10);

/// How long the pages get to hear that the view has closed.
const CLOSE_TIME: Duration = Duration::from_secs(1);

/// Its port is open until it is closed or dropped.
pub struct View {
    port: u16,
    shared: Arc<Shared>,
    _accepting: AbortOnDropHandle<()>,
}

struct Shared {
    paths: Paths,
    /// Asks the service for a viewer's stream.
    request: Request,
    token: Token,
    closed: CancellationToken,
    relays: TaskTracker,
}

impl View {
    /// A session that a person wakes gets the environment of `request`.
    pub async fn start(paths: Paths, request: &Request, port: u16) -> Result<Self> {
        let unavailable =
            |reason| Error::new(Code::ServiceUnavailable, format!("cannot listen on port {port}: {reason}"));
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(unavailable)?;
        let request = Request {
            protocol: PROTOCOL,
            command: "watch".into(),
            session: "default".into(),
            stream: true,
            launch: LaunchRequest { env: request.launch.env.clone(), ..LaunchRequest::default() },
            ..Request::default()
        };
        let (token, port) =
            (Token::new().map_err(unavailable)?, listener.local_addr().map_err(unavailable)?.port());
        let shared = Arc::new(Shared {
            paths,
            request,
            token,
            closed: CancellationToken::new(),
            relays: TaskTracker::new(),
        });
        Ok(Self {
            port,
            _accepting: AbortOnDropHandle::new(tokio::spawn(accept(listener, shared.clone()))),
            shared,
        })
    }

    /// The address that opens on `session`, or on all of them.
    pub fn url(&self, session: Option<&str>) -> String {
        let fragment = session.map(|name| format!("#{name}")).unwrap_or_default();
        format!("http://127.0.0.1:{}/{}/{fragment}", self.port, self.shared.token)
    }

    /// Unlike dropping it, this waits until its pages have been told.
    pub async fn close(self) {
        let relays = self.shared.relays.clone();
        drop(self);
        relays.close();
        let _ = timeout(CLOSE_TIME, relays.wait()).await;
    }
}

impl Drop for View {
    fn drop(&mut self) {
        self.shared.closed.cancel();
    }
}

async fn accept(listener: TcpListener, shared: Arc<Shared>) {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => drop(tokio::spawn(timeout(REQUEST_TIME, serve(stream, shared.clone())))),
            // Out of descriptors, most likely, until a connection ends.
            Err(_) => sleep(Duration::from_millis(100)).await,
        }
    }
}

async fn serve(stream: TcpStream, shared: Arc<Shared>) -> Option<()> {
    stream.set_nodelay(true).ok()?;
    let (client, server) = (stream.peer_addr().ok()?, stream.local_addr().ok()?);
    let is_ours = blocking::run(move || os::is_own_connection(client, server)).await;
    let answer = hyper::service::service_fn(|request| {
        let mut response = respond(request, &shared, is_ours);
        for (name, value) in HEADERS {
            response.headers_mut().insert(name, HeaderValue::from_static(value));
        }
        std::future::ready(Ok::<_, Infallible>(response))
    });
    http1::Builder::new()
        .timer(TokioTimer::new())
        .serve_connection(TokioIo::new(stream), answer)
        .with_upgrades()
        .await
        .ok()
}

fn respond(request: hyper::Request<Incoming>, shared: &Arc<Shared>, is_ours: bool) -> Response<Full<Bytes>> {
    let name = match gate::admit(&request, &shared.token, is_ours) {
        Err(objection) => return file(StatusCode::FORBIDDEN, "refusal.txt", objection),
        Ok(_) if request.method() != Method::GET => {
            return file(StatusCode::METHOD_NOT_ALLOWED, "refusal.txt", "only GET");
        }
        Ok("socket") => return upgrade(request, shared.clone()),
        Ok("") => "index.html",
        Ok(name) => name,
    };
    match ASSETS.iter().find(|(own, _)| *own == name) {
        Some((name, text)) => file(StatusCode::OK, name, text),
        None => file(StatusCode::NOT_FOUND, "refusal.txt", "not found"),
    }
}

/// The ending of `name` gives the content type.
fn file(status: StatusCode, name: &str, text: &'static str) -> Response<Full<Bytes>> {
    let content_type = format!("{}; charset=utf-8", mime_guess::from_path(name).first_or_text_plain());
    let response =
        Response::builder().status(status).header(CONTENT_TYPE, content_type).header(CONNECTION, "close");
    response.body(text.into()).unwrap_or_default()
}

fn upgrade(request: hyper::Request<Incoming>, shared: Arc<Shared>) -> Response<Full<Bytes>> {
    let Some(accept) = request.headers().get(SEC_WEBSOCKET_KEY).map(|key| derive_accept_key(key.as_bytes()))
    else {
        return file(StatusCode::BAD_REQUEST, "refusal.txt", "this is a WebSocket");
    };
    shared.relays.clone().spawn(async move {
        if let Ok(upgraded) = hyper::upgrade::on(request).await {
            relay::run(TokioIo::new(upgraded), &shared.paths, &shared.request, &shared.closed).await;
        }
    });
    let response = Response::builder().status(StatusCode::SWITCHING_PROTOCOLS).header(CONNECTION, "upgrade");
    response
        .header(UPGRADE, "websocket")
        .header(SEC_WEBSOCKET_ACCEPT, accept)
        .body(Full::default())
        .unwrap_or_default()
}
