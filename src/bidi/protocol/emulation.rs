//! The `emulation` module. In each command, `None` ends the override.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::command::Empty;
use super::ids::{ContextId, UserContextId};
use super::macros::commands;

commands! {
    "emulation.setGeolocationOverride" => SetGeolocationOverride {
        #[serialize_always]
        pub coordinates: Option<Coordinates>,
        #[serde(flatten)]
        pub scope: Scope,
    } -> Empty;

    "emulation.setLocaleOverride" => SetLocaleOverride {
        #[serialize_always]
        pub locale: Option<String>,
        #[serde(flatten)]
        pub scope: Scope,
    } -> Empty;

    "emulation.setMediaFeaturesOverride" => SetMediaFeaturesOverride {
        #[serialize_always]
        pub features: Option<BTreeMap<String, String>>,
        #[serde(flatten)]
        pub scope: Scope,
    } -> Empty;

    "emulation.setNetworkConditions" => SetNetworkConditions {
        #[serialize_always]
        pub network_conditions: Option<NetworkConditions>,
        #[serde(flatten)]
        pub scope: Scope,
    } -> Empty;

    "emulation.setScriptingEnabled" => SetScriptingEnabled { pub enabled: bool, pub contexts: Vec<ContextId> } -> Empty;

    "emulation.setTimezoneOverride" => SetTimezoneOverride {
        #[serialize_always]
        pub timezone: Option<String>,
        #[serde(flatten)]
        pub scope: Scope,
    } -> Empty;

    "emulation.setTouchOverride" => SetTouchOverride {
        #[serialize_always]
        pub max_touch_points: Option<u32>,
        #[serde(flatten)]
        pub scope: Scope,
    } -> Empty;

    "emulation.setUserAgentOverride" => SetUserAgentOverride {
        #[serialize_always]
        pub user_agent: Option<String>,
        #[serde(flatten)]
        pub scope: Scope,
    } -> Empty;
}

/// The tabs that a setting is for. Those of a user context include tabs that are opened later.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Scope {
    Contexts(Vec<ContextId>),
    UserContexts(Vec<UserContextId>),
}

/// Checkpoints store this shape.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Coordinates {
    pub latitude: f64,
    pub longitude: f64,
    pub accuracy: f64,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum NetworkConditions {
    Offline,
    /// The bridge's own.
    #[serde(rename = "vibium:throttled")]
    Throttled(Throttle),
}

/// Checkpoints store this shape. A speed that is `None` has no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Throttle {
    pub latency_ms: u32,
    pub download_kbps: Option<u32>,
    pub upload_kbps: Option<u32>,
}
