//! Which tabs a subscription, a script or a setting is for.

use std::time::Duration;

use futures_util::future::join_all;
use serde::Deserialize;

use super::browser::store::UserContexts;
use super::browsing_context::store::{Context, Contexts};
use super::cdp::error::ChromeError;
use super::error::{Result, invalid};
use super::ids::{FrameId, UserContextId};
use super::json::present;

/// How long a setting for many tabs waits for one that loops or shows a dialog.
const BUSY_TAB_TIMEOUT: Duration = Duration::from_secs(2);

tokio::task_local! {
    /// Set for a command that only repeats what the tabs were told before an upgrade, so that a busy one holds up nothing.
    pub static WITHOUT_WAITING: ();
}

/// Covers every tab if neither list is given.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Scope {
    #[serde(default, deserialize_with = "present")]
    pub contexts: Option<Vec<FrameId>>,
    #[serde(default, deserialize_with = "present")]
    pub user_contexts: Option<Vec<UserContextId>>,
}

impl Scope {
    /// Refuses a scope that is empty, names both kinds, or names anything but tabs and user contexts.
    pub fn check(&self, contexts: &Contexts, user_contexts: &UserContexts) -> Result<()> {
        match (self.contexts.as_deref(), self.user_contexts.as_deref()) {
            (Some(_), Some(_)) => Err(invalid("contexts and userContexts exclude each other")),
            (Some([]), _) | (_, Some([])) => Err(invalid("the list of contexts is empty")),
            (Some(ids), _) => ids.iter().try_for_each(|id| contexts.tab(id).map(drop)),
            (_, Some(ids)) => ids.iter().try_for_each(|id| user_contexts.browser_context(id).map(drop)),
            (None, None) => Ok(()),
        }
    }

    pub fn is_global(&self) -> bool {
        self.contexts.is_none() && self.user_contexts.is_none()
    }

    pub fn covers(&self, tab: Option<&Context>) -> bool {
        self.is_global()
            || tab.is_some_and(|tab| {
                self.contexts.as_ref().is_some_and(|ids| ids.contains(&tab.id))
                    || self.user_contexts.as_ref().is_some_and(|ids| ids.contains(&tab.user_context))
            })
    }
}

/// Waits for a setting to reach the targets of a scope. Neither a busy target nor one that is gone
/// is an error: the first takes the setting when it is free again, and the second no longer needs it.
pub async fn wait_until_applied<T>(
    replies: impl IntoIterator<Item = impl Future<Output = std::result::Result<T, ChromeError>>>,
) -> std::result::Result<(), ChromeError> {
    let patience = if WITHOUT_WAITING.try_get().is_ok() { Duration::ZERO } else { BUSY_TAB_TIMEOUT };
    let replies = tokio::time::timeout(patience, join_all(replies)).await.unwrap_or_default();
    match replies.into_iter().filter_map(|reply| reply.err()).find(|error| !error.is_target_gone()) {
        Some(error) => Err(error),
        None => Ok(()),
    }
}
