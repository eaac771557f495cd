//! Which events the client wants, of which tabs.

use crate::bridge::browsing_context::store::Context;
use crate::bridge::error::{Result, invalid};
use crate::bridge::events::{ALL, DEVTOOLS_MODULE};
use crate::bridge::ids::SubscriptionId;
use crate::bridge::scope::Scope;

/// Whether `name` is the event `method` or its module.
fn includes(name: &str, method: &str) -> bool {
    method.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Replaces the names of modules with those of their events.
fn expand(names: &[String]) -> Result<Vec<String>> {
    let mut events = Vec::new();
    for name in names {
        let before = events.len();
        events.extend(ALL.iter().filter(|event| includes(name, event)).map(|event| event.to_string()));
        if includes(DEVTOOLS_MODULE, name) {
            events.push(name.clone());
        }
        if events.len() == before {
            return Err(invalid(format!("{name} is neither an event nor a module")));
        }
    }
    if events.is_empty() { Err(invalid("the list of events is empty")) } else { Ok(events) }
}

pub struct Subscription {
    id: SubscriptionId,
    events: Vec<String>,
    scope: Scope,
}

impl Subscription {
    pub fn new(id: SubscriptionId, names: &[String], scope: Scope) -> Result<Self> {
        Ok(Self { id, events: expand(names)?, scope })
    }

    pub fn includes(&self, method: &str) -> bool {
        self.events.iter().any(|name| includes(name, method))
    }

    pub fn covers(&self, method: &str, tab: Option<&Context>) -> bool {
        self.includes(method) && self.scope.covers(tab)
    }
}

#[derive(Default)]
pub struct Subscriptions(Vec<Subscription>);

impl Subscriptions {
    /// Whether the client wants the event `method` of some tab or other.
    pub fn include(&self, method: &str) -> bool {
        self.0.iter().any(|subscription| subscription.includes(method))
    }

    /// Whether the client wants the event `method` of `tab`, or without a tab, of the whole browser.
    pub fn cover(&self, method: &str, tab: Option<&Context>) -> bool {
        self.0.iter().any(|subscription| subscription.covers(method, tab))
    }

    pub fn add(&mut self, subscription: Subscription) {
        self.0.push(subscription);
    }

    pub fn remove_ids(&mut self, ids: &[SubscriptionId]) -> Result<()> {
        if let Some(id) = ids.iter().find(|id| self.0.iter().all(|known| known.id != **id)) {
            return Err(invalid(format!("there is no subscription {id}")));
        }
        self.0.retain(|subscription| !ids.contains(&subscription.id));
        Ok(())
    }

    /// Takes events out of the subscriptions that are for every tab.
    pub fn remove_events(&mut self, names: &[String]) -> Result<()> {
        let events = expand(names)?;
        if let Some(event) = events.iter().find(|event| !self.cover(event, None)) {
            return Err(invalid(format!("there is no subscription to {event}")));
        }
        for subscription in self.0.iter_mut().filter(|subscription| subscription.scope.is_global()) {
            subscription.events.retain(|event| !events.contains(event));
        }
        self.0.retain(|subscription| !subscription.events.is_empty());
        Ok(())
    }
}
