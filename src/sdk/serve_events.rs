//! Which of the browser's events a client of `serve` has asked for. The service asks for more.

use std::collections::HashMap;

use serde::Deserialize;
use serde_json::Value;

use crate::bidi::protocol::browsing_context::ContextInfo;
use crate::bidi::protocol::ids::SubscriptionId;
use crate::bidi::{ContextId, Error, ErrorCode, Event, EventData, UserContextId};

pub const CREATED: &str = "browsingContext.contextCreated";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Subscription {
    #[serde(skip)]
    id: String,
    /// The browser's id for it.
    #[serde(skip)]
    real: Option<SubscriptionId>,
    /// The sequence number, in the session's log, of the first event that it covers.
    #[serde(skip)]
    since: u64,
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
    Ids { subscriptions: Vec<String> },
    Events { events: Vec<String> },
}

/// Whether `name` is the event `method` or its module.
fn includes(name: &str, method: &str) -> bool {
    method.strip_prefix(name).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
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
}

#[derive(Default)]
pub struct Filter {
    subscriptions: Vec<Subscription>,
    last_id: u64,
    /// The tab and the user context of each context.
    places: HashMap<ContextId, (ContextId, UserContextId)>,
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
            _ => {}
        }
        // A client can subscribe to events that we do not decode.
        let named = || event.params["context"].as_str().map(ContextId::from);
        let is_wanted = self.wants(&event.method, event.context().cloned().or_else(named).as_ref(), sequence);
        if let EventData::ContextDestroyed(info) = &event.data {
            self.forget(info);
        }
        is_wanted
    }

    pub fn wants(&self, method: &str, context: Option<&ContextId>, sequence: u64) -> bool {
        let place = context.and_then(|context| self.places.get(context));
        self.subscriptions.iter().filter(|it| it.since <= sequence && it.names(method)).any(|it| {
            it.is_global()
                || place
                    .is_none_or(|(tab, user)| it.contexts.contains(tab) || it.user_contexts.contains(user))
        })
    }

    pub fn subscribe(&mut self, params: &Value, since: u64) -> Result<String, Error> {
        let mut subscription = Subscription::deserialize(params).map_err(invalid)?;
        for context in &mut subscription.contexts {
            let unknown =
                || Error::remote(ErrorCode::NoSuchFrame, format!("context {context} was not found"));
            *context = self.places.get(context).ok_or_else(unknown)?.0.clone();
        }
        self.last_id += 1;
        let id = format!("subscription-{}", self.last_id);
        self.subscriptions.push(Subscription { id: id.clone(), since, ..subscription });
        Ok(id)
    }

    pub fn confirm(&mut self, id: &str, real: SubscriptionId) {
        if let Some(subscription) = self.subscriptions.iter_mut().find(|it| it.id == id) {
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
