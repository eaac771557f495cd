//! Which tabs a bridge has taken, among all the bridges on one connection.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};

use crate::bridge::ids::{BrowserContextId, TargetId};
use crate::sync::Locked;

#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    Opened,
    /// It was its owner's, or is the popup of one that was.
    Claimed,
}

#[derive(Default)]
pub struct HeldTabs {
    /// The browser context of the first tab, which is the one whose cookies our commands reach.
    pub profile: Option<BrowserContextId>,
    own: HashMap<TargetId, Source>,
    by_anyone: Arc<Mutex<HashSet<TargetId>>>,
}

impl HeldTabs {
    /// An empty list for another bridge on the same connection.
    pub fn sibling(&self) -> Self {
        Self { profile: None, own: HashMap::new(), by_anyone: self.by_anyone.clone() }
    }

    /// False if any bridge has it already.
    pub fn take(&mut self, tab: &TargetId, source: Source) -> bool {
        let is_free = self.by_anyone.locked().insert(tab.clone());
        if is_free {
            self.own.insert(tab.clone(), source);
        }
        is_free
    }

    pub fn release(&mut self, tab: &TargetId) {
        if self.own.remove(tab).is_some() {
            self.by_anyone.locked().remove(tab);
        }
    }

    pub fn has(&self, tab: &TargetId) -> bool {
        self.own.contains_key(tab)
    }

    pub fn source_of(&self, tab: &TargetId) -> Option<Source> {
        self.own.get(tab).copied()
    }

    pub fn is_held_by_anyone(&self, tab: &TargetId) -> bool {
        self.by_anyone.locked().contains(tab)
    }
}

impl Drop for HeldTabs {
    fn drop(&mut self) {
        self.by_anyone.locked().retain(|tab| !self.own.contains_key(tab));
    }
}
