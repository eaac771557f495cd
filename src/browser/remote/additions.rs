//! What we have added to somebody else's BiDi session, and have to take back as we leave.

use std::sync::{Arc, Mutex};

use futures_util::future::join_all;
use serde::Deserialize;
use serde_json::Value;

use crate::bidi::Connection;
use crate::bidi::protocol::Command;
use crate::bidi::protocol::ids::{CollectorId, InterceptId, PreloadScriptId, SubscriptionId};
use crate::bidi::protocol::network::{RemoveDataCollector, RemoveIntercept};
use crate::bidi::protocol::script::RemovePreloadScript;
use crate::bidi::protocol::session::Unsubscribe;
use crate::sync::Locked;

const REMOVALS: [&str; 4] =
    [RemovePreloadScript::METHOD, RemoveIntercept::METHOD, RemoveDataCollector::METHOD, Unsubscribe::METHOD];

#[derive(PartialEq)]
enum Addition {
    Script(PreloadScriptId),
    Intercept(InterceptId),
    Collector(CollectorId),
    Subscription(SubscriptionId),
}

/// The result of a command that adds something, or the parameters of one that removes it.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Ids {
    script: Option<PreloadScriptId>,
    intercept: Option<InterceptId>,
    collector: Option<CollectorId>,
    subscription: Option<SubscriptionId>,
    subscriptions: Vec<SubscriptionId>,
}

fn named_in(message: &Value) -> Vec<Addition> {
    let ids = Ids::deserialize(message).unwrap_or_default();
    let subscriptions = ids.subscription.into_iter().chain(ids.subscriptions);
    subscriptions
        .map(Addition::Subscription)
        .chain(ids.script.map(Addition::Script))
        .chain(ids.intercept.map(Addition::Intercept))
        .chain(ids.collector.map(Addition::Collector))
        .collect()
}

#[derive(Clone, Default)]
pub struct Additions(Arc<Mutex<Vec<Addition>>>);

impl Additions {
    pub fn note_result(&self, result: &Value) {
        self.0.locked().extend(named_in(result));
    }

    pub fn note_command(&self, method: &str, params: &Value) {
        if REMOVALS.contains(&method) {
            let removed = named_in(params);
            self.0.locked().retain(|addition| !removed.contains(addition));
        }
    }

    pub async fn take_back(&self, bidi: &Connection) {
        let additions = std::mem::take(&mut *self.0.locked());
        join_all(additions.into_iter().map(|addition| remove(bidi, addition))).await;
    }
}

async fn remove(bidi: &Connection, addition: Addition) {
    let _ = match addition {
        Addition::Script(script) => bidi.send(RemovePreloadScript { script }).await,
        Addition::Intercept(intercept) => bidi.send(RemoveIntercept { intercept }).await,
        Addition::Collector(collector) => bidi.send(RemoveDataCollector { collector }).await,
        Addition::Subscription(id) => bidi.send(Unsubscribe { subscriptions: vec![id] }).await,
    };
}
