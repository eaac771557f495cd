//! The sessions by name. The lock covers look-up only.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use crate::session::{Host, Order, Session, Terms};
use crate::sync::Locked;

pub struct Pool {
    host: Arc<Host>,
    sessions: Mutex<BTreeMap<String, Arc<Session>>>,
}

/// A session that ends when this is dropped, however its user stops.
pub struct Lease(Arc<Session>);

impl Lease {
    pub fn new(session: Arc<Session>) -> Self {
        Self(session)
    }

    pub fn session(&self) -> Arc<Session> {
        self.0.clone()
    }

    pub async fn end(self) {
        let _ = self.0.end(Order::End).await;
    }
}

impl Drop for Lease {
    fn drop(&mut self) {
        self.0.order(Order::End);
    }
}

impl Pool {
    /// Takes up, asleep, the sessions that an earlier service left.
    pub fn new(host: Arc<Host>) -> Self {
        let mut stored = super::leftovers::stored_sessions(&host.paths);
        stored.retain(|stored| !stored.stopped);
        // A session comes after the one that it has joined.
        stored.sort_by_key(|stored| stored.kind.join.is_some());
        let mut sessions = BTreeMap::new();
        for super::leftovers::Stored { name, owner, kind, last_awake, .. } in stored {
            let joined = kind.join.as_ref().and_then(|name| sessions.get(name)).cloned();
            let session =
                Session::spawn(&host, &name, Terms { owner, kind, joined, ..Terms::default() }, last_awake);
            sessions.insert(name, session);
        }
        Self { sessions: Mutex::new(sessions), host }
    }

    /// Those that are ending too, until they have ended.
    pub fn sessions(&self) -> Vec<Arc<Session>> {
        let mut sessions = self.sessions.locked();
        sessions.retain(|_, session| !session.is_finished());
        sessions.values().cloned().collect()
    }

    /// The session of this name, once any that is ending has ended.
    pub async fn find(&self, name: &str) -> Option<Arc<Session>> {
        loop {
            let session = self.sessions.locked().get(name).filter(|session| !session.is_finished())?.clone();
            if session.ordered() < Order::End {
                return Some(session);
            }
            session.finished().await;
        }
    }

    /// Call it only when [`Self::find`] has just found nothing, with no await between.
    pub fn create(&self, name: &str, terms: Terms) -> Arc<Session> {
        let session = Session::spawn(&self.host, name, terms, SystemTime::now());
        self.sessions.locked().insert(name.into(), session.clone());
        session
    }

    pub async fn suspend_all(&self) {
        let sessions = self.sessions();
        sessions.iter().for_each(|session| session.order(Order::Suspend));
        for session in sessions {
            session.finished().await;
        }
    }
}
