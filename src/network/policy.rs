//! Applies a session's rules to the requests of one browser.

use std::collections::VecDeque;
use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;

use super::control::Network;
use super::rules::{Hit, Outcome, Password};
use crate::bidi::protocol::ids::RequestId;
use crate::bidi::protocol::network::{AuthAction, Bytes, Credentials, Header, NetworkEvent, RequestData};
use crate::bidi::{Event, EventData};
use crate::blocking;
use crate::browser::Reach;
use crate::driver::{Needs, Policy, Verdict, Workspace};
use crate::events::EventLog;
use crate::fence::Fence;
use crate::model::SessionEvent;
use crate::model::urls::origin_of;
use crate::sync::Locked;
use crate::wire::{Notice, NoticeKind, Result};

/// How many answered challenges are remembered, to tell when one comes again.
const MAX_ANSWERED: usize = 200;
const MAX_REDIRECTED: usize = 1000;
const PROXY_CHALLENGE: u64 = 407;

/// A request, and how often it has been redirected.
type Hop = (RequestId, u64);

struct SessionPolicy {
    network: Network,
    reach: Reach,
    log: EventLog,
    /// A person can answer the browser's own question for a login.
    is_seen: bool,
    /// By hop and status.
    answered: Mutex<VecDeque<(Hop, Option<u64>)>>,
    /// The origin to which each of the latest redirected requests has got. Firefox reports a challenge with the first URL.
    redirected: Mutex<VecDeque<(RequestId, String)>>,
}

impl Network {
    /// Puts the rules in force in a new workspace, before it loads anything.
    pub async fn govern(&self, workspace: &Workspace, reach: &Reach) -> Result<()> {
        let browser = workspace.browser();
        let policy = SessionPolicy {
            network: self.clone(),
            reach: reach.clone(),
            log: workspace.log().clone(),
            is_seen: browser.is_seen(),
            answered: Mutex::default(),
            redirected: Mutex::default(),
        };
        self.har.browser_changed();
        // Any other begins only when a command asks.
        if browser.keeps_bodies_cheaply() || self.har.is_on() {
            browser.keep_bodies().await?;
        }
        workspace.set_policy(Arc::new(policy)).await
    }

    /// Writes down hits and HAR entries as they come. Never returns.
    pub async fn follow(&self, workspace: &Workspace) {
        let hits = async {
            loop {
                self.shared.changed.notified().await;
                let _ = workspace.update_interception().await;
                if self.rules(|rules| !rules.routes.is_empty()) {
                    let _ = self.save(Vec::new()).await;
                }
            }
        };
        tokio::join!(hits, self.har.follow(workspace.browser()), self.end_unheld_challenges(workspace));
    }
}

impl SessionPolicy {
    fn notify(&self, message: String) {
        self.log.append(SessionEvent::PageNotice(Notice::new(NoticeKind::Authentication, message)));
    }

    /// The origin of the server that has made `challenge`.
    fn challenger(&self, challenge: &NetworkEvent) -> String {
        let redirected = self
            .redirected
            .locked()
            .iter()
            .find(|(id, _)| *id == challenge.request.request)
            .map(|(_, origin)| origin.clone());
        redirected.unwrap_or_else(|| origin_of(&challenge.request.url))
    }

    /// The name, and the password or its secret, with which to answer `challenge`.
    fn login_for(&self, challenge: &NetworkEvent) -> Option<(String, Password)> {
        if challenge.status() == Some(PROXY_CHALLENGE) {
            let Credentials { username, password } = self.reach.proxy.as_ref()?.login.clone()?;
            return Some((username, Password::Given(password)));
        }
        let origin = self.challenger(challenge);
        let login =
            self.network.rules(|rules| rules.logins.iter().find(|login| login.origin == origin).cloned())?;
        Some((login.username, login.password))
    }

    fn tell_unanswered(&self, challenge: &NetworkEvent) {
        let origin = self.challenger(challenge);
        self.notify(match challenge.status() {
            Some(PROXY_CHALLENGE) => {
                "the proxy asks for a login; give it as --proxy USER:PASSWORD@HOST:PORT".into()
            }
            _ => format!(
                "{origin} asks for HTTP authentication; `auth USER PASSWORD --origin {origin}` answers it"
            ),
        });
    }
}

impl Policy for SessionPolicy {
    fn fence(&self) -> Option<&Fence> {
        self.reach.fence.as_ref()
    }

    fn needs(&self) -> Needs {
        self.network.rules(|rules| {
            let has_routes = rules.routes.iter().any(|route| !route.is_spent());
            let requests = has_routes || !rules.headers.is_empty() || self.reach.fence.is_some();
            let may_be_challenged = !rules.logins.is_empty()
                || self.reach.proxy.is_some()
                || self.network.shared.was_challenged.load(Ordering::Relaxed);
            // Where requests are held anyway, holding challenges costs nothing more.
            Needs { requests, cached_requests: has_routes, challenges: requests || may_be_challenged }
        })
    }

