//! Follows realms as Chrome creates and destroys them, and finds the realm that a command names.
//!
//! A realm ends when Chrome says so, never because its frame navigated: a same-origin popup keeps
//! the realm of its blank document, and Chrome does not announce it again.

use std::sync::{Arc, Mutex};

use serde::Deserialize;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::store::{Realm, RealmInfo, RealmKind};
use crate::bridge::cdp::connection::{Cdp, Reply};
use crate::bridge::cdp::dom::{DescribeNode, GetFrameOwner, ResolveNode};
use crate::bridge::cdp::error::ChromeError;
use crate::bridge::cdp::page::CreateIsolatedWorld;
use crate::bridge::cdp::runtime::{self, ExecutionContext, ReleaseObject, WorldType};
use crate::bridge::error::{Code, Error, Result, failed};
use crate::bridge::events;
use crate::bridge::ids::{FrameId, ObjectId, RealmId, SessionId};
use crate::bridge::json::{empty, to_json};
use crate::bridge::macros::outgoing;
use crate::bridge::params::require;
use crate::bridge::scope::wait_until_applied;
use crate::bridge::state::{Bridge, State};
use crate::bridge::target::store::TargetKind;
use crate::sync::Locked;

/// How many documents may come and go under one command before it fails.
pub const MAX_ATTEMPTS: usize = 5;

/// Asks for the realm of a shared worker or a service worker, if the client wants it.
pub fn follow_worker(state: &State, session: &SessionId) -> Option<Reply> {
    let target = state.targets.get(session).filter(|_| state.follows_all_realms)?;
    let is_independent = matches!(target.kind, TargetKind::SharedWorker | TargetKind::ServiceWorker);
    (is_independent && target.reports_requests).then(|| state.cdp.send(session, runtime::Enable {}))
}

/// From now on, follows the realms of shared workers and service workers too.
pub fn follow_all(state: &mut State) -> Vec<Reply> {
    if std::mem::replace(&mut state.follows_all_realms, true) {
        return Vec::new();
    }
    state.targets.keys().filter_map(|session| follow_worker(state, session)).collect()
}

pub fn created(state: &mut State, session: &SessionId, description: ExecutionContext) {
    let ExecutionContext { id: execution_context, unique_id: id, origin, name, aux_data: world } =
        description;
    let Some(target) = state.targets.get(session) else { return };
    let (kind, context) = match (target.kind, world.r#type) {
        (TargetKind::Worker, _) => (RealmKind::Worker, target.context.clone()),
        (TargetKind::SharedWorker, _) => (RealmKind::SharedWorker, target.context.clone()),
        (TargetKind::ServiceWorker, _) => (RealmKind::ServiceWorker, target.context.clone()),
        (_, WorldType::Default) => (RealmKind::Window, world.frame_id),
        (_, WorldType::Isolated) => (RealmKind::Sandbox(name), world.frame_id),
        (_, WorldType::Other) => return,
    };
    if state.realms.by_id(&id).is_some() {
        return;
    }
    let is_opaque = origin.is_empty() || origin == "://";
    let realm = Arc::new(Realm {
        id,
        execution_context,
        session: session.clone(),
        context,
        kind,
        origin: if is_opaque { "null".into() } else { origin },
        handles: Mutex::default(),
        destroyed: CancellationToken::new(),
    });
    state.realms.add(realm.clone());
    if !realm.is_hidden() {
        state.emit(events::REALM_CREATED, &realm.context, || to_json(state.realms.describe(&realm)));
    }
}

outgoing! {
    struct RealmDestroyed<'a> { realm: &'a RealmId }
}

pub fn destroy(state: &mut State, matches: impl Fn(&Realm) -> bool) {
    for realm in state.realms.remove_if(matches) {
        realm.destroyed.cancel();
        if !realm.is_hidden() {
            state.emit(events::REALM_DESTROYED, &realm.context, || {
                to_json(RealmDestroyed { realm: &realm.id })
            });
        }
    }
}

/// A `script.Target`.
#[derive(Deserialize)]
#[serde(untagged, expecting = "a target needs a context or a realm")]
pub enum ScriptTarget {
    Context { context: FrameId, sandbox: Option<String> },
    Realm { realm: RealmId },
}

