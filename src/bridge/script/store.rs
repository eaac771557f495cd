//! The realms that exist, and the client's preload scripts.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use serde::{Deserialize, Serialize};
use tokio_util::sync::CancellationToken;

use crate::bridge::cdp::connection::Cdp;
use crate::bridge::cdp::runtime::ReleaseObject;
use crate::bridge::ids::{
    ExecutionContextId, FrameId, InstalledScriptId, ObjectId, PreloadScriptId, RealmId, SessionId,
};
use crate::bridge::macros::outgoing;
use crate::bridge::scope::Scope;
use crate::injected::SANDBOX;

/// What Chrome calls an execution context.
pub struct Realm {
    pub id: RealmId,
    pub execution_context: ExecutionContextId,
    pub session: SessionId,
    /// The realm's frame, or the frame that owns its worker.
    pub context: FrameId,
    pub kind: RealmKind,
    pub origin: String,
    /// The objects that the client owns.
    pub handles: Mutex<HashSet<ObjectId>>,
    pub destroyed: CancellationToken,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum RealmKind {
    Window,
    Sandbox(String),
    Worker,
    SharedWorker,
    ServiceWorker,
}

outgoing! {
    /// A `script.Source`.
    struct Source { realm: RealmId } optional { context: FrameId }
    /// A `script.RealmInfo`.
    struct RealmInfo<'a> { realm: &'a RealmId, origin: &'a str, r#type: &'static str }
        optional { context: &'a FrameId, sandbox: &'a str, owners: Vec<&'a RealmId> }
}

impl Realm {
    /// Lets Chrome free an object. A primitive has no id, and needs nothing.
    pub fn release(&self, cdp: &Cdp, object: Option<&ObjectId>) {
        if let Some(id) = object {
            cdp.post(&self.session, ReleaseObject { object_id: id.clone() });
        }
    }

    /// Whether it is a sandbox of the product's own, which other clients are not told of.
    pub fn is_hidden(&self) -> bool {
        matches!(&self.kind, RealmKind::Sandbox(name) if name.starts_with(SANDBOX))
    }

    pub fn source(&self) -> Source {
        Source {
            realm: self.id.clone(),
            context: matches!(self.kind, RealmKind::Window | RealmKind::Sandbox(_))
                .then(|| self.context.clone()),
        }
    }
}

/// Oldest first.
#[derive(Default)]
pub struct Realms(Vec<Arc<Realm>>);

impl Realms {
    pub fn all(&self) -> impl DoubleEndedIterator<Item = &Arc<Realm>> {
        self.0.iter()
    }

    pub fn shown(&self) -> impl Iterator<Item = &Arc<Realm>> {
        self.all().filter(|realm| !realm.is_hidden())
    }

    pub fn add(&mut self, realm: Arc<Realm>) {
        self.0.push(realm);
    }

    pub fn remove_if(&mut self, matches: impl Fn(&Realm) -> bool) -> Vec<Arc<Realm>> {
        self.0.extract_if(.., |realm| matches(realm)).collect()
    }

    pub fn by_id(&self, id: &RealmId) -> Option<&Arc<Realm>> {
        self.all().find(|realm| realm.id == *id)
    }

    pub fn by_execution_context(&self, session: &SessionId, id: ExecutionContextId) -> Option<&Arc<Realm>> {
        self.all().find(|realm| realm.execution_context == id && realm.session == *session)
    }

    pub fn describe<'a>(&'a self, realm: &'a Realm) -> RealmInfo<'a> {
        let window = self.all().rfind(|it| it.context == realm.context && it.kind == RealmKind::Window);
        let info = RealmInfo {
            realm: &realm.id,
            origin: &realm.origin,
            r#type: "window",
            context: Some(&realm.context),
            sandbox: None,
            owners: None,
        };
        match &realm.kind {
            RealmKind::Window => info,
            RealmKind::Sandbox(name) => {
                RealmInfo { sandbox: Some(name), origin: window.map_or("null", |it| &it.origin), ..info }
            }
            RealmKind::Worker => {
                let owners = Some(window.iter().map(|it| &it.id).collect());
                RealmInfo { r#type: "dedicated-worker", context: None, owners, ..info }
            }
            RealmKind::SharedWorker => RealmInfo { r#type: "shared-worker", context: None, ..info },
            RealmKind::ServiceWorker => RealmInfo { r#type: "service-worker", context: None, ..info },
        }
    }
}

pub struct PreloadScript {
    pub id: PreloadScriptId,
    pub source: String,
    pub sandbox: Option<String>,
    pub scope: Scope,
    pub installed: HashMap<SessionId, InstalledScriptId>,
}

#[derive(Default)]
pub struct PreloadScripts {
    /// In the order in which they run.
    pub all: Vec<PreloadScript>,
}

impl PreloadScripts {
    pub fn forget_session(&mut self, session: &SessionId) {
        for script in &mut self.all {
            script.installed.remove(session);
        }
    }
}
