//! All that the bridge knows of the browser, and the handle through which jobs share it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::Value;
use tokio::sync::{Notify, mpsc};

use super::attached::store::HeldTabs;
use super::browser::store::{Downloads, UserContexts};
use super::browsing_context::store::{Context, Contexts};
use super::cdp::connection::Cdp;
use super::cdp::error::ChromeError;
use super::cdp::event::EventMessage;
use super::emulation::store::Overrides;
use super::envelope;
use super::error::{Code, Result, not_found};
use super::ids::{BackendNodeId, FrameId, SessionId};
use super::network::store::Network;
use super::outbox::Outbox;
use super::passkeys::store::Passkeys;
use super::scope::Scope;
use super::script::console_queue::ConsoleQueues;
use super::script::shared_reference::SharedReference;
use super::script::store::{PreloadScripts, Realms};
use super::session::subscriptions::Subscriptions;
use super::target::store::Target;
use crate::bidi::Presence;
use crate::os::focus::FocusGuard;
use crate::sync::Locked;

type Job = Box<dyn FnOnce(Bridge) -> BoxFuture<'static, ()> + Send>;

pub struct State {
    pub cdp: Cdp,
    pub presence: Presence,
    /// Empty unless the browser is somebody else's.
    pub held_tabs: HeldTabs,
    pub focus_guard: Option<FocusGuard>,
    pub targets: HashMap<SessionId, Target>,
    pub contexts: Contexts,
    pub user_contexts: UserContexts,
    pub realms: Realms,
    /// The client has asked for realms, so those of shared workers and service workers are followed too.
    pub follows_all_realms: bool,
    pub preload_scripts: PreloadScripts,
    /// A hash of the last function that returned a string.
    pub last_text_function: Option<u64>,
    pub console: ConsoleQueues,
    pub network: Network,
    pub overrides: Overrides,
    pub passkeys: Passkeys,
    pub downloads: Downloads,
    pub subscriptions: Subscriptions,
    /// Chrome's events since an upgrade, for as long as the client is not ready for them.
    pub deferred_events: Option<Vec<EventMessage>>,
    pub outbox: Outbox,
    /// Jobs that the event loop has yet to start.
    jobs: Vec<Job>,
}

impl State {
    /// Runs `job` on the bridge's task, starting before the next message is read.
    pub fn spawn<F>(&mut self, job: impl FnOnce(Bridge) -> F + Send + 'static)
    where
        F: Future<Output = ()> + Send + 'static,
    {
        self.jobs.push(Box::new(|bridge| job(bridge).boxed()));
    }

    pub fn has_jobs(&self) -> bool {
        !self.jobs.is_empty()
    }

    pub fn take_jobs(&mut self) -> Vec<Job> {
        std::mem::take(&mut self.jobs)
    }

    /// Whether the client wants the event `method` of a context.
    pub fn is_subscribed(&self, method: &str, context: &FrameId) -> bool {
        self.subscriptions.cover(method, self.contexts.tab_of(context))
    }

    /// Sends an event if the client wants it.
    pub fn emit(&self, method: &str, context: &FrameId, params: impl FnOnce() -> Value) {
        if self.is_subscribed(method, context) {
            self.send_event(method, params());
        }
    }

    pub fn send_event(&self, method: &str, params: Value) {
        self.outbox.send(envelope::event(method, params));
    }

    /// The session of the renderer that holds a context. Fails if that renderer has crashed.
    pub fn session_of(&self, context: &FrameId) -> Result<SessionId> {
        let session = &self.contexts.get(context)?.session;
        match self.targets.get(session) {
            Some(target) if target.is_crashed => Err(ChromeError::TargetCrashed.into()),
            _ => Ok(session.clone()),
        }
    }

    /// The session of a tab once it is set up, or why it never will be.
    pub fn ready_session(&self, tab: &FrameId) -> Option<Result<SessionId>> {
        match self.session_of(tab) {
            Ok(session) if !self.targets.get(&session).is_some_and(|target| target.is_ready) => None,
            ready_or_failed => Some(ready_or_failed),
        }
    }

    /// The tab that a session belongs to.
    pub fn tab_of_session(&self, session: &SessionId) -> Option<&Context> {
        self.contexts.tab_of(&self.targets.get(session)?.context)
    }

    /// The sessions of tabs and out-of-process frames.
    pub fn page_sessions(&self) -> Vec<SessionId> {
        let pages = self.targets.iter().filter(|(_, target)| target.kind.has_document());
        pages.map(|(session, _)| session.clone()).collect()
    }

    /// The session and Chrome's id of a node, which must belong to the document now in `context`.
    pub fn find_node(&self, node: &SharedReference, context: &FrameId) -> Result<(SessionId, BackendNodeId)> {
        let session = self.session_of(context)?;
        let id = node.node_in(&self.contexts.get(context)?.document);
        Ok((session, id.ok_or_else(|| not_found(Code::NoSuchNode, node))?))
    }

    pub fn check_scope(&self, scope: &Scope) -> Result<()> {
        scope.check(&self.contexts, &self.user_contexts)
    }
}

/// What a command works with. Clones share it.
#[derive(Clone)]
pub struct Bridge {
    pub cdp: Cdp,
    state: Arc<Mutex<State>>,
    changed: Arc<Notify>,
}

impl Bridge {
    pub fn new(
        cdp: Cdp,
        client: mpsc::UnboundedSender<Value>,
        presence: Presence,
        held_tabs: HeldTabs,
    ) -> Self {
        let state = State {
            cdp: cdp.clone(),
            presence,
            held_tabs,
            focus_guard: None,
            targets: HashMap::new(),
            contexts: Contexts::default(),
            user_contexts: UserContexts::default(),
            realms: Realms::default(),
            follows_all_realms: false,
            preload_scripts: PreloadScripts::default(),
            last_text_function: None,
            console: ConsoleQueues::default(),
            network: Network::default(),
            overrides: Overrides::default(),
            passkeys: Passkeys::default(),
            downloads: Downloads::default(),
            subscriptions: Subscriptions::default(),
            deferred_events: None,
            outbox: Outbox::new(client),
            jobs: Vec::new(),
        };
        Self { cdp, state: Arc::new(Mutex::new(state)), changed: Arc::default() }
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.locked()
    }

    /// Waits until `check` finds something. It runs again after each [`Self::notify_changed`].
    pub async fn wait_for<T>(&self, mut check: impl FnMut(&State) -> Option<T>) -> T {
        loop {
            let changed = self.changed.notified();
            if let Some(found) = check(&self.state()) {
                return found;
            }
            changed.await;
        }
    }

    pub async fn wait_until(&self, mut holds: impl FnMut(&State) -> bool) {
        self.wait_for(|state| holds(state).then_some(())).await;
    }

    /// The event loop calls this after each message from Chrome. A job calls it after a change that
    /// another job may be waiting for.
    pub fn notify_changed(&self) {
        self.changed.notify_waiters();
    }
}
