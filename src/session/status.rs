//! What a session's task and its commands tell one another.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::lifecycle::Lifecycle;
use crate::persist::StorageTracker;
use crate::wire::{Error, LaunchRequest};

/// What the session's task is asked to do next. A stronger order overrides a weaker one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Order {
    #[default]
    None,
    /// Checkpoint, and close its browser or leave a shared one, until the next command.
    Sleep,
    /// The same with no checkpoint, so that its profile, if it has one, can be deleted.
    Wipe,
    /// Sleep, and finish: the service is stopping.
    Suspend,
    End,
    /// End, and delete even a persistent profile.
    Remove,
}

/// What `show` and `hide` have made of the session's browser.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub enum Window {
    #[default]
    AsLaunched,
    /// The next browser is to have a window, on the display that this environment names.
    Wanted(BTreeMap<String, String>),
    Shown,
    Hidden,
}

/// A question to a person.
#[derive(Clone, Serialize)]
pub struct Handoff {
    /// When it was asked for, which also tells it from a later one.
    pub since: f64,
    pub until: f64,
    pub message: String,
    #[serde(skip)]
    pub is_done: Option<bool>,
}

#[derive(Default)]
pub struct Status {
    /// Written by the session's task. The tracker leads to the workspace that it tracks.
    pub lifecycle: Lifecycle<StorageTracker>,
    /// Counts the times that it was woken and ended up without a browser.
    pub failed_wakes: u64,
    /// Why the last launch failed, unless one has worked since.
    pub last_failure: Option<Error>,
    /// Written by others.
    pub order: Order,
    /// Written by `reset`. Unlike [`Order::Wipe`], it is not overridden by a stronger order.
    pub wipes_profile: bool,
    /// Written by commands: how many wait for a browser.
    pub waiters: usize,
    /// What those commands and earlier ones asked of the launch.
    pub launch: LaunchRequest,
    pub window: Window,
}

impl Status {
    /// The origin of the remote end, if the browser is there.
    pub fn remote(&self) -> Option<String> {
        Some(self.lifecycle.options()?.remote()?.address.to_string())
    }

    /// Its owner's browser in words, if it has attached to one.
    pub fn attached(&self) -> Option<String> {
        Some(self.lifecycle.options()?.attached()?.to_string())
    }

    pub fn is_borrowed(&self) -> bool {
        self.lifecycle.browser().is_some_and(|browser| browser.is_borrowed)
    }
}
