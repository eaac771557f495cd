//! Passes a browser from the bridge of one release to that of the next, on the same pipe.
//!
//! Chrome sees no change: its DevTools sessions stay attached, with their overrides and their interception. The old
//! bridge stops reading and writes down what there is. The new one begins from that, and defers Chrome's events until
//! its client has said again what it wants, so that no request of the meantime slips past an intercept.

use std::collections::HashMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};

use super::browsing_context::prompt;
use super::browsing_context::store::Context;
use super::cdp::connection::{next_id, use_ids_from};
use super::cdp::fetch::FailRequest;
use super::cdp::page::{DialogOpening, DialogType, RemoveScript};
use super::dispatch;
use super::ids::{
    AuthenticatorId, BrowserContextId, ExecutionContextId, FrameId, InputSourceId, InstalledScriptId,
    LoaderId, RealmId, SessionId, UserContextId, WindowId,
};
use super::input::store::{FrozenMouse, InputState};
use super::script::channel;
use super::script::store::{Realm, RealmKind};
use super::state::State;
use super::target::store::Target;
use crate::bidi::protocol::passkeys::Passkey;

/// A later release reads this shape: new fields need defaults, and none may change its meaning.
#[derive(Serialize, Deserialize)]
pub struct FrozenBridge {
    /// What had been taken from the pipe and not yet acted on, in base64.
    unread: String,
    /// Replies to the calls below this id may still come.
    next_call: u32,
    /// The documents that are open send their messages through this.
    channel_console: String,
    user_contexts: Vec<BrowserContextId>,
    targets: HashMap<SessionId, Target>,
    /// Parents before their children.
    contexts: Vec<FrozenContext>,
    realms: Vec<FrozenRealm>,
    preload_scripts: Vec<(SessionId, InstalledScriptId)>,
    passkeys: HashMap<UserContextId, Vec<Passkey>>,
    authenticators: HashMap<SessionId, AuthenticatorId>,
}

#[derive(Serialize, Deserialize)]
struct FrozenContext {
    id: FrameId,
    parent: Option<FrameId>,
    tab: FrameId,
    session: SessionId,
    user_context: UserContextId,
    url: String,
    document: LoaderId,
    opener: Option<FrameId>,
    window: Option<WindowId>,
    dialogs: Vec<FrozenDialog>,
    mice: HashMap<InputSourceId, FrozenMouse>,
}

#[derive(Serialize, Deserialize)]
struct FrozenDialog {
    frame: FrameId,
    kind: DialogType,
    message: String,
    default_value: String,
}

#[derive(Serialize, Deserialize)]
struct FrozenRealm {
    id: RealmId,
    execution_context: ExecutionContextId,
    session: SessionId,
    context: FrameId,
    kind: RealmKind,
    origin: String,
}

/// What a bridge that has taken over has yet to do at [`release`].
pub struct Thawed {
    dialogs: Vec<(SessionId, FrozenDialog)>,
    preload_scripts: Vec<(SessionId, InstalledScriptId)>,
}

/// Whether nothing is half done that a [`FrozenBridge`] has no place for.
pub fn is_quiet(state: &State) -> bool {
    let is_set_up = |target: &Target| target.is_ready || !target.kind.has_document();
    state.targets.values().all(is_set_up)
        && state.network.intercepts.early_pauses.is_empty()
        && state.network.requests.values().all(|it| it.announced.is_some() && it.pause.is_none())
}

/// Fails the requests that are still held, since the next bridge could never answer them.
fn fail_held_requests(state: &State) {
    let held = state.network.requests.values().flat_map(|it| &it.pause).map(|it| (&it.session, &it.id));
    let early = state.network.intercepts.early_pauses.values().map(|(session, it)| (session, &it.request_id));
    for (session, id) in held.chain(early) {
        state.cdp.post(session, FailRequest { request_id: id.clone(), error_reason: "Failed" });
    }
}