/// The realm that `target` names. It is made or waited for if the document has none yet.
pub async fn resolve(bridge: &Bridge, target: &ScriptTarget) -> Result<Arc<Realm>> {
    let (context, kind) = match target {
        ScriptTarget::Realm { realm } => {
            let found = bridge.state().realms.by_id(realm).cloned();
            return found
                .ok_or_else(|| Error::new(Code::NoSuchFrame, format!("realm {realm} was not found")));
        }
        ScriptTarget::Context { context, sandbox: Some(name) } if !name.is_empty() => {
            (context, RealmKind::Sandbox(name.clone()))
        }
        ScriptTarget::Context { context, .. } => (context, RealmKind::Window),
    };
    let mut last_error = None;
    for attempt in 0..=MAX_ATTEMPTS {
        let session = bridge.state().session_of(context)?;
        let is_wanted = |it: &&Arc<Realm>| it.context == *context && it.kind == kind && it.session == session;
        if let Some(realm) = bridge.state().realms.all().rfind(is_wanted) {
            return Ok(realm.clone());
        }
        // Any of these fails if the frame changes process meanwhile. The next round follows the frame.
        last_error = match &kind {
            RealmKind::Sandbox(name) => {
                let world = CreateIsolatedWorld { frame_id: context.clone(), world_name: name.clone() };
                bridge.cdp.send(&session, world).await.err()
            }
            _ if attempt == 0 => bridge.cdp.round_trip(&session).await.err(),
            _ => force_window_realm(&bridge.cdp, &session, context).await.err(),
        };
    }
    Err(last_error.map_or_else(|| failed("the document runs no scripts"), Error::from))
}

/// Reaches into a frame's document. A frame that has loaded nothing yet, such as a lazy one, gets
/// its realm only then.
async fn force_window_realm(
    cdp: &Cdp,
    session: &SessionId,
    frame: &FrameId,
) -> std::result::Result<(), ChromeError> {
    let owner = cdp.send(session, GetFrameOwner { frame_id: frame.clone() }).await?;
    let owner = cdp.send(session, DescribeNode { backend_node_id: owner.backend_node_id }).await?.node;
    let backend_node_id = owner.content_document.map(|document| document.backend_node_id);
    let document =
        cdp.send(session, ResolveNode { backend_node_id, execution_context_id: None }).await?.object;
    if let Some(object_id) = document.object_id {
        cdp.send(session, ReleaseObject { object_id }).await?;
    }
    Ok(())
}

#[derive(Deserialize)]
pub struct Disown {
    handles: Vec<ObjectId>,
    target: ScriptTarget,
}

pub async fn disown(bridge: &Bridge, Disown { handles, target }: Disown) -> Result<Value> {
    let realm = resolve(bridge, &target).await?;
    for handle in &handles {
        if realm.handles.locked().remove(handle) {
            realm.release(&bridge.cdp, Some(handle));
        }
    }
    empty()
}

const REALM_TYPES: [&str; 8] = [
    "window",
    "dedicated-worker",
    "shared-worker",
    "service-worker",
    "worker",
    "paint-worklet",
    "audio-worklet",
    "worklet",
];

#[derive(Deserialize)]
pub struct GetRealms {
    context: Option<FrameId>,
    r#type: Option<String>,
}

outgoing! {
    struct GetRealmsResult<'a> { realms: Vec<RealmInfo<'a>> }
}

pub async fn get_realms(bridge: &Bridge, GetRealms { context, r#type }: GetRealms) -> Result<Value> {
    require(r#type.as_deref().is_none_or(|it| REALM_TYPES.contains(&it)), "type is not a type of realm")?;
    let replies = follow_all(&mut bridge.state());
    wait_until_applied(replies).await?;
    let state = bridge.state();
    if let Some(context) = &context {
        state.contexts.get(context)?;
    }
    let is_in = |realm: &Realm, context: &FrameId| {
        realm.context == *context && !matches!(realm.kind, RealmKind::SharedWorker | RealmKind::ServiceWorker)
    };
    let shown = state.realms.shown().filter(|realm| context.as_ref().is_none_or(|it| is_in(realm, it)));
    let mut realms: Vec<_> = shown.map(|realm| state.realms.describe(realm)).collect();
    realms.retain(|info| r#type.as_ref().is_none_or(|wanted| wanted == info.r#type));
    Ok(to_json(GetRealmsResult { realms }))
}
