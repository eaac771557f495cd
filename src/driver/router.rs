//! The one place where held requests are settled. The first of these that wants a request gets it:
//!
//! 1. A stand-in, while storage is put into its tab.
//! 2. The fence.
//! 3. A client library or a BiDi client that has an intercept on it.
//! 4. The session's routes, and its added headers.
//!
//! A challenge for a login goes to such a client, or else to the session's logins. With nothing to decide, no request is held.

use std::sync::Arc;

use futures_util::future::BoxFuture;

use super::policy::{Interception, Needs, Policy, Verdict};
use super::shared::Shared;
use crate::bidi::protocol::network::{
    AddIntercept, AuthAction, Bytes, ContinueRequest, ContinueWithAuth, FailRequest, Header, InterceptPhase,
    NetworkEvent, ProvideResponse, RemoveIntercept, SetCacheBehavior,
};
use crate::bidi::protocol::session::Subscribe;
use crate::bidi::{Channel, Event, EventData};
use crate::fence::Fence;
use crate::model::urls::brief;
use crate::model::{SessionEvent, Settler};
use crate::sync::Locked;
use crate::wire::{Notice, NoticeKind, Result};

const EMPTY_DOCUMENT: &str = r#"<!doctype html><link rel="icon" href="data:,">"#;

impl Shared {
    pub(super) fn fence(&self) -> Option<Fence> {
        self.router.locked().policy.as_ref()?.fence().cloned()
    }

    /// Fails if the session may not go to `url`.
    pub(super) fn check_fence(&self, url: &str) -> Result<()> {
        self.fence().and_then(|fence| Some(fence.refusal(&fence.breach(url)?))).map_or(Ok(()), Err)
    }

    /// Applies an event to the model, and settles its request if that is held and no client's to settle.
    pub(super) fn route(self: &Arc<Self>, event: &Arc<Event>) {
        let policy = self.router.locked().policy.clone();
        match event.network().filter(|request| request.is_blocked && self.is_ours(event, request)) {
            Some(request) => {
                self.apply(&event.unblocked().into());
                self.settle(event, request, policy.as_deref());
            }
            None => self.apply(event),
        }
        if let EventData::SocketOpened(socket) = &event.data {
            self.report_breach(&socket.params.url);
        }
        policy.inspect(|policy| policy.observe(event));
    }

    fn is_stand_in(&self, request: &NetworkEvent) -> bool {
        let tab = request.context.as_ref().and_then(|context| Some(self.model().tab_of(context)?.id.clone()));
        tab.is_some_and(|tab| self.router.locked().stand_ins.contains(&tab))
    }

    fn is_ours(&self, event: &Event, request: &NetworkEvent) -> bool {
        let is_clients = || request.intercepts.iter().any(|id| self.router.locked().of_clients.contains(id));
        // Where the endpoint cannot narrow an intercept, that of another workspace holds our requests too.
        let is_intercepting = self.browser.dispatcher.is_intercepting();
        match event.data {
            EventData::BeforeRequestSent(_) => {
                self.is_stand_in(request)
                    || self.check_fence(&request.request.url).is_err()
                    || is_intercepting && !is_clients()
            }
            EventData::AuthRequired(_) => is_intercepting && !is_clients(),
            _ => false,
        }
    }

    fn settle(self: &Arc<Self>, event: &Event, request: &NetworkEvent, policy: Option<&dyn Policy>) {
        let (bidi, id) = (self.bidi().whole().clone(), request.request.request.clone());
        if let EventData::AuthRequired(_) = event.data {
            let Some(action) = policy.map(|policy| policy.authenticate(request)) else {
                return pass_held(&bidi, event);
            };
            tokio::spawn(
                async move { bidi.send(ContinueWithAuth { request: id, action: action.await }).await },
            );
        } else if self.is_stand_in(request) {
            let headers =
                vec![Header::new("Content-Type", "text/html"), Header::new("Cache-Control", "no-store")];
            answer(
                &bidi,
                request,
                Verdict::Respond { status: 200, headers, body: Bytes::String(EMPTY_DOCUMENT.into()) },
            );
        } else if let Err(refusal) = self.check_fence(&request.request.url) {
            self.report_breach(&request.request.url);
            self.update(|model| model.refuse(request, refusal));
            self.publish([SessionEvent::RequestSettled { hop: request.hop(), by: Settler::Fence }]);
            // "No content" leaves the page where it is, and a failure would put an error page there.
            let stay = || Verdict::Respond { status: 204, headers: Vec::new(), body: Bytes::default() };
            answer(&bidi, request, if request.navigation.is_some() { stay() } else { Verdict::Abort });
        } else if let Some(policy) = policy {
            let (verdict, request, shared) = (policy.route(request), request.clone(), self.clone());
            tokio::spawn(async move {
                let verdict = tokio::select! {
                    verdict = verdict => verdict,
                    () = bidi.closed() => return,
                };
                if !matches!(verdict, Verdict::Continue(_)) {
                    shared.publish([SessionEvent::RequestSettled { hop: request.hop(), by: Settler::Route }]);
                }
                answer(&bidi, &request, verdict);
            });
        } else {
            pass_held(&bidi, event);
        }
    }

