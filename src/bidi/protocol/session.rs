//! The `session` module.

use serde_json::Value;

use super::command::Empty;
use super::ids::SubscriptionId;
use super::macros::{commands, received};

commands! {
    "session.end" => End {} -> Empty;

    "session.new" => New {
        /// Partly the user's own, so they pass through untouched.
        pub capabilities: Value,
    } -> NewSession;

    "session.status" => Status {} -> Readiness;

    "session.subscribe" => Subscribe { pub events: Vec<&'static str> } -> Subscribed;

    "session.unsubscribe" => Unsubscribe { pub subscriptions: Vec<SubscriptionId> } -> Empty;
}

received! {
    NewSession { pub session_id: Option<String>, pub capabilities: Capabilities }

    Capabilities {
        pub browser_version: String,
        #[serde(rename = "goog:processID")]
        pub process_id: Option<i32>,
        pub web_socket_url: Value,
    }

    Readiness { pub ready: bool }

    Subscribed { pub subscription: SubscriptionId }
}
