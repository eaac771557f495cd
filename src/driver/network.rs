//! Holding requests and answering them, and reading the bodies of responses.

use tokio::task::JoinHandle;

use super::browser::Browser;
use super::call::Call;
use super::frame::Frame;
use super::tab::Tab;
use crate::bidi::protocol::browsing_context::{Navigate, Readiness};
use crate::bidi::protocol::ids::{CollectorId, InterceptId, RequestId};
use crate::bidi::protocol::network::{
    AddDataCollector, AddIntercept, Bytes, ContinueRequest, DataType, FailRequest, GetData, InterceptPhase,
    ProvideResponse, RemoveDataCollector, RemoveIntercept,
};
use crate::bidi::protocol::script::{AddPreloadScript, CallFunction, EvaluateOptions, LocalValue};
use crate::injected::WEBSOCKETS;
use crate::sync::Locked;
use crate::wire::Result;

/// How many bytes of response bodies the bridge has Chrome keep for a tab. Other endpoints keep no single one that is larger.
pub const BODY_BUDGET: usize = 32 << 20;

/// What becomes of a request that an intercept holds.
pub enum RouteAnswer {
    Abort(FailRequest),
    Continue(ContinueRequest),
    Fulfill(ProvideResponse),
}

impl Browser {
    pub async fn answer_request(&self, answer: RouteAnswer) -> Result<()> {
        match answer {
            RouteAnswer::Abort(command) => self.bidi.send(command).await,
            RouteAnswer::Continue(command) => self.bidi.send(command).await,
            RouteAnswer::Fulfill(command) => self.bidi.send(command).await,
        }?;
        Ok(())
    }

    /// Has the browser keep bodies from now on, for [`Self::body`].
    pub async fn keep_bodies(&self) -> Result<()> {
        let durable = self.bidi.quirks().is_bridge().then_some(true);
        let data_types = vec![DataType::Request, DataType::Response];
        let add = || async {
            self.bidi
                .send(AddDataCollector { data_types, max_encoded_data_size: BODY_BUDGET, durable })
                .await
                .map(drop)
        };
        Ok(self.keeps_bodies.get_or_try_init(add).await.map(drop)?)
    }

    /// `None` if the browser has not kept it. It waits for a response that is still arriving.
    pub async fn body(&self, request: RequestId, data_type: DataType) -> Result<Option<Bytes>> {
        match self.bidi.send(GetData { data_type, request }).await {
            Err(error @ crate::bidi::Error::Closed) => Err(error.into()),
            data => Ok(data.ok().map(|data| data.bytes)),
        }
    }

    /// Has the browser keep the bodies of responses of up to `max_bytes` each.
    pub fn collect_bodies(&self, max_bytes: usize) -> BodyCollector {
        let command = AddDataCollector {
            data_types: vec![DataType::Response],
            max_encoded_data_size: max_bytes,
            durable: None,
        };
        let added = self.bidi.send(command);
        let id = tokio::spawn(async { Some(added.await.ok()?.collector) });
        BodyCollector { browser: self.clone(), id: Some(id) }
    }
}

/// The browser keeps response bodies until this is dropped.
pub struct BodyCollector {
    browser: Browser,
    id: Option<JoinHandle<Option<CollectorId>>>,
}

impl BodyCollector {
    /// Asks at once for the body of a request that has ended.
    pub fn body(&self, request: RequestId) -> impl Future<Output = Option<Bytes>> + use<> {
        let answer = self.browser.bidi.send(GetData { data_type: DataType::Response, request });
        async { Some(answer.await.ok()?.bytes) }
    }
}

impl Drop for BodyCollector {
    fn drop(&mut self) {
        if let (Some(id), Ok(runtime)) = (self.id.take(), tokio::runtime::Handle::try_current()) {
            let bidi = self.browser.bidi.whole().clone();
            runtime.spawn(
                async move { bidi.send(RemoveDataCollector { collector: id.await.ok()?? }).await.ok() },
            );
        }
    }
}

impl Frame {
    /// Holds every request from here on, until [`Browser::answer_request`] settles it.
    pub async fn intercept_requests(&self) -> Result<InterceptId> {
        let id = self.hold_requests().await?;
        self.shared.router.locked().of_clients.push(id.clone());
        Ok(id)
    }

    async fn hold_requests(&self) -> Result<InterceptId> {
        let (phases, contexts) = (vec![InterceptPhase::BeforeRequestSent], Some(vec![self.id.clone()]));
        let command = AddIntercept { phases, contexts, user_contexts: None, bypass_cache: None };
        Ok(self.shared.bidi().send(command).await?.intercept)
    }

    /// BiDi has no events for WebSockets, so the page's own class is made to report them on `channel`.
    pub async fn watch_websockets(&self, call: &Call, channel: &'static str) -> Result<()> {
        let arguments = vec![LocalValue::Channel { channel }];
        let later = AddPreloadScript {
            function_declaration: WEBSOCKETS.into(),
            arguments: Some(arguments.clone()),
            contexts: Some(vec![self.tab_id.clone()]),
            ..AddPreloadScript::default()
        };
        self.send(call, later).await?;
        let options = EvaluateOptions { await_promise: false, ..EvaluateOptions::in_page(&self.id) };
        self.send(call, CallFunction { function_declaration: WEBSOCKETS, arguments, options }).await.map(drop)
    }
}

impl Tab {
    /// Shows an empty document at `url` without asking the server, which opens that origin's storage.
    pub async fn show_stand_in(&self, url: &str) -> Result<()> {
        let navigate = Navigate { context: self.id.clone(), url: url.into(), wait: Readiness::Complete };
        self.with_stand_ins(async { Ok(self.shared.bidi().send(navigate).await.map(drop)?) }).await
    }

    /// Answers each request of the tab and its frames with an empty document while `work` runs.
    pub async fn with_stand_ins(&self, work: impl Future<Output = Result<()>>) -> Result<()> {
        self.shared.router.locked().stand_ins.push(self.id.clone());
        let mut intercept = Intercept { tab: self, id: None };
        intercept.id = Some(self.main_frame().hold_requests().await?);
        work.await?;
        match intercept.remove() {
            Some(removed) => removed.await,
            None => Ok(()),
        }
    }
}

/// Removes an intercept even when its user is cancelled, because a forgotten one blocks every request.
struct Intercept<'a> {
    tab: &'a Tab,
    id: Option<InterceptId>,
}

impl Intercept<'_> {
    /// `None` if it has been removed already.
    fn remove(&mut self) -> Option<impl Future<Output = Result<()>> + use<>> {
        let removed = self.tab.shared.bidi().send(RemoveIntercept { intercept: self.id.take()? });
        Some(async { Ok(removed.await.map(drop)?) })
    }
}

impl Drop for Intercept<'_> {
    fn drop(&mut self) {
        self.remove();
        self.tab.shared.router.locked().stand_ins.retain(|tab| *tab != self.tab.id);
    }
}
