//! Which of the browser's events a client of `serve` has asked for. The service asks for more.

use std::collections::{HashMap, VecDeque};

use serde::Deserialize;
use serde_json::Value;

use crate::bidi::protocol::browsing_context::ContextInfo;
use crate::bidi::protocol::ids::SubscriptionId;
use crate::bidi::protocol::network::NetworkEvent;
use crate::bidi::{ContextId, Error, ErrorCode, Event, EventData, UserContextId, json};
use crate::bridge::new_uuid;

pub const CREATED: &str = "browsingContext.contextCreated";
pub const LOG_ENTRY: &str = "log.entryAdded";

/// How many bytes of log entries wait for a subscription. Beyond that, the oldest are dropped.
const MAX_UNSENT_BYTES: usize = 1 << 20;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Subscription {
    #[serde(skip)]
    id: SubscriptionId,
    /// The browser's id for it.
    #[serde(skip)]
    real: Option<SubscriptionId>,
    /// The sequence number, in the session's log, of the first event that it covers.
    #[serde(skip)]
    since: u64,
    /// The log entries from before it are out, so new ones can follow.
    #[serde(skip)]
    has_caught_up: bool,
    /// Events and whole modules.
    events: Vec<String>,
    /// Events that were taken out of those modules later.
    #[serde(skip)]
    except: Vec<String>,
    #[serde(default)]
    contexts: Vec<ContextId>,
    #[serde(default)]
    user_contexts: Vec<UserContextId>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "either subscriptions or events must be given")]
enum Unsubscribe {
    Ids { subscriptions: Vec<SubscriptionId> },
    Events { events: Vec<String> },
}

