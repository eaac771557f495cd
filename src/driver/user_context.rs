//! A set of tabs with cookies and storage of their own. The command line has one; a client library
//! can make more.

use std::sync::Arc;

use super::shared::Shared;
use super::tab::Tab;
use crate::bidi::UserContextId;
use crate::bidi::protocol::storage::Partition;
use crate::wire::Result;

#[derive(Clone)]
pub struct UserContext {
    pub(super) shared: Arc<Shared>,
    /// `None` is the initial one.
    pub(super) id: Option<UserContextId>,
}

impl Tab {
    pub fn user_context(&self) -> UserContext {
        let id = self.shared.model().tab(&self.id).map(|tab| tab.user_context.clone());
        UserContext { shared: self.shared.clone(), id }
    }
}

impl UserContext {
    /// The one in which a workspace opens its tabs.
    pub(super) fn first_of(shared: &Arc<Shared>) -> Self {
        Self { shared: shared.clone(), id: shared.scope.user_context().cloned() }
    }

    pub fn id(&self) -> UserContextId {
        self.id.clone().unwrap_or_else(UserContextId::initial)
    }

    /// `None` for the initial one, as most commands want it.
    pub(super) fn created_id(&self) -> Option<&UserContextId> {
        self.id.as_ref().filter(|id| !id.is_initial())
    }

    /// Always named, or Firefox would take the cookies of all user contexts.
    pub(super) fn partition(&self) -> Option<Partition> {
        Some(Partition { user_context: self.id() })
    }

    /// Oldest first.
    pub fn tabs(&self) -> Vec<Tab> {
        let (id, model) = (self.id(), self.shared.model());
        let own = model.tabs().iter().filter(|tab| tab.user_context == id);
        own.map(|tab| Tab::new(&self.shared, &tab.id)).collect()
    }

    /// Opens a blank tab. It does not become current.
    pub async fn open_tab(&self) -> Result<Tab> {
        Tab::open(&self.shared, self.created_id()).await
    }
}
