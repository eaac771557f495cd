//! Holding requests and answering them, and reading the bodies of responses.

use tokio::task::JoinHandle;

use super::browser::Browser;
use super::call::Call;
use super::frame::Frame;
use super::tab::Tab;
use crate::bidi::EventData;
use crate::bidi::protocol::browsing_context::{Navigate, Readiness};
use crate::bidi::protocol::ids::{CollectorId, InterceptId, RequestId};
use crate::bidi::protocol::network::{
    AddDataCollector, AddIntercept, Bytes, ContinueRequest, DataType, FailRequest, GetData, Header,
    InterceptPhase, ProvideResponse, RemoveDataCollector, RemoveIntercept,
};
use crate::bidi::protocol::script::{AddPreloadScript, CallFunction, EvaluateOptions, LocalValue};
use crate::injected::WEBSOCKETS;
use crate::wire::Result;

const EMPTY_DOCUMENT: &str = r#"<!doctype html><link rel="icon" href="data:,">"#;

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

    /// Has the browser keep the bodies of responses of up to `max_bytes` each.
    pub fn collect_bodies(&self, max_bytes: usize) -> BodyCollector {
        let command =
            AddDataCollector { data_types: vec![DataType::Response], max_encoded_data_size: max_bytes };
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
        let command =
            AddIntercept { phases: vec![InterceptPhase::BeforeRequestSent], contexts: vec![self.id.clone()] };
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
        let tab = self.clone();
        let _answering = self.shared.bidi().listen(move |event| {
            if let EventData::BeforeRequestSent(held) = &event.data
                && held.is_blocked
                && held
                    .context
                    .as_ref()
                    .is_some_and(|context| Frame::new(&tab.shared, context).tab_id == tab.id)
            {
                drop(tab.shared.bidi().send(ProvideResponse {
                    request: held.request.request.clone(),
                    status_code: 200,
                    headers: vec![
                        Header::new("Content-Type", "text/html"),
                        Header::new("Cache-Control", "no-store"),
                    ],
                    body: Bytes::String(EMPTY_DOCUMENT.into()),
                }));
            }
        });
        let id = self.main_frame().intercept_requests().await?;
        let mut intercept = Intercept { browser: &self.shared.browser, id: Some(id) };
        work.await?;
        match intercept.remove() {
            Some(removed) => removed.await,
            None => Ok(()),
        }
    }
}

/// Removes an intercept even when its user is cancelled, because a forgotten one blocks every request.
struct Intercept<'a> {
    browser: &'a Browser,
    id: Option<InterceptId>,
}

impl Intercept<'_> {
    /// `None` if it has been removed already.
    fn remove(&mut self) -> Option<impl Future<Output = Result<()>> + use<>> {
        let removed = self.browser.bidi.send(RemoveIntercept { intercept: self.id.take()? });
        Some(async { Ok(removed.await.map(drop)?) })
    }
}

impl Drop for Intercept<'_> {
    fn drop(&mut self) {
        self.remove();
    }
}