/// Whether `name` is the event `method` or its module.
fn includes(name: &str, method: &str) -> bool {
    method.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

/// Chrome asks each site for an icon at a time of its own choosing. The request is the browser's, not the page's.
fn is_for_tab_icon(event: &NetworkEvent) -> bool {
    event.request.resource_type == "Other" && event.request.url.ends_with("/favicon.ico")
}

fn invalid(reason: impl ToString) -> Error {
    Error::remote(ErrorCode::InvalidArgument, reason.to_string())
}

impl Subscription {
    fn names(&self, method: &str) -> bool {
        let any = |names: &[String]| names.iter().any(|name| includes(name, method));
        any(&self.events) && !any(&self.except)
    }

    fn is_global(&self) -> bool {
        self.contexts.is_empty() && self.user_contexts.is_empty()
    }

    fn covers(&self, method: &str, place: Option<&Place>) -> bool {
        let has = |(tab, user): &Place| self.contexts.contains(tab) || self.user_contexts.contains(user);
        self.names(method) && (self.is_global() || place.is_none_or(has))
    }
}

/// The tab and the user context of a context.
type Place = (ContextId, UserContextId);

/// A log entry that no subscription has covered yet.
struct UnsentEntry {
    context: Option<ContextId>,
    params: Value,
    bytes: usize,
}

#[derive(Default)]
pub struct Filter {
    subscriptions: Vec<Subscription>,
    places: HashMap<ContextId, Place>,
    /// Oldest first.
    unsent: VecDeque<UnsentEntry>,
    unsent_bytes: usize,
}

impl Filter {
    pub fn learn(&mut self, info: &ContextInfo) {
        let of_parent = info.parent.as_ref().and_then(|parent| self.places.get(parent)).cloned();
        let own = || (info.context.clone(), info.user_context.clone().unwrap_or_default());
        self.places.insert(info.context.clone(), of_parent.unwrap_or_else(own));
    }

    pub fn user_context_of(&self, context: &ContextId) -> Option<UserContextId> {
        self.places.get(context).map(|(_, user_context)| user_context.clone())
    }

    fn forget(&mut self, info: &ContextInfo) {
        self.places.remove(&info.context);
        info.children.iter().for_each(|child| self.forget(child));
    }

    /// Follows the contexts, and says whether the client wants the event.
    pub fn observe(&mut self, event: &Event, sequence: u64) -> bool {
        match &event.data {
            EventData::ChannelMessage(message) if message.is_ours() => return false,
            EventData::ContextCreated(info) => self.learn(info),
            EventData::LogEntry(_) => return self.observe_log_entry(event),
            _ => {}
        }
        if event.network().is_some_and(is_for_tab_icon) {
            return false;
        }
        // A client can subscribe to events that we do not decode.
        let named = || event.params["context"].as_str().map(ContextId::from);
        let is_wanted = self.wants(&event.method, event.context().cloned().or_else(named).as_ref(), sequence);
        if let EventData::ContextDestroyed(info) = &event.data {
            self.forget(info);
            self.unsent.retain(|it| it.context.as_ref().is_none_or(|id| self.places.contains_key(id)));
            self.unsent_bytes = self.unsent.iter().map(|entry| entry.bytes).sum();
        }
        is_wanted
    }

    /// Says whether the client wants a log entry now. If not, it is kept for a later subscription.
    fn observe_log_entry(&mut self, event: &Event) -> bool {
        let place = event.context().and_then(|context| self.places.get(context));
        if self.subscriptions.iter().any(|it| it.has_caught_up && it.covers(LOG_ENTRY, place)) {
            return true;
        }
        let bytes = json::weight(&event.params);
        if bytes <= MAX_UNSENT_BYTES {
            self.unsent.push_back(UnsentEntry {
                context: event.context().cloned(),
                params: event.params.clone(),
                bytes,
            });
            self.unsent_bytes += bytes;
        }
        while self.unsent_bytes > MAX_UNSENT_BYTES
            && let Some(oldest) = self.unsent.pop_front()
        {
            self.unsent_bytes -= oldest.bytes;
        }
        false
    }

    /// The oldest kept log entry that the subscription `id` covers. Once there is none, it gets new ones directly.
    pub fn take_unsent_entry(&mut self, id: &SubscriptionId) -> Option<Value> {
        let subscription = self.subscriptions.iter_mut().find(|it| it.id == *id)?;
        let position = self.unsent.iter().position(|entry| {
            subscription
                .covers(LOG_ENTRY, entry.context.as_ref().and_then(|context| self.places.get(context)))
        });
        subscription.has_caught_up = position.is_none();
        let entry = self.unsent.remove(position?)?;
        self.unsent_bytes -= entry.bytes;
        Some(entry.params)
    }

    pub fn wants(&self, method: &str, context: Option<&ContextId>, sequence: u64) -> bool {
        let place = context.and_then(|context| self.places.get(context));
        self.subscriptions.iter().any(|it| it.since <= sequence && it.covers(method, place))
    }

    pub fn subscribe(&mut self, params: &Value, since: u64) -> Result<SubscriptionId, Error> {
        let mut subscription = Subscription::deserialize(params).map_err(invalid)?;
        for context in &mut subscription.contexts {
            let unknown =
                || Error::remote(ErrorCode::NoSuchFrame, format!("context {context} was not found"));
            *context = self.places.get(context).ok_or_else(unknown)?.0.clone();
        }
        let id: SubscriptionId = new_uuid();
        self.subscriptions.push(Subscription { id: id.clone(), since, ..subscription });
        Ok(id)
    }

    pub fn confirm(&mut self, id: &SubscriptionId, real: SubscriptionId) {
        if let Some(subscription) = self.subscriptions.iter_mut().find(|it| it.id == *id) {
            subscription.real = Some(real);
        }
    }

    /// Returns the browser's ids of the subscriptions that have ended.
    pub fn unsubscribe(&mut self, params: &Value) -> Result<Vec<SubscriptionId>, Error> {
        let all = &mut self.subscriptions;
        match Unsubscribe::deserialize(params).map_err(invalid)? {
            Unsubscribe::Ids { subscriptions: ids } => {
                if let Some(id) = ids.iter().find(|id| all.iter().all(|it| it.id != **id)) {
                    return Err(invalid(format!("there is no subscription {id}")));
                }
                all.iter_mut().filter(|it| ids.contains(&it.id)).for_each(|it| it.events.clear());
            }
            Unsubscribe::Events { events } if events.is_empty() => {
                return Err(invalid("the list of events is empty"));
            }
            Unsubscribe::Events { events } => {
                let has = |it: &Subscription, name: &str| {
                    let any_in = |events: &[String]| events.iter().any(|event| includes(name, event));
                    (it.names(name) || any_in(&it.events)) && !any_in(&it.except)
                };
                if let Some(name) =
                    events.iter().find(|name| !all.iter().any(|it| it.is_global() && has(it, name)))
                {
                    return Err(invalid(format!("there is no subscription to {name}")));
                }
                for subscription in all.iter_mut().filter(|it| it.is_global()) {
                    subscription.events.retain(|event| !events.iter().any(|name| includes(name, event)));
                    subscription.except.extend(events.iter().cloned());
                }
            }
        }
        Ok(all.extract_if(.., |it| it.events.is_empty()).filter_map(|it| it.real).collect())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn log(filter: &mut Filter, text: &str) -> bool {
        filter.observe(&Event::decode(LOG_ENTRY.into(), json!({"text": text})), 0)
    }

    /// The texts of the entries that a new subscription is given.
    fn subscribe(filter: &mut Filter) -> Vec<Value> {
        let id = filter.subscribe(&json!({"events": ["log"]}), 0).unwrap();
        std::iter::from_fn(|| filter.take_unsent_entry(&id)).map(|mut entry| entry["text"].take()).collect()
    }

    #[test]
    fn earlier_log_entries_go_to_the_first_subscription_only() {
        let mut filter = Filter::default();
        assert!(!log(&mut filter, "first") && !log(&mut filter, "second"));
        assert_eq!(subscribe(&mut filter), ["first", "second"]);
        assert!(log(&mut filter, "live"));
        assert!(subscribe(&mut filter).is_empty());
    }

    #[test]
    fn the_oldest_log_entries_make_room() {
        let mut filter = Filter::default();
        let half = "x".repeat(MAX_UNSENT_BYTES / 2);
        for text in [&half, "kept", &half] {
            log(&mut filter, text);
        }
        assert_eq!(subscribe(&mut filter), ["kept", &half]);
    }
}
