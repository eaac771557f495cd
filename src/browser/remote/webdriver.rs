//! A session on Selenium Grid or another WebDriver server, over HTTP.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep, timeout};
use ureq::http::{Method, Request};

use super::address::Address;
use super::endpoint::Endpoint;
use super::failure::{gist, refusal};
use crate::bidi::protocol::session::{Capabilities, NewSession};
use crate::bidi::{Connection, ErrorCode};
use crate::blocking;
use crate::paths::{self, Paths};
use crate::wire::frame;

/// For every request but the one that waits in the queue.
const PATIENCE: Duration = Duration::from_secs(30);
const LATE: Duration = Duration::from_secs(3);
const MAX_ANSWER: u64 = 1 << 20;

/// Why a request to the server failed.
struct Failure {
    /// The server's own code, if it gave one.
    code: Option<ErrorCode>,
    reason: String,
}

impl Failure {
    fn is_session_gone(&self) -> bool {
        self.code == Some(ErrorCode::InvalidSessionId)
    }
}

impl From<String> for Failure {
    fn from(reason: String) -> Self {
        Self { code: None, reason }
    }
}

pub struct HostedSession {
    session: Address,
    /// On disk until the server has deleted the session, so that a killed service's successor can.
    record: PathBuf,
}

impl HostedSession {
    /// Waits in the server's queue. Returns the session's capabilities too.
    pub async fn create(endpoint: &Endpoint, paths: &Paths) -> Result<(Self, Capabilities), String> {
        let (sessions, body) = (endpoint.address.sessions(), json!({"capabilities": endpoint.capabilities}));
        let answer = ask(Method::POST, &sessions, body.to_string(), endpoint.queue_timeout).await;
        let answer: NewSession =
            serde_json::from_value(answer.map_err(|failure| failure.reason)?).unwrap_or_default();
        let id = answer.session_id.ok_or("its answer names no session")?;
        let hosted = Self {
            session: sessions.below([id.as_str()]),
            record: paths.remote_sessions().join(crate::browser::profile::unique_name()),
        };
        let (directory, record, session) =
            (paths.remote_sessions(), hosted.record.clone(), frame::encode(&hosted.session));
        let save = move || {
            paths::make_private(&directory).and_then(|()| paths::write_private(&record, &session?, false))
        };
        if let Err(error) = blocking::run(save).await {
            tracing::warn!("{error}");
        }
        Ok((hosted, answer.capabilities))
    }

    /// Keeps the session from idling out, since a server may count only HTTP requests as use.
    /// Returns when the server no longer has it. A hub leaves the socket to a dead node open, so
    /// it is also asked whenever `bidi` is late.
    pub async fn keep_alive(&self, every: Duration, bidi: &Connection) {
        let (timeouts, mut asked) = (self.session.below(["timeouts"]), Instant::now());
        loop {
            sleep(every.min(LATE)).await;
            let is_late = timeout(LATE, bidi.probe()).await.is_err();
            if is_late || asked.elapsed() >= every {
                asked = Instant::now();
                let answer = ask(Method::GET, &timeouts, String::new(), PATIENCE).await;
                if answer.is_err_and(|failure| is_late || failure.is_session_gone()) {
                    return;
                }
            }
        }
    }

    pub async fn release(self) {
        match ask(Method::DELETE, &self.session, String::new(), PATIENCE).await {
            Err(failure) if !failure.is_session_gone() => {
                tracing::warn!("cannot delete the session at {}: {}", self.session, failure.reason);
            }
            _ => {}
        }
        let _ = tokio::fs::remove_file(&self.record).await;
    }
}

/// Deletes the sessions that an earlier service had no time to. Call it before making any.
pub fn release_abandoned(paths: &Paths) -> impl Future<Output = ()> + use<> {
    let release = |record: std::path::PathBuf| async move {
        match std::fs::read(&record).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
            Some(session) => _ = HostedSession { session, record }.release().await,
            None => drop(std::fs::remove_file(&record)),
        }
    };
    // Listed now, before this process can make any of its own.
    let releases =
        futures_util::future::join_all(paths::entries(&paths.remote_sessions()).into_iter().map(release));
    async { drop(releases.await) }
}

/// On a thread of its own: minutes in a queue must not take up the runtime's few blocking threads.
async fn ask(method: Method, address: &Address, body: String, patience: Duration) -> Result<Value, Failure> {
    let (answer, answered) = oneshot::channel();
    let address = address.clone();
    let work = move || _ = answer.send(exchange(method, &address, body, patience));
    std::thread::Builder::new().spawn(work).map_err(|reason| reason.to_string())?;
    answered.await.map_err(|reason| reason.to_string())?
}

/// Returns the `value` of a success. No proxy and no redirect gets to see the keys.
fn exchange(method: Method, address: &Address, body: String, patience: Duration) -> Result<Value, Failure> {
    let client = crate::http::client().proxy(None).max_redirects(0).timeout_global(Some(patience));
    let client = client.timeout_connect(Some(PATIENCE)).build().new_agent();
    let mut request = Request::builder().method(method).uri(address.secret_url());
    // Selenium Grid insists on the charset.
    request = request.header("Content-Type", "application/json; charset=utf-8");
    request.headers_mut().into_iter().for_each(|headers| headers.extend(address.secret_headers()));
    let send = || {
        let mut response = match body.as_str() {
            "" => client.run(request.body(())?)?,
            body => client.run(request.body(body)?)?,
        };
        Ok((response.status(), response.body_mut().with_config().limit(MAX_ANSWER).read_to_vec()?))
    };
    let (status, body) = send().map_err(|error| address.redact(&crate::http::reason(&error)))?;
    let value = crate::bidi::json::parse(&body).ok().and_then(|mut it| Some(it.get_mut("value")?.take()));
    match value {
        Some(Value::Object(error)) if error.contains_key("error") => {
            let text = |key| error.get(key).and_then(Value::as_str).unwrap_or_default();
            let reason = gist(&address.redact(&format!("{}: {}", text("error"), text("message"))));
            Err(Failure { code: Some(text("error").into()), reason })
        }
        _ if !status.is_success() => Err(refusal(status).into()),
        Some(value) => Ok(value),
        None => Err("its answer is not WebDriver's JSON".to_owned().into()),
    }
}