    fn route(
        &self,
        NetworkEvent { request, redirect_count, .. }: &NetworkEvent,
    ) -> BoxFuture<'static, Verdict> {
        let asked_method = Header::find(&request.headers, "access-control-request-method")
            .filter(|_| request.method == "OPTIONS");
        if let Some(method) = asked_method
            .as_ref()
            .filter(|method| self.network.rules(|rules| rules.would_answer(method, &request.url)))
        {
            return std::future::ready(pass_preflight(request, method)).boxed();
        }
        let (hit, onward) = self.network.rules(|rules| match asked_method {
            Some(_) => (None, Verdict::Continue(None)),
            None => (rules.hit(request), Verdict::Continue(rules.headers_for(request, *redirect_count > 0))),
        });
        let Some(Hit { route, delay, outcome }) = hit else { return std::future::ready(onward).boxed() };
        self.network.shared.changed.notify_one();
        let (stem, cors) = (self.network.stem(route), cors_headers(request));
        async move {
            // The body is read first, since the route may be removed during the delay.
            let verdict = match outcome {
                Outcome::Abort => Verdict::Abort,
                Outcome::Continue => onward,
                Outcome::Respond(response) => {
                    let (status, mut headers): (_, Vec<_>) = (
                        response.status,
                        response.headers.iter().map(|(name, value)| Header::new(name, value)).collect(),
                    );
                    allow_cross_origin(&mut headers, cors);
                    let body = blocking::run(move || response.read_body(&stem).map(Bytes::of)).await;
                    body.map_or(Verdict::Abort, |body| Verdict::Respond { status, headers, body })
                }
            };
            if !delay.is_zero() {
                tokio::time::sleep(delay).await;
            }
            verdict
        }
        .boxed()
    }

    fn authenticate(&self, challenge: &NetworkEvent) -> BoxFuture<'static, AuthAction> {
        let (origin, key) = (self.challenger(challenge), (challenge.hop(), challenge.status()));
        let mut answered = self.answered.locked();
        let (username, password) = match self.login_for(challenge) {
            Some((username, _)) if answered.contains(&key) => {
                let who = if challenge.status() == Some(PROXY_CHALLENGE) { "the proxy" } else { &origin };
                self.notify(format!("{who} has refused the login of {username:?}"));
                return std::future::ready(AuthAction::Cancel).boxed();
            }
            Some(login) => login,
            None => {
                self.tell_unanswered(challenge);
                return std::future::ready(if self.is_seen {
                    AuthAction::Default
                } else {
                    AuthAction::Cancel
                })
                .boxed();
            }
        };
        answered.truncate(MAX_ANSWERED);
        answered.push_front(key);
        let (vault, log) = (self.network.vault.clone(), self.log.clone());
        async move {
            let password = match password {
                Password::Given(password) => Ok(password),
                Password::Secret(name) => vault.reveal_to(&name, &origin).await.inspect(|password| {
                    // As the Authorization header will spell it.
                    vault.mask_also(&BASE64_STANDARD.encode(format!("{username}:{password}")));
                }),
            };
            password
                .map(|password| AuthAction::ProvideCredentials {
                    credentials: Credentials { username, password },
                })
                .unwrap_or_else(|error| {
                    log.append(SessionEvent::PageNotice(Notice::new(
                        NoticeKind::Authentication,
                        error.message,
                    )));
                    AuthAction::Cancel
                })
        }
        .boxed()
    }

    fn observe(&self, event: &Arc<Event>) {
        self.network.har.observe(event, || self.log.views(|views| views.is_private()));
        if let EventData::BeforeRequestSent(sent) = &event.data
            && let NetworkEvent { request, redirect_count: 1.., .. } = &**sent
        {
            let mut redirected = self.redirected.locked();
            redirected.truncate(MAX_REDIRECTED);
            redirected.push_front((request.request.clone(), origin_of(&request.url)));
        }
        if let EventData::ResponseStarted(response) = &event.data
            && response.is_challenge()
            && self.login_for(response).is_none()
            // The browser logs in by itself with the name and password in a URL.
            && url::Url::parse(&response.request.url).is_ok_and(|url| url.username().is_empty())
        {
            self.tell_unanswered(response);
            if !self.is_seen && !self.network.shared.was_challenged.swap(true, Ordering::Relaxed) {
                self.network.shared.changed.notify_one();
            }
        }
    }
}

/// What lets the page that made `request` read an answer from another origin.
fn cors_headers(request: &RequestData) -> Vec<Header> {
    // chromedriver leaves the Origin header out.
    let of_referrer = || Header::find(&request.headers, "referer").map(|url| origin_of(&url));
    let origin = Header::find(&request.headers, "origin")
        .or_else(of_referrer)
        .filter(|origin| *origin != origin_of(&request.url));
    let allow = |origin: String| {
        [
            Header::new("Access-Control-Allow-Origin", &origin),
            Header::new("Access-Control-Allow-Credentials", "true"),
        ]
    };
    origin.into_iter().flat_map(allow).collect()
}

/// A response that has a policy of its own keeps that.
fn allow_cross_origin(headers: &mut Vec<Header>, cors: Vec<Header>) {
    if !cors.is_empty() && Header::find(headers, "access-control-allow-origin").is_none() {
        let names: Vec<_> = headers.iter().map(|header| header.name.as_str()).collect();
        let exposed = Header::new("Access-Control-Expose-Headers", &names.join(", "));
        headers.extend(cors.into_iter().chain([exposed]));
    }
}

fn pass_preflight(request: &RequestData, method: &str) -> Verdict {
    let asked = Header::find(&request.headers, "access-control-request-headers").unwrap_or_default();
    let mut headers = cors_headers(request);
    headers.extend([
        Header::new("Access-Control-Allow-Methods", method),
        Header::new("Access-Control-Allow-Headers", &asked),
        // Or the browser would remember it when the route is gone.
        Header::new("Access-Control-Max-Age", "0"),
    ]);
    Verdict::Respond { status: 204, headers, body: Bytes::default() }
}