/// The bridge must not go on afterwards.
pub fn freeze(state: &State, unread: &[u8]) -> FrozenBridge {
    fail_held_requests(state);
    let scripts = state.preload_scripts.all.iter().flat_map(|script| script.installed.clone());
    FrozenBridge {
        unread: BASE64_STANDARD.encode(unread),
        next_call: next_id(),
        channel_console: channel::console_name().into(),
        user_contexts: state.user_contexts.created().to_vec(),
        targets: state.targets.clone(),
        contexts: state.contexts.all().map(FrozenContext::of).collect(),
        realms: state.realms.all().map(|realm| FrozenRealm::of(realm)).collect(),
        preload_scripts: scripts.collect(),
        passkeys: state.passkeys.by_user_context.clone(),
        authenticators: state.passkeys.authenticators.clone(),
    }
}

impl FrozenBridge {
    /// The beginning of what Chrome has sent since.
    pub fn unread(&self) -> Vec<u8> {
        BASE64_STANDARD.decode(&self.unread).unwrap_or_default()
    }

    /// Gives a new bridge what the old one knew.
    pub(super) fn thaw(self, state: &mut State) -> Thawed {
        use_ids_from(self.next_call);
        channel::keep_console_name(self.channel_console);
        self.user_contexts.into_iter().for_each(|id| state.user_contexts.add(id));
        state.targets = self.targets;
        // Whatever was sent to set them up, Chrome carries out before any later command.
        state.targets.values_mut().for_each(|target| target.is_ready = true);
        let mut dialogs = Vec::new();
        for mut context in self.contexts {
            dialogs.extend(context.dialogs.drain(..).map(|dialog| (context.session.clone(), dialog)));
            state.contexts.insert(context.thaw());
        }
        self.realms.into_iter().for_each(|realm| state.realms.add(realm.thaw().into()));
        state.passkeys.by_user_context = self.passkeys;
        state.passkeys.authenticators = self.authenticators;
        state.deferred_events = Some(Vec::new());
        Thawed { dialogs, preload_scripts: self.preload_scripts }
    }
}

/// Takes the old client's preload scripts away, and tells the new one of the open dialogs and of all that has happened.
pub fn release(state: &mut State, Thawed { dialogs, preload_scripts }: Thawed) {
    for (session, identifier) in preload_scripts {
        state.cdp.post(&session, RemoveScript { identifier });
    }
    for (session, FrozenDialog { frame, kind, message, default_value }) in dialogs {
        let event = DialogOpening { frame_id: frame, r#type: kind, message, default_prompt: default_value };
        prompt::opened(state, &session, event);
    }
    for event in state.deferred_events.take().unwrap_or_default() {
        dispatch::event(state, event);
    }
}

impl FrozenContext {
    fn of(context: &Context) -> Self {
        let dialogs = context.prompts.iter().map(|prompt| FrozenDialog {
            frame: prompt.context.clone(),
            kind: prompt.kind,
            message: prompt.message.clone(),
            default_value: prompt.default_value.clone(),
        });
        Self {
            id: context.id.clone(),
            parent: context.parent.clone(),
            tab: context.tab.clone(),
            session: context.session.clone(),
            user_context: context.user_context.clone(),
            url: context.url.clone(),
            document: context.document.clone(),
            opener: context.opener.clone(),
            window: context.window,
            dialogs: dialogs.collect(),
            mice: context.input.try_lock().map(|input| input.freeze()).unwrap_or_default(),
        }
    }

    fn thaw(self) -> Context {
        let Self { id, parent, tab, session, user_context, url, document, opener, window, mice, .. } = self;
        let mut context = Context {
            id,
            parent,
            tab,
            session,
            user_context,
            url,
            document,
            opener,
            window,
            input: tokio::sync::Mutex::new(InputState::thaw(mice)).into(),
            ..Context::default()
        };
        context.navigations.commit(&context.url, &context.document, true);
        context.navigations.take_due_events();
        context
    }
}

impl FrozenRealm {
    fn of(realm: &Realm) -> Self {
        Self {
            id: realm.id.clone(),
            execution_context: realm.execution_context,
            session: realm.session.clone(),
            context: realm.context.clone(),
            kind: realm.kind.clone(),
            origin: realm.origin.clone(),
        }
    }

    fn thaw(self) -> Realm {
        let Self { id, execution_context, session, context, kind, origin } = self;
        let (handles, destroyed) = Default::default();
        Realm { id, execution_context, session, context, kind, origin, handles, destroyed }
    }
}
