//! The order in which a session's commands run. Every lock here is fair, so turns come as they were asked for.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use tokio::sync::{OwnedMutexGuard, RwLock, RwLockReadGuard, RwLockWriteGuard};

use crate::bidi::ContextId;
use crate::sync::Locked;

type TabLock = tokio::sync::Mutex<()>;

#[derive(Default)]
pub struct Queue {
    session: RwLock<()>,
    tabs: Mutex<HashMap<ContextId, Weak<TabLock>>>,
}

impl Queue {
    /// The turn of a command that may use any tab, or change which is current.
    pub async fn session_turn(&self) -> RwLockWriteGuard<'_, ()> {
        self.session.write().await
    }

    /// The turn of a command that uses the mouse or keyboard of one tab. Other tabs go on meanwhile.
    pub async fn tab_turn(&self, tab: &ContextId) -> (RwLockReadGuard<'_, ()>, OwnedMutexGuard<()>) {
        let shared = self.session.read().await;
        (shared, self.lock_of(tab).lock_owned().await)
    }

    fn lock_of(&self, tab: &ContextId) -> Arc<TabLock> {
        let mut tabs = self.tabs.locked();
        tabs.retain(|_, lock| lock.strong_count() > 0);
        let lock = tabs.get(tab).and_then(Weak::upgrade).unwrap_or_default();
        tabs.insert(tab.clone(), Arc::downgrade(&lock));
        lock
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn a_tabs_turn_holds_up_that_tab_and_the_whole_session_but_no_other_tab() {
        let queue = Queue::default();
        let _turn = queue.tab_turn(&"a".into()).await;
        assert!(queue.tab_turn(&"b".into()).now_or_never().is_some());
        assert!(queue.tab_turn(&"a".into()).now_or_never().is_none());
        assert!(queue.session_turn().now_or_never().is_none());
    }

    #[tokio::test]
    async fn the_sessions_turn_holds_up_every_tab() {
        let queue = Queue::default();
        let _turn = queue.session_turn().await;
        assert!(queue.tab_turn(&"a".into()).now_or_never().is_none());
    }
}