    fn report_breach(&self, url: &str) {
        if let Err(refusal) = self.check_fence(url) {
            // By host, so that a page's hundred trackers do not crowd out the other notices.
            self.publish([SessionEvent::PageNotice(Notice::new(
                NoticeKind::Blocked,
                format!("blocked: {}", brief(&refusal.message)),
            ))]);
        }
    }

    /// Has the browser hold the requests that the policy needs now, and no others. It goes on if the caller gives up.
    pub(super) async fn update_interception(self: &Arc<Self>) -> Result<()> {
        let shared = self.clone();
        tokio::spawn(async move { shared.replace_intercept().await })
            .await
            .map_err(|_| crate::bidi::Error::Closed)?
    }

    /// For the requests of tabs that are no workspace's.
    fn pass_strays(&self) -> impl Fn(&Event) + Send + Sync + use<> {
        let bidi = self.bidi().whole().clone();
        move |event| pass_held(&bidi, event)
    }

    async fn replace_intercept(&self) -> Result<()> {
        let mut current = self.interception.lock().await;
        let policy = self.router.locked().policy.clone();
        let needs = policy.map(|policy| policy.needs()).unwrap_or_default();
        let (bidi, is_bridge) = (self.bidi().whole(), self.bidi().quirks().is_bridge());
        let own = self.scope.user_context().filter(|_| is_bridge);
        let user_contexts =
            own.map(|own| [own].into_iter().chain(self.model().isolations()).cloned().collect());
        if needs == current.needs && (needs == Needs::default() || user_contexts == current.user_contexts) {
            return Ok(());
        }
        if needs.challenges && !current.needs.challenges {
            bidi.send(Subscribe { events: vec!["network.authRequired"] }).await?;
        }
        if !is_bridge && needs.cached_requests != current.needs.cached_requests {
            bidi.send(SetCacheBehavior {
                cache_behavior: if needs.cached_requests { "bypass" } else { "default" },
            })
            .await?;
        }
        let phases = [
            (needs.requests, InterceptPhase::BeforeRequestSent),
            (needs.challenges, InterceptPhase::AuthRequired),
        ];
        let phases: Vec<_> =
            phases.into_iter().filter_map(|(is_needed, phase)| is_needed.then_some(phase)).collect();
        let mut id = None;
        // The new one is in place before the old one goes, so that no request slips between them.
        if !phases.is_empty() {
            self.browser.dispatcher.begin_intercepting(self.pass_strays());
            let bypass_cache = is_bridge.then_some(needs.cached_requests);
            id = Some(
                bidi.send(AddIntercept {
                    phases,
                    contexts: None,
                    user_contexts: user_contexts.clone(),
                    bypass_cache,
                })
                .await?
                .intercept,
            );
        }
        if let Some(intercept) =
            std::mem::replace(&mut *current, Interception { id, needs, user_contexts }).id
        {
            bidi.send(RemoveIntercept { intercept }).await?;
        }
        Ok(())
    }
}

/// Lets a held request go on as if it had not been held.
fn pass_held(bidi: &Channel, event: &Event) {
    match &event.data {
        EventData::BeforeRequestSent(request) if request.is_blocked => {
            answer(bidi, request, Verdict::Continue(None))
        }
        EventData::AuthRequired(request) if request.is_blocked => {
            drop(bidi.send(ContinueWithAuth {
                request: request.request.request.clone(),
                action: AuthAction::Default,
            }));
        }
        _ => {}
    }
}

/// A request whose answer the browser refuses is failed, since it would otherwise wait for ever.
fn answer(bidi: &Channel, held: &NetworkEvent, verdict: Verdict) {
    let (bidi, request) = (bidi.clone(), held.request.request.clone());
    let fail = FailRequest { request: request.clone() };
    let sent: BoxFuture<_> = match verdict {
        Verdict::Abort => return drop(bidi.send(fail)),
        Verdict::Continue(headers) => {
            Box::pin(bidi.send(ContinueRequest { request, url: None, method: None, headers, body: None }))
        }
        Verdict::Respond { status, headers, body } => {
            let reason =
                hyper::StatusCode::from_u16(status).ok().and_then(|status| status.canonical_reason());
            let reason_phrase = Some(reason.unwrap_or("Unknown").into());
            Box::pin(bidi.send(ProvideResponse {
                request,
                status_code: status.into(),
                reason_phrase,
                headers,
                body,
            }))
        }
    };
    tokio::spawn(async move {
        if sent.await.is_err() {
            drop(bidi.send(fail));
        }
    });
}
