//! A running browser as a whole.

use std::sync::Arc;

use super::dispatch::Dispatcher;
use crate::bidi::protocol::attached::{GetOtherTabs, Leave, OtherTab};
use crate::bidi::protocol::script::{AddPreloadScript, LocalValue, RemovePreloadScript};
use crate::bidi::protocol::session::Subscribe;
use crate::bidi::{Connection, Listening, PreloadScriptId, Presence};
use crate::injected::{GUARD_RESIZES, MODAL_PROMPT, SANDBOX};
use crate::wire::{Code, Error, Result};

/// The events that the model and the event log need.
const EVENTS: [&str; 7] = [
    "browsingContext",
    "network.beforeRequestSent",
    "network.responseStarted",
    "network.responseCompleted",
    "network.fetchError",
    "log.entryAdded",
    "script.message",
];

pub(super) const BLUR_CHANNEL: &str = "vibium:blur";

#[derive(Clone)]
pub struct Browser {
    pub(super) bidi: Connection,
    pub(super) dispatcher: Arc<Dispatcher>,
    /// Set once it keeps the bodies of requests.
    pub(super) keeps_bodies: Arc<tokio::sync::OnceCell<()>>,
    /// Feeds the dispatcher for as long as any clone lives.
    _listening: Arc<Listening>,
}

impl Browser {
    /// Prepares a browser that has just been reached. It belongs to no session yet.
    pub async fn attach(bidi: Connection) -> Result<Self> {
        let events = EVENTS.iter().chain(bidi.quirks().own_events()).copied().collect();
        bidi.send(Subscribe { events }).await?;
        let guard = AddPreloadScript {
            function_declaration: GUARD_RESIZES.into(),
            sandbox: Some(SANDBOX),
            ..AddPreloadScript::default()
        };
        tokio::try_join!(bidi.probe(), bidi.send(guard), report_blurs(&bidi))?;
        let dispatcher = Arc::<Dispatcher>::default();
        let fed = dispatcher.clone();
        let listening = bidi.listen(move |event| fed.dispatch(event));
        Ok(Self { bidi, dispatcher, keeps_bodies: Arc::default(), _listening: listening.into() })
    }

    /// The same browser for a workspace that has only a part of it, and can let go of it alone.
    pub(super) fn share(&self) -> Self {
        Self { bidi: self.bidi.share(), ..self.clone() }
    }

    /// Asks at once for an answer that only a working browser gives. Returns when that has come,
    /// or the connection is lost.
    pub fn ping(&self) -> impl Future<Output = ()> + use<> {
        let answer = self.bidi.probe();
        async { drop(answer.await) }
    }

    /// Lets go of the browser, and fails every command in flight.
    pub fn disconnect(&self) {
        self.bidi.close();
    }

    pub fn is_disconnected(&self) -> bool {
        self.bidi.is_closed()
    }

    pub async fn disconnected(&self) {
        self.bidi.closed().await;
    }

    pub async fn add_preload_script(&self, script: AddPreloadScript) -> Result<PreloadScriptId> {
        Ok(self.bidi.send(script).await?.script)
    }

    /// Does not wait for the answer.
    pub fn remove_preload_script(&self, script: PreloadScriptId) {
        drop(self.bidi.send(RemovePreloadScript { script }));
    }

    /// Fails unless it is reached through the bridge, which has more commands than the standard. `what` needs one of them.
    pub fn require_bridge(&self, what: &str) -> Result<()> {
        if self.bidi.quirks().is_bridge() {
            return Ok(());
        }
        Err(Error::new(Code::Unsupported, format!("{what} works only on Chrome with the built-in driver")))
    }

    /// Whether bodies stay in the browser until they are asked for. Other endpoints copy each as it comes.
    pub fn keeps_bodies_cheaply(&self) -> bool {
        self.bidi.quirks().is_bridge()
    }

    pub fn reports_websockets(&self) -> bool {
        self.bidi.quirks().reports_websockets()
    }

    /// Whether a person may be there to answer its questions.
    pub fn is_seen(&self) -> bool {
        self.bidi.quirks().presence() != Presence::Unseen
    }

    /// Whether it is somebody else's, and has tabs that we do not reach.
    pub fn is_attached(&self) -> bool {
        self.bidi.quirks().presence() == Presence::Attached
    }

    /// The tabs of an attached browser that are not this connection's. None of them is asked.
    pub async fn other_tabs(&self) -> Result<Vec<OtherTab>> {
        if !self.is_attached() {
            return Ok(Vec::new());
        }
        Ok(self.bidi.send(GetOtherTabs {}).await?.tabs)
    }

    /// Closes the tabs that we have opened in an attached browser: with `closes_all` every one, else the blank ones.
    pub async fn leave(&self, closes_all: bool) -> Result<()> {
        Ok(self.bidi.send(Leave { closes_all }).await.map(drop)?)
    }

    pub async fn accept_insecure_certs(&self) -> Result<()> {
        Ok(self.bidi.quirks().accept_insecure_certs().await?)
    }

    /// Whether a preload script can send us messages from a sandbox, where the page cannot forge them.
    pub fn has_sandboxed_channels(&self) -> bool {
        self.bidi.quirks().has_sandboxed_channels()
    }
}

/// Has every frame tell when it loses the focus, where a prompt of the browser's own would go unseen.
async fn report_blurs(bidi: &Connection) -> Result<(), crate::bidi::Error> {
    let quirks = bidi.quirks();
    if !quirks.is_bridge() || quirks.presence() != Presence::Unseen {
        return Ok(());
    }
    let script = AddPreloadScript {
        function_declaration: MODAL_PROMPT.into(),
        arguments: Some(vec![LocalValue::Channel { channel: BLUR_CHANNEL }]),
        sandbox: Some(SANDBOX),
        ..AddPreloadScript::default()
    };
    bidi.send(script).await.map(drop)
}
